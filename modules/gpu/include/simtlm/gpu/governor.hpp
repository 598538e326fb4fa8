// All that a governor needs, in the tree or in a plug-in. docs/governors.md has an example.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "simtlm/engine/plugin.hpp"

namespace simtlm::gpu {

// Sets one GPU's clock and active SMs from what it has just done. Runs stay deterministic as long
// as it depends on nothing but its parameters, the chip and its readings.
class Governor {
 public:
  struct Setting {
    std::uint64_t core_hertz = 0;  // every clock but the DRAM's follows it in proportion
    unsigned active_sms = 0;       // the others get no more blocks, and are off once empty
  };

  struct Chip {
    Setting nominal;  // in force at the start
    std::uint64_t min_hertz = 0;
    std::uint64_t max_hertz = 0;
    unsigned schedulers_per_sm = 0;
    std::uint64_t dram_bytes_per_second = 0;           // the peak
    std::function<double(std::uint64_t hertz)> volts;  // empty if there are no power monitors
    std::vector<std::string> counters;

    // Its place in a reading's counts. Throws InputError.
    std::size_t counter(const std::string& name) const {
      const auto found = std::find(counters.begin(), counters.end(), name);
      if (found == counters.end()) throw InputError("the platform has no counter '" + name + "'");
      return found - counters.begin();
    }
  };

  // Over all kernels. Launch overhead, and other time in which none is running, is left out.
  struct Reading {
    Setting setting;           // in force throughout
    unsigned powered_sms = 0;  // at the end: the active ones, and those that still hold blocks
    double seconds = 0;
    std::uint64_t cycles = 0;
    double watts = 0;
    std::vector<std::uint64_t> counts;
  };

  static constexpr const char* kKind = "governor";
  using Factory = std::function<std::unique_ptr<Governor>(const Chip&)>;

  virtual ~Governor() = default;
  // A new setting is brought within the chip's range, and holds after the switch's latency. The
  // next reading begins then.
  virtual Setting decide(const Reading& reading) = 0;
};

// T is constructed from its own parameters and the chip, which outlives it. It may throw
// InputError.
template <typename T>
void add_governor(engine::Registry& registry, const std::string& name,
                  std::vector<engine::ParameterSpec> parameters) {
  registry.add_policy<Governor>(name, std::move(parameters), [](const engine::Parameters& values) {
    return [values](const Governor::Chip& chip) { return std::make_unique<T>(values, chip); };
  });
}

}  // namespace simtlm::gpu

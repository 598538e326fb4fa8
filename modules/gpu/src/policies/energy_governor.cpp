// Slows the chip while DRAM is the bottleneck, which lets its voltage fall at little cost in time.
#include <cmath>

#include "block_types.hpp"
#include "simtlm/gpu/governor.hpp"

namespace simtlm::gpu {
namespace {

// Busier schedulers than this begin to hold the requests back.
constexpr double kMostIssueLoad = 0.6;
constexpr double kSteps = 20;  // of the clock, so that noise does not cause switches

class EnergyGovernor final : public Governor {
 public:
  EnergyGovernor(const engine::Parameters& parameters, const Chip& chip)
      : chip_(chip),
        saturation_(double(parameters.number("dram_percent")) / 100),
        deepest_(double(parameters.number("clock_percent")) / 100),
        floor_(deepest_),
        read_bytes_(chip.counter("dram.read_bytes")),
        write_bytes_(chip.counter("dram.write_bytes")),
        instructions_(chip.counter("warp_instructions")),
        unit_stalls_(chip.counter("stalls.unit_busy")) {}

  Setting decide(const Reading& reading) override {
    const bool slowed = reading.setting.core_hertz < chip_.nominal.core_hertz;
    if (dram_load(reading) < saturation_) {
      // The slow clock may be what starves DRAM, so the next try goes half as far.
      floor_ = slowed ? (floor_ + 1) / 2 : deepest_;
      return chip_.nominal;
    }
    const double needed = std::ceil(issue_load(reading) / kMostIssueLoad * kSteps) / kSteps;
    const double share = std::clamp(needed, floor_, 1.0);
    return {std::uint64_t(std::llround(share * double(chip_.nominal.core_hertz))),
            chip_.nominal.active_sms};
  }

 private:
  double dram_load(const Reading& reading) const {
    const std::uint64_t bytes = reading.counts[read_bytes_] + reading.counts[write_bytes_];
    return double(bytes) / reading.seconds / double(chip_.dram_bytes_per_second);
  }

  // The share of the schedulers' cycles that the same work would take at the nominal clock.
  double issue_load(const Reading& reading) const {
    const std::uint64_t busy = reading.counts[instructions_] + reading.counts[unit_stalls_];
    const double cycles = reading.seconds * double(chip_.nominal.core_hertz);
    return double(busy) / cycles / chip_.nominal.active_sms / chip_.schedulers_per_sm;
  }

  const Chip& chip_;
  double saturation_;
  double deepest_;  // as shares of the nominal clock
  double floor_;
  std::size_t read_bytes_;
  std::size_t write_bytes_;
  std::size_t instructions_;
  std::size_t unit_stalls_;
};

}  // namespace

void add_energy_governor(engine::Registry& registry) {
  using engine::Quantity;
  add_governor<EnergyGovernor>(
      registry, "energy",
      {{"dram_percent", Quantity::count, "75", 1, 100,
        "of its peak bandwidth, from which DRAM counts as the bottleneck"},
       {"clock_percent", Quantity::count, "70", 1, 100, "of the clocks, that it slows them to"}});
}

}  // namespace simtlm::gpu

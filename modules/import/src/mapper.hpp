// What the parts of a translation share. An absent option that shapes the GPU has GPGPU-Sim's
// default. An absent latency or policy keeps the base's, which comes from a real card.
#pragma once

#include <fmt/core.h>

#include <map>

#include "options.hpp"
#include "simtlm/engine/line.hpp"

namespace simtlm::importer {

using engine::kLineBytes;

class Mapper {
 public:
  Mapper(Options& own_options, const platform::Platform& base);

  bool has_block(const std::string& name) const { return base_.count(name + ".type") != 0; }
  // The base's value, in its normal spelling. Empty if it has no such path.
  std::string base(const std::string& path) const;
  std::uint64_t base_number(const std::string& path) const { return base_.at(path).number; }
  const std::vector<std::string>& base_links() const { return links_; }

  template <typename Value>
  void set(const std::string& path, const Value& value, const std::vector<Option>& from) {
    add(path, {fmt::format("{}", value)}, false, from);
  }
  // For a value that only keeps the base consistent: it is left out where it changes nothing.
  template <typename Value>
  void adjust(const std::string& path, const Value& value, const std::vector<Option>& from) {
    const std::string known = base(path);
    if (!known.empty() && known != fmt::format("{}", value)) set(path, value, from);
  }
  void set_bytes(const std::string& path, std::uint64_t bytes, const std::vector<Option>& from);
  void set_list(const std::string& path, std::vector<std::string> values,
                const std::vector<Option>& from) {
    add(path, std::move(values), true, from);
  }
  // GPGPU-Sim's core cycles, as cycles of another of its clocks.
  std::uint64_t cycles_of(const std::string& clock, double core_cycles) const;

  Options& options;
  std::vector<Setting> settings;
  // GPGPU-Sim issues a warp in one of its core cycles, so on Tesla and Fermi that is four or two
  // cycles of the shader clock, which is simtlm's.
  unsigned ratio;
  std::map<std::string, double> megahertz;  // GPGPU-Sim's clocks

 private:
  void add(const std::string& path, std::vector<std::string> values, bool is_list,
           const std::vector<Option>& from);

  std::map<std::string, engine::Parameters::Value> base_;
  std::vector<std::string> links_;  // those of the top level
};

// The options that say how many there are of each part.
struct Counts {
  Option clusters;
  Option cores;  // in a cluster
  Option channels;
  Option slices;  // of a channel
};

void map_cores(Mapper& mapper, const Counts& counts);
void map_caches(Mapper& mapper, const Counts& counts);
void map_dram(Mapper& mapper, const Counts& counts);
void map_network(Mapper& mapper, const Counts& counts);

}  // namespace simtlm::importer

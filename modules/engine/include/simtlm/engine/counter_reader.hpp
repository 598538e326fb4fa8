// Reads counters while kernels run. It looks only at the partitions that have run since its last
// look, so a sample costs in proportion to the events before it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "simtlm/engine/engine.hpp"

namespace simtlm::engine {

// For alarms and control points. A domain has one at most.
class CounterReader {
 public:
  // The engine is sealed. A name that no block counts reads as zero.
  CounterReader(Engine& engine, unsigned domain, const std::vector<std::string>& names);

  // Follows a launch whose counts have just been cleared.
  void follow(LaunchSlot launch);
  void forget(LaunchSlot launch);

  // Brings counts() up to the present, in an alarm.
  void update();
  // The same in a control point, where any block may have counted.
  void update_all();
  // In the order of the names.
  const std::vector<std::uint64_t>& counts(LaunchSlot launch) const { return slots_[launch].sums; }

 private:
  // One counter of one stage.
  struct Source {
    const Stage* stage;
    unsigned counter;
    unsigned column;
  };
  // The same for one launch.
  struct Tap {
    const std::uint64_t* count;
    std::uint64_t seen;
    std::uint64_t* sum;
  };
  struct Slot {
    std::vector<std::vector<Tap>> taps;  // by partition
    std::vector<std::uint64_t> sums;
  };

  bool read(std::size_t partition);

  Engine& engine_;
  unsigned domain_;
  std::size_t columns_;
  std::vector<std::vector<Source>> sources_;            // by partition
  std::vector<std::vector<const Stage*>> lazy_stages_;  // likewise
  std::vector<std::size_t> shared_;  // partitions of several domains, which are always read
  std::size_t first_own_ = kNever;
  std::size_t end_of_own_ = 0;
  std::vector<LaunchSlot> followed_;
  std::array<Slot, kLaunchSlots> slots_;
};

}  // namespace simtlm::engine

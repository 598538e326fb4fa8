#pragma once

#include <array>
#include <cstdint>

#include "simtlm/engine/stage.hpp"

namespace simtlm::power {

// Holds one launch's latest counts inside the monitor. Misses in the host's cache are most of what
// a monitor costs, and going to the stage's counters each time would take two more.
// Counter 0 is the number of transactions, each of which may add up to 65536 to the others.
template <unsigned kCounters>
class Tally {
 public:
  explicit Tally(engine::Stage& stage) : stage_(stage) {}

  bool has_room_for(engine::LaunchSlot launch) const {
    return launch == launch_ && counts_[0] != UINT16_MAX;
  }
  void make_room_for(engine::LaunchSlot launch) {
    flush();
    launch_ = launch;
  }
  std::uint32_t& operator[](unsigned counter) { return counts_[counter]; }

  void flush() {
    if (counts_[0] == 0) return;
    std::uint64_t* totals = stage_.counts_of(launch_);
    for (unsigned counter = 0; counter < kCounters; ++counter) totals[counter] += counts_[counter];
    counts_ = {};
  }

 private:
  engine::LaunchSlot launch_ = 0;
  std::array<std::uint32_t, kCounters> counts_{};
  engine::Stage& stage_;
};

}  // namespace simtlm::power

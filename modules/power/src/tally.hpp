#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "simtlm/engine/stage.hpp"

namespace simtlm::power {

// Holds one launch's latest counts inside the monitor. Misses in the host's cache are most of what
// a monitor costs, and going to the stage's counters each time would take two more.
template <unsigned kCounters>
class Tally {
 public:
  explicit Tally(engine::Stage& stage) : stage_(stage) {}

  // For one transaction, which may add up to 65536 to each.
  std::array<std::uint32_t, kCounters>& of(engine::LaunchSlot launch) {
    if (launch != launch_ || transactions_ == UINT16_MAX) {
      flush();
      launch_ = launch;
    }
    ++transactions_;
    return counts_;
  }

  [[gnu::noinline]] void flush() {
    if (std::exchange(transactions_, 0) == 0) return;
    std::uint64_t* totals = stage_.counts_of(launch_);
    for (unsigned counter = 0; counter < kCounters; ++counter) totals[counter] += counts_[counter];
    counts_ = {};
  }

 private:
  engine::LaunchSlot launch_ = 0;
  std::uint16_t transactions_ = 0;
  std::array<std::uint32_t, kCounters> counts_{};
  engine::Stage& stage_;
};

}  // namespace simtlm::power

#pragma once

#include <cstdint>

#include "simtlm/base/time.hpp"

namespace simtlm::engine {

// Converts between time and numbered edges. The period is a whole number of picoseconds.
class Clock {
 public:
  explicit Clock(std::uint64_t hertz) : period_((kSecond + hertz / 2) / hertz) {}

  Time period() const { return period_; }
  Time time_of(Cycle cycle) const { return phase_ + cycle * period_; }
  // The first edge at or after `time`.
  Cycle cycle_at(Time time) const { return (time + period_ - 1 - phase_) / period_; }
  Time edge_at(Time time) const { return time_of(cycle_at(time)); }
  Time span(Cycle cycles) const { return cycles * period_; }

  // Moves the next edge to `time`. Cycle numbers go on from where they were.
  void restart(Time time) { phase_ = time - span(cycle_at(time)); }

 private:
  Time period_;
  Time phase_ = 0;  // may wrap below zero; the arithmetic above is modular
};

}  // namespace simtlm::engine

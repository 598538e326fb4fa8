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
  void restart(Time time) { restart(time, period_); }
  // The same, with another period from there on.
  void restart(Time time, Time period) {
    phase_ = time - cycle_at(time) * period;
    period_ = period;
  }

 private:
  Time period_;
  Time phase_ = 0;  // may wrap below zero; the arithmetic above is modular
};

// What a block is told when its clock has a new period.
struct Retiming {
  Time old_period;
  Time new_period;

  // Makes a span of whole cycles as many of the new ones.
  void rescale(Time& span) const { span = span / old_period * new_period; }
};

}  // namespace simtlm::engine

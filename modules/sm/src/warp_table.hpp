// What a scheduler knows of its warps and units, as bit masks.
#pragma once

#include <algorithm>
#include <array>

#include "simtlm/sm/issue_payload.hpp"
#include "timing_wheel.hpp"

namespace simtlm::sm {

class WarpTable {
 public:
  struct Blame {
    Stall reason;
    WarpMask warps;
  };

  const WarpView& view() const { return view_; }
  WarpMask ready() const { return ready_; }
  engine::LaunchSlot launch_of(unsigned warp) const { return slots_[warp].launch; }

  void add(unsigned warp, engine::LaunchSlot launch) {
    view_.resident |= bit(warp);
    view_.arrival[warp] = arrivals_++;
    slots_[warp].launch = launch;
  }
  void remove(unsigned warp) {
    view_.resident &= ~bit(warp);
    view_.stalled[slots_[warp].reason] &= ~bit(warp);
  }
  void mark_issued(unsigned warp) {
    view_.last_issued = warp;
    ready_ &= ~bit(warp);
  }

  // The warp is not ready, and will not be before the next cycle.
  void set_readiness(unsigned warp, const Readiness& next, Cycle now) {
    Slot& slot = slots_[warp];
    view_.stalled[slot.reason] &= ~bit(warp);
    wanting_[slot.unit] &= ~bit(warp);
    slot.reason = std::uint8_t(next.reason);
    slot.unit = std::uint8_t(next.unit);
    wanting_[slot.unit] |= bit(warp);
    view_.stalled[slot.reason] |= bit(warp);
    if (next.cycle != kNever) wheel_.add(warp, next.cycle, now);
  }
  void occupy(unsigned units, Cycle until) {
    busy_units_ |= units;
    for (const unsigned unit : SetBits(units)) unit_free_[unit] = until;
  }

  void wake_due(Cycle now) {
    const WarpMask due = wheel_.take(now);
    ready_ |= due;
    for (const unsigned warp : SetBits(due)) view_.stalled[slots_[warp].reason] &= ~bit(warp);
  }

  // The ready warps whose units are free at `cycle`, which never goes back.
  WarpMask eligible(Cycle cycle) {
    WarpMask blocked = 0;
    for (const unsigned unit : SetBits(busy_units_)) {
      const bool busy = unit_free_[unit] > cycle;
      blocked |= busy ? wanting_[unit] : 0;
      busy_units_ &= ~(unsigned(!busy) << unit);
    }
    return ready_ & ~blocked;
  }

  // The next cycle in which a warp wakes, or a ready one's unit is freed.
  Cycle next_change(Cycle now) const {
    Cycle next = wheel_.next(now);
    for (const unsigned unit : SetBits(busy_units_)) {
      if ((wanting_[unit] & ready_) != 0) next = std::min(next, unit_free_[unit]);
    }
    return next;
  }

  // Why nothing issues. There must be a resident warp.
  Blame blame() const {
    if (ready_ != 0) {
      const WarpMask others = ready_ & ~wanting_[unsigned(isa::Unit::memory)];
      return others != 0 ? Blame{Stall::unit_busy, others} : Blame{Stall::memory_throttle, ready_};
    }
    auto reason = unsigned(Stall::dependency);
    while (view_.stalled[reason] == 0) ++reason;
    return {Stall(reason), view_.stalled[reason]};
  }

 private:
  struct Slot {
    std::uint8_t reason = 0;
    std::uint8_t unit = 0;
    engine::LaunchSlot launch = 0;
  };

  WarpMask ready_ = 0;
  unsigned busy_units_ = 0;
  std::array<WarpMask, isa::kUnits> wanting_{};
  std::array<Cycle, isa::kUnits> unit_free_{};
  std::array<Slot, kSchedulerSlots> slots_{};
  WarpView view_;
  TimingWheel wheel_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace simtlm::sm

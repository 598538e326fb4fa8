// What a scheduler knows of its warps and units, as bit masks.
#pragma once

#include <algorithm>
#include <array>

#include "simtlm/sm/protocols.hpp"
#include "timing_wheel.hpp"

namespace simtlm::sm {

class WarpTable {
 public:
  struct Blame {
    Stall reason;
    WarpMask warps;
  };

  const WarpView& view() const { return view_; }
  WarpMask ready() const { return view_.ready; }
  engine::LaunchSlot launch_of(unsigned warp) const { return slots_[warp].launch; }
  std::uint64_t age_of(unsigned warp) const { return arrivals_ - 1 - arrival_[warp]; }
  std::uint32_t pc_of(unsigned warp) const { return slots_[warp].pc; }
  isa::Unit unit_of(unsigned warp) const { return isa::Unit(slots_[warp].unit); }
  Stall wait_of(unsigned warp) const { return Stall(slots_[warp].reason); }  // unless it is ready

  void add(unsigned warp, engine::LaunchSlot launch) {
    for (const unsigned other : SetBits(view_.resident)) view_.older[other] &= ~bit(warp);
    view_.older[warp] = view_.resident;
    view_.resident |= bit(warp);
    arrival_[warp] = arrivals_++;
    slots_[warp].launch = launch;
  }
  void remove(unsigned warp) {
    view_.resident &= ~bit(warp);
    view_.last_stall[slots_[warp].reason] &= ~bit(warp);
  }
  // The warp has issued in cycle `now`.
  void mark_issued(unsigned warp, const Readiness& next, Cycle now) {
    view_.last_issued = warp;
    if (next.cycle <= now + 1) return want(warp, next);
    view_.ready &= ~bit(warp);
    set_readiness(warp, next, now);
  }

  // The warp is not ready, and will not be before the next cycle.
  void set_readiness(unsigned warp, const Readiness& next, Cycle now) {
    Slot& slot = slots_[warp];
    view_.last_stall[slot.reason] &= ~bit(warp);
    slot.reason = std::uint8_t(next.reason);
    want(warp, next);
    view_.last_stall[slot.reason] |= bit(warp);
    if (next.cycle != kNever) wheel_.add(warp, next.cycle, now);
  }
  void occupy(unsigned units, Cycle until) {
    busy_units_ |= units;
    for (const unsigned unit : SetBits(units)) unit_free_[unit] = until;
  }

  void wake_due(Cycle now) { view_.ready |= wheel_.take(now); }

  // The ready warps whose units are free at `cycle`, which never goes back.
  WarpMask eligible(Cycle cycle) {
    WarpMask blocked = 0;
    for (const unsigned unit : SetBits(busy_units_)) {
      const bool busy = unit_free_[unit] > cycle;
      blocked |= busy ? wanting_[unit] : 0;
      busy_units_ &= ~(unsigned(!busy) << unit);
    }
    return view_.ready & ~blocked;
  }

  Cycle next_wake(Cycle now) const { return wheel_.next(now); }

  // The first cycle after `now` in which a warp of `among`, which are ready, has a free unit.
  Cycle next_eligible(WarpMask among, Cycle now) const {
    Cycle next = kNever;
    for (const unsigned unit : SetBits(busy_units_)) {
      next = std::min(next, (wanting_[unit] & among) != 0 ? unit_free_[unit] : kNever);
      among &= ~wanting_[unit];
    }
    return among != 0 ? now + 1 : next;
  }

  // Why nothing issues. There must be a resident warp.
  Blame blame() const {
    if (view_.ready != 0) {
      const WarpMask others = view_.ready & ~wanting_[unsigned(isa::Unit::memory)];
      return others != 0 ? Blame{Stall::unit_busy, others}
                         : Blame{Stall::memory_throttle, view_.ready};
    }
    auto reason = unsigned(Stall::dependency);
    while (view_.last_stall[reason] == 0) ++reason;
    return {Stall(reason), view_.last_stall[reason]};
  }

 private:
  struct Slot {
    std::uint8_t reason = 0;
    std::uint8_t unit = 0;
    engine::LaunchSlot launch = 0;
    std::uint32_t pc = 0;
  };

  void want(unsigned warp, const Readiness& next) {
    wanting_[slots_[warp].unit] &= ~bit(warp);
    slots_[warp].unit = std::uint8_t(next.unit);
    slots_[warp].pc = next.pc;
    wanting_[unsigned(next.unit)] |= bit(warp);
  }

  unsigned busy_units_ = 0;
  std::array<WarpMask, isa::kUnits> wanting_{};
  std::array<Cycle, isa::kUnits> unit_free_{};
  std::array<Slot, kSchedulerSlots> slots_{};
  WarpView view_;
  TimingWheel wheel_;
  std::uint64_t arrivals_ = 0;
  std::array<std::uint64_t, kSchedulerSlots> arrival_{};
};

}  // namespace simtlm::sm

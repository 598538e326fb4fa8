#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "simtlm/base/time.hpp"
#include "simtlm/sm/scheduling_policy.hpp"

namespace simtlm::sm {

// Warps that become ready at known cycles. Its owner must call take() at every cycle that next()
// names, which is what keeps both a few instructions long.
class TimingWheel {
 public:
  // `due` is not before `now`, and take(now) must follow if they are equal.
  void add(unsigned warp, Cycle due, Cycle now) {
    if (due - now < kSpokes) {
      spokes_[warp / kRimWarps][due % kSpokes] |= 1U << warp % kRimWarps;
      last_rim_ = std::max(last_rim_, warp / kRimWarps);
      occupied_ |= bit(due % kSpokes);
    } else {
      distant_ |= bit(warp);
      distant_due_[warp] = due;
      next_distant_ = std::min(next_distant_, due);
    }
  }

  WarpMask take(Cycle now) {
    occupied_ &= ~bit(now % kSpokes);
    WarpMask due = std::exchange(spokes_[0][now % kSpokes], 0);
    for (unsigned rim = 1; rim <= last_rim_; ++rim) {
      due |= WarpMask{std::exchange(spokes_[rim][now % kSpokes], 0)} << rim * kRimWarps;
    }
    return now == next_distant_ ? due | take_distant(now) : due;
  }

  Cycle next(Cycle now) const {
    if (occupied_ == 0) return next_distant_;
    const unsigned turn = now % kSpokes;
    const std::uint64_t ahead = occupied_ >> turn | occupied_ << (kSpokes - turn) % kSpokes;
    return std::min(next_distant_, now + lowest_bit(ahead));
  }

 private:
  static constexpr unsigned kSpokes = 64;
  // Most schedulers have no more warps, and so keep their wheel in two lines of the host's cache.
  static constexpr unsigned kRimWarps = 16;

  WarpMask take_distant(Cycle now) {
    WarpMask due = 0;
    next_distant_ = kNever;
    for (const unsigned warp : SetBits(distant_)) {
      if (distant_due_[warp] == now) {
        due |= bit(warp);
      } else {
        next_distant_ = std::min(next_distant_, distant_due_[warp]);
      }
    }
    distant_ &= ~due;
    return due;
  }

  std::uint64_t occupied_ = 0;
  Cycle next_distant_ = kNever;
  WarpMask distant_ = 0;
  unsigned last_rim_ = 0;
  std::array<std::array<std::uint16_t, kSpokes>, kSchedulerSlots / kRimWarps> spokes_{};
  std::array<Cycle, kSchedulerSlots> distant_due_{};
};

}  // namespace simtlm::sm

#pragma once

#include <array>
#include <cstdint>

#include "simtlm/base/bits.hpp"
#include "simtlm/isa/lanes.hpp"

namespace simtlm::isa {

// A block's named barriers. They count whole warps, as the hardware's do.
class Barriers {
 public:
  static constexpr unsigned kCount = 16;

  struct Barrier {
    std::uint32_t expected = 0;  // warps; 0 stands for all that have not exited
    std::uint32_t arrived = 0;
    std::uint32_t waiting = 0;  // a mask of warps
    std::uint32_t voters = 0;   // threads, for bar.red
    std::uint32_t ayes = 0;
  };

  void start(unsigned warps) {
    for (unsigned id : SetBits(in_use_)) barriers_[id] = {};
    in_use_ = 0;
    warps_ = live_warps_ = warps;
  }

  // `threads` is 0 for the whole block.
  Barrier& arrive(unsigned id, std::uint32_t threads) {
    Barrier& barrier = barriers_[id];
    const std::uint32_t warps = ceil_div(threads, kWarpSize);
    barrier.expected = warps == warps_ ? 0 : warps;
    ++barrier.arrived;
    in_use_ |= 1U << id;
    return barrier;
  }

  void note_exit() { --live_warps_; }

  std::uint32_t in_use() const { return in_use_; }  // a mask of barriers
  const Barrier& at(unsigned id) const { return barriers_[id]; }

  std::uint32_t missing_warps(unsigned id) const {
    const Barrier& barrier = barriers_[id];
    const std::uint32_t expected = barrier.expected != 0 ? barrier.expected : live_warps_;
    return expected > barrier.arrived ? expected - barrier.arrived : 0;
  }

  void reset(unsigned id) {
    barriers_[id] = {};
    in_use_ &= ~(1U << id);
  }

 private:
  std::uint32_t warps_ = 0;
  std::uint32_t live_warps_ = 0;
  std::uint32_t in_use_ = 0;
  std::array<Barrier, kCount> barriers_;
};

}  // namespace simtlm::isa

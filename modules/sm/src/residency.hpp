// The blocks and warps that an SM holds, and the slots that they take.
#pragma once

#include <vector>

#include "simtlm/engine/pool.hpp"
#include "simtlm/sm/scheduling_policy.hpp"
#include "warp_context.hpp"

namespace simtlm::sm {

class Residency {
 public:
  // SMs that never run at once may count in one `tally`, which then stays in the host's cache.
  Residency(unsigned sm_id, unsigned warps, unsigned schedulers, unsigned tally);

  // The dispatcher has made sure that it fits. Each warp goes to the scheduler that has fewest.
  ResidentBlock& admit(const Grid& grid, std::uint64_t index, Cycle now);
  // True if it was its block's last.
  bool retire(WarpContext& warp);

  WarpContext& warp(unsigned scheduler, unsigned slot) {
    return warps_[scheduler * slots_each_ + slot];
  }
  std::vector<WarpContext>& warps() { return warps_; }
  const std::vector<WarpContext>& warps() const { return warps_; }
  void clear();

 private:
  struct Slots {
    WarpMask taken = 0;
    unsigned count = 0;
  };

  WarpContext& take_slot();

  unsigned sm_id_;
  unsigned tally_;
  unsigned slots_each_;
  // Among equals. It moves on with each block, or one scheduler would get every block's first
  // warp, which often has the most to do.
  unsigned first_choice_ = 0;
  std::vector<Slots> slots_;  // by scheduler
  std::vector<WarpContext> warps_;
  engine::Pool<ResidentBlock> blocks_;
};

}  // namespace simtlm::sm

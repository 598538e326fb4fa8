#pragma once

#include <cstdint>
#include <vector>

#include "simtlm/isa/warp.hpp"

namespace simtlm::isa {

// A resident block: its warps, registers, shared and local memory, and barriers. One object
// serves block after block, and allocates only to grow.
class ThreadBlock {
 public:
  // Starts the launch's block number `index`. Nothing that an earlier block left can be told from
  // one run to the next. The launch must outlive the block's warps.
  void start(const Launch& launch, std::uint64_t index, std::uint32_t sm_id);

  unsigned warp_count() const { return warps_.size(); }
  Warp& warp(unsigned index) { return warps_[index]; }

 private:
  std::vector<Warp> warps_;
};

}  // namespace simtlm::isa

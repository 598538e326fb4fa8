#include "simtlm/isa/thread_block.hpp"

#include <cstring>

#include "lane_ops.hpp"

namespace simtlm::isa {

// Registers and local memory are not cleared: which block had them before is the same in every run.
void ThreadBlock::start(const Launch& launch, std::uint64_t index, std::uint32_t sm_id) {
  const Program& program = launch.program();
  launch_ = &launch;
  lane_ops_ = &lane_ops_for(program.vectors);
  position_ = launch.config().grid.point(index);
  sm_id_ = sm_id;
  warp_count_ = ceil_div(launch.block_threads(), kWarpSize);
  barriers_.start(warp_count_);
  first_fault_.reset();

  shared_bytes_ = launch.addressable_shared_bytes();
  shared_.grow_to(shared_bytes_);
  std::memset(shared_.data(), 0, shared_bytes_);

  const std::size_t register_bytes = program.register_bytes;
  const std::size_t local_bytes = std::size_t{program.local_bytes} * kWarpSize;
  registers_.grow_to(register_bytes * warp_count_);
  local_.grow_to(local_bytes * warp_count_);
  if (warps_.size() < warp_count_) warps_.resize(warp_count_);
  for (unsigned i = 0; i < warp_count_; ++i) {
    warps_[i].start(*this, i, registers_.data() + i * register_bytes,
                    local_.data() + i * local_bytes);
  }
}

}  // namespace simtlm::isa

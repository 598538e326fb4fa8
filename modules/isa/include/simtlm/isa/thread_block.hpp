#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "simtlm/isa/aligned_bytes.hpp"
#include "simtlm/isa/barriers.hpp"
#include "simtlm/isa/warp.hpp"

namespace simtlm::isa {

class Footprints;
struct LaneOps;

// A resident block: its warps, registers, shared and local memory, and barriers. One object
// serves block after block, and allocates only to grow. It must not move while its warps run.
class ThreadBlock {
 public:
  // Starts the launch's block number `index`. Nothing that an earlier block left can be told from
  // one run to the next. The launch must outlive the block's warps.
  void start(const Launch& launch, std::uint64_t index, std::uint32_t sm_id);

  unsigned warp_count() const { return warp_count_; }
  Warp& warp(unsigned index) { return warps_[index]; }
  const Warp& warp(unsigned index) const { return warps_[index]; }

  // What follows is for its warps.

  const Launch& launch() const { return *launch_; }
  const LaneOps& lane_ops() const { return *lane_ops_; }
  const Dim3& position() const { return position_; }
  std::uint32_t sm_id() const { return sm_id_; }
  std::byte* shared_memory() const { return shared_.data(); }
  std::uint32_t shared_bytes() const { return shared_bytes_; }
  Footprints& footprints();
  Barriers& barriers() { return barriers_; }
  std::optional<Fault>& first_fault() { return first_fault_; }

 private:
  const Launch* launch_ = nullptr;
  const LaneOps* lane_ops_ = nullptr;
  AlignedBytes shared_;
  std::uint32_t shared_bytes_ = 0;
  std::uint32_t sm_id_ = 0;
  Dim3 position_;
  unsigned warp_count_ = 0;
  std::vector<Warp> warps_;
  AlignedBytes registers_;
  AlignedBytes local_;
  std::shared_ptr<Footprints> footprints_;  // made at the first texture fetch
  Barriers barriers_;
  std::optional<Fault> first_fault_;
};

}  // namespace simtlm::isa

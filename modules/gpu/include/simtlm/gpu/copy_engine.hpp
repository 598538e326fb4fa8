// Times copies and fills, each as one chunk, and leaves what they wrote warm in L2.
#pragma once

#include <array>

#include "simtlm/engine/memory_payload.hpp"
#include "simtlm/gpu/machine.hpp"

namespace simtlm::gpu {

// Its public functions are for control points only.
class CopyEngine final : public engine::Block {
 public:
  CopyEngine(const sc_core::sc_module_name& name, const engine::BlockContext& context);

  struct Booking {
    Time start;
    Time end;
  };

  void attach_link(std::uint64_t bytes_per_second) { link_bandwidth_ = bytes_per_second; }
  // For bytes that begin to be available at `ready`. Each direction of the link, and device
  // memory, takes one transfer at a time.
  Booking book(Machine::Transfer::Kind kind, std::uint64_t bytes, Time ready);
  // Only the last `l2_bytes` of a long transfer can stay.
  void warm_l2(std::uint64_t physical, std::uint64_t bytes, std::uint64_t l2_bytes);

  void reset() override { free_ = {}; }

 private:
  std::uint64_t link_bandwidth_ = 0;
  std::uint64_t memory_bandwidth_;
  Time latency_;
  bool warms_l2_;
  std::array<Time, 3> free_{};  // to the device, to the host, within the device
  engine::MemoryInitiator memory_;
};

}  // namespace simtlm::gpu

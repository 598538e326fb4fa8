#pragma once

#include "simtlm/engine/port.hpp"
#include "simtlm/isa/access.hpp"

namespace simtlm::protocols {

// One warp's access to shared memory, completed at once. It asks only for time: the bytes belong
// to the thread block, and moved when the instruction issued.
struct SharedPayload {
  static constexpr const char* kProtocol = "shared";

  const isa::OnChipAccess* access = nullptr;  // null for a shuffle
  engine::LaunchSlot launch = 0;
  Cycle start = 0;

  unsigned wavefronts = 0;
  Cycle banks_free = 0;
  Cycle done = 0;
};

}  // namespace simtlm::protocols

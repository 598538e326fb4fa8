#pragma once

#include <cstdint>

#include "simtlm/device/device.hpp"
#include "timeline.hpp"

namespace simtlm::device {

// Numbers launches, turns them into the machine's kernels, and reports their results.
class KernelStarter {
 public:
  // `launches` counts those of all GPUs.
  KernelStarter(const gpu::Limits& limits, bool timed, Memory& memory, gpu::Observer& observer,
                std::uint64_t& launches)
      : limits_(limits), timed_(timed), memory_(memory), observer_(observer), launches_(launches) {}

  // The launch must have been checked.
  Starter starter_of(const Launch& launch, int priority);

 private:
  const gpu::Limits& limits_;
  bool timed_;
  Memory& memory_;
  gpu::Observer& observer_;
  std::uint64_t& launches_;
};

}  // namespace simtlm::device

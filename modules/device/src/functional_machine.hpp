#pragma once

#include <memory>

#include "simtlm/gpu/machine.hpp"

namespace simtlm::device {

// Runs kernels with no timing, those that overlap in turns.
//
// Events, polls and the cycle limit still need a clock, so it keeps an estimate: each scheduler
// that a kernel's warps can occupy issues one instruction every cycle, and a transfer moves at
// DRAM's peak. That is a lower bound, and is never reported as a kernel's cycles.
std::unique_ptr<gpu::Machine> make_functional_machine(const gpu::Limits& limits, Cycle max_cycles,
                                                      const std::vector<isa::Services*>& services,
                                                      gpu::Observer& observer);

}  // namespace simtlm::device

#pragma once

#include <memory>

#include "simtlm/gpu/machine.hpp"

namespace simtlm::device {

// Runs all kernels as gpu::FunctionalKernels does. A transfer moves at DRAM's peak.
std::unique_ptr<gpu::Machine> make_functional_machine(const gpu::Limits& limits,
                                                      const gpu::RunOptions& options,
                                                      const std::vector<isa::Services*>& services,
                                                      gpu::Observer& observer);

}  // namespace simtlm::device

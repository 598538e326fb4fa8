#pragma once

#include <cstddef>
#include <vector>

#include "buffers.hpp"
#include "simtlm/isa/program.hpp"
#include "simtlm/ptx/syntax.hpp"

namespace simtlm::workload {

// A launch's `args`, checked against the kernel's parameters and laid out as its program says.
std::vector<std::byte> pack_arguments(const yaml::Node& launch, const ptx::Function& kernel,
                                      const isa::Program& program,
                                      const std::vector<Buffer>& buffers);

}  // namespace simtlm::workload

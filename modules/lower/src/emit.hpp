#pragma once

#include "fusion.hpp"

namespace simtlm::lower {

// Allocates registers and writes the micro-ops. The first function is the kernel.
void emit(const ptx::Module& module, std::vector<Function>& functions, FusedProgram& program);

}  // namespace simtlm::lower

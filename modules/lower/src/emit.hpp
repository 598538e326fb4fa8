#pragma once

#include "ir.hpp"

namespace simtlm::lower {

// Allocates registers and writes the micro-ops. The first function is the kernel.
void emit(const ptx::Module& module, std::vector<Function>& functions, isa::Program& program);

}  // namespace simtlm::lower

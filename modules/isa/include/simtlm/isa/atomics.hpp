#pragma once

#include <string_view>

#include "simtlm/base/atomic_function.hpp"
#include "simtlm/ptx/syntax.hpp"

namespace simtlm::isa {

// The function for atom.OPERATION.TYPE and red.OPERATION.TYPE, or null if PTX has no such form.
// min and max of halves are those of the vector forms' elements.
// For "cas", the new value follows the comparand directly, at bytes_of(type).
// The space matters only to add.f32, which flushes subnormals everywhere but in shared memory.
AtomicFunction atomic_function(std::string_view operation, ptx::Type type,
                               ptx::Space space = ptx::Space::global);

}  // namespace simtlm::isa

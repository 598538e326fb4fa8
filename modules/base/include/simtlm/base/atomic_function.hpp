#pragma once

#include <cstddef>

namespace simtlm {

// One lane's read-modify-write, performed wherever the bytes live. On entry `value` holds the
// operand (for compare-and-swap, the comparand and then the new value); on return, the old value.
using AtomicFunction = void (*)(std::byte* target, std::byte* value);

// The room that each lane's `value` has.
constexpr unsigned kAtomicValueBytes = 16;

}  // namespace simtlm

// cvt between any two scalar types, with any modifiers: slow, and the meaning of the fast forms.
#pragma once

#include "arithmetic/form.hpp"
#include "arithmetic/soft_float.hpp"

namespace simtlm::isa::arithmetic {

// From mode.type(1) to mode.type(0). An integer result is extended to 64 bits.
U64 convert(U64 bits, Mode mode);

// Rounds to a format, with .relu and .satfinite.
U64 narrow(soft::Format format, soft::Number number, Mode mode);

// Refuses the roundings and flags that do not suit the two types.
Mode check_conversion(const Site& site, Mode mode);

}  // namespace simtlm::isa::arithmetic

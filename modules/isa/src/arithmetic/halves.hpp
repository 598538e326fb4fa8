// The two 16-bit formats, which are computed as floats.
#pragma once

#include "arithmetic/float_rules.hpp"

namespace simtlm::isa::arithmetic {

template <float (*Widen)(U32), U32 (*Narrow)(float), U32 ExponentMask>
struct HalfFormat {
  static U32 flush(U32 bits, Mode mode) {
    return (bits & ExponentMask) == 0 ? bits & (~mode.mask(Mode::kFtz) | 0x8000) : bits;
  }
  static float read(U32 bits, Mode mode) { return Widen(flush(bits, mode)); }
  // Rounds to nearest, with .ftz, .sat and .relu.
  static U32 write(float value, Mode mode) {
    value = blend(mode.mask(Mode::kSat), saturate_float(value), value);
    U32 bits = Narrow(value);
    // As in is_twice_tiny: twice the result has an exponent field of 0 or 1.
    if (mode.has(Mode::kFtz) && (Narrow(2 * value) & ExponentMask & ExponentMask << 1) == 0) {
      bits &= 0x8000;
    }
    return bits & ~(mode.mask(Mode::kRelu) & (0 - (bits >> 15)));
  }
};

using F16 = HalfFormat<f16_to_float, float_to_f16, 0x7C00>;
using Bf16 = HalfFormat<bf16_to_float, float_to_bf16, 0x7F80>;

}  // namespace simtlm::isa::arithmetic

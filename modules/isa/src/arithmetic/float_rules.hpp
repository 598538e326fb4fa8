// PTX's rules for NaNs, .ftz, .sat, min and max, and what is needed to round a float in any
// direction.
#pragma once

#include <cmath>
#include <limits>

#include "arithmetic/mode.hpp"
#include "simtlm/isa/floats.hpp"

namespace simtlm::isa::arithmetic {

inline U32 to_bits(float a) { return bit_cast<U32>(a); }
inline U64 to_bits(double a) { return bit_cast<U64>(a); }

inline float canonical(float a) { return std::isnan(a) ? bit_cast<float>(kNan32) : a; }

inline double quiet(double nan) { return bit_cast<double>(to_bits(nan) | U64{1} << 51); }

// Doubles keep payloads: that of the first NaN among `a`, `b` and `c`. This is spelled out, since
// compilers commute operands.
inline double propagate(double result, double a, double b = 0, double c = 0) {
  double nan = std::isnan(c) ? c : bit_cast<double>(kNan64);
  nan = std::isnan(b) ? b : nan;
  nan = std::isnan(a) ? a : nan;
  return std::isnan(result) ? quiet(nan) : result;
}

// Under .ftz, a subnormal becomes a zero of its sign.
inline float flush(float a, Mode mode) {
  const U32 bits = to_bits(a);
  const U32 kept = ~mode.mask(Mode::kFtz) | kSign32;
  return bit_cast<float>((bits & kInfinity32) == 0 ? bits & kept : bits);
}

// A result is flushed if it would be subnormal after rounding to a normal number's precision. So
// some that round up to the least normal number are flushed too, which twice the result shows.
inline bool is_twice_tiny(float twice) { return std::fabs(twice) < 0x1p-125F; }
// No quotient is near enough below a power of two to round up to it.
inline bool is_tiny_quotient(float a, float b) { return std::fabs(a) * 0x1p126F < std::fabs(b); }
inline float zero_if(bool tiny, float a) {
  return bit_cast<float>(to_bits(a) & (tiny ? kSign32 : ~0U));
}

// Clamps to [0, 1]; a NaN becomes +0.
template <typename T>
T saturate_float(T a) {
  const T positive = a > 0 ? a : 0;
  return positive < 1 ? positive : 1;
}

inline float blend(U32 mask, float ones, float zeros) {
  return bit_cast<float>((to_bits(ones) & mask) | (to_bits(zeros) & ~mask));
}

// Applies .ftz, .sat and the NaN rule to a result.
inline float finish(float a, Mode mode) {
  a = flush(a, mode);
  return blend(mode.mask(Mode::kSat), saturate_float(a), canonical(a));
}

// A NaN loses to a number, and -0 is less than +0.
template <bool Max, typename T>
T extreme(T a, T b) {
  const T tie = bit_cast<T>(Max ? to_bits(a) & to_bits(b) : to_bits(a) | to_bits(b));
  T result = (Max ? a > b : a < b) ? a : b;
  result = a == b ? tie : result;
  return std::isnan(b) ? a : result;
}

// With .NaN and .xorsign.abs.
template <bool Max>
float extreme_with_modifiers(float a, float b, Mode mode) {
  const U32 sign = mode.mask(Mode::kXorSign) & kSign32;
  const float result =
      extreme<Max>(bit_cast<float>(to_bits(a) & ~sign), bit_cast<float>(to_bits(b) & ~sign));
  const U32 poison = std::isunordered(a, b) ? mode.mask(Mode::kKeepNan) : 0;
  return canonical(bit_cast<float>(to_bits(result) | ((to_bits(a) ^ to_bits(b)) & sign) | poison));
}

// One of the two floats around an exact value, and which side of it that value is on.
struct Bracket {
  U32 bits;
  U32 beyond;  // 1 if the exact magnitude is greater
  U32 within;  // 1 if it is less
};

// The exact value is `high` + `low`, where `low` is too small to change `high`.
inline Bracket bracket(double high, double low = 0) {
  const auto nearest = float(high);
  const double excess = std::copysign(1.0, high) * ((high - nearest) + low);  // NaN if infinite
  const U32 inexact = std::fabs(excess) > 0 ? 1 : 0;
  const auto within = U32(to_bits(excess) >> 63);
  return {to_bits(nearest), inexact & ~within, inexact & within};
}

// Knuth's two-sum recovers what the addition rounded off.
inline Bracket bracket_sum(double a, double b) {
  const double sum = a + b, b_part = sum - a;
  return bracket(sum, (a - (sum - b_part)) + (b - b_part));
}

}  // namespace simtlm::isa::arithmetic

#include "arithmetic/soft_float.hpp"

#include <algorithm>
#include <cmath>

#include "simtlm/base/bits.hpp"

namespace simtlm::isa::arithmetic::soft {
namespace {

using Kind = Number::Kind;
constexpr Number kNan{Kind::nan};

int top_bit(U128 value) {
  return int(value >> 64 != 0 ? 64 + highest_bit(U64(value >> 64)) : highest_bit(U64(value)));
}

// Moves the leading one of a number that is not zero up to bit `top`.
void normalise(Number& a, int top) {
  const int shift = top - top_bit(a.significand);
  a.significand <<= shift;
  a.exponent -= shift;
}

U128 shift_right_to_odd(U128 value, int shift) {
  if (shift >= 128) return U128{value != 0};
  const U128 kept = value >> shift;
  return kept | U128{kept << shift != value};
}

bool rounds_outward(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::down : Rounding::up);
}

// The magnitude as a whole number of units of 2^exponent.
U128 quantise(const Number& a, int exponent, Rounding rounding) {
  const int shift = exponent - a.exponent;
  if (shift <= 0) return a.significand << -shift;
  const U128 quarters =
      shift == 1 ? a.significand << 1 : shift_right_to_odd(a.significand, shift - 2);
  if (rounding == Rounding::nearest_even) return (quarters + 1 + ((quarters >> 2) & 1)) >> 2;
  if (rounding == Rounding::nearest_away) return (quarters + 2) >> 2;
  return (quarters + (rounds_outward(rounding, a.negative) ? 3 : 0)) >> 2;
}

}  // namespace

Number unpack(Format format, U64 bits) {
  const bool negative = (bits & format.sign()) != 0;
  const U64 magnitude = bits & (format.sign() - 1);
  if (magnitude > format.largest()) {
    const bool infinite = format.has_infinity && magnitude == format.largest() + 1;
    return {infinite ? Kind::infinite : Kind::nan, negative};
  }
  const U64 one = bit(format.fraction_bits);
  const int biased = int(magnitude / one);
  return {Kind::finite, negative, std::max(biased, 1) - format.bias() - int(format.fraction_bits),
          magnitude % one + (biased != 0 ? one : 0)};
}

U64 pack(Format format, const Number& number, Rounding rounding, bool finite) {
  if (number.is_nan()) return format.nan();
  const U64 sign = number.negative ? format.sign() : 0;
  if (number.is_zero()) return sign;
  if (number.is_infinite()) return sign | (format.largest() + (finite ? 0 : 1));
  const int leading = std::max(number.exponent + top_bit(number.significand), 1 - format.bias());
  // The leading one, and any carry out of the rounding, add themselves to the exponent field.
  const U128 magnitude = (U128(leading + format.bias() - 1) << format.fraction_bits) +
                         quantise(number, leading - int(format.fraction_bits), rounding);
  if (magnitude <= format.largest()) return sign | U64(magnitude);
  const bool overflows = rounding == Rounding::nearest_even || rounding == Rounding::nearest_away ||
                         rounds_outward(rounding, number.negative);
  return sign | (format.largest() + (overflows && !finite ? 1 : 0));
}

Number from_integer(S128 value) {
  return {Kind::finite, value < 0, 0, U128(value < 0 ? -value : value)};
}

Number round_to_integral(Number a, Rounding rounding) {
  if (a.kind != Kind::finite || a.exponent >= 0) return a;
  return {Kind::finite, a.negative, 0, quantise(a, 0, rounding)};
}

S128 to_integer(const Number& a, Rounding rounding) {
  if (a.is_zero()) return 0;
  const bool huge = a.is_infinite() || a.exponent + top_bit(a.significand) >= 64;
  const S128 magnitude = huge ? S128{1} << 64 : S128(quantise(a, 0, rounding));
  return a.negative ? -magnitude : magnitude;
}

Number add(Number a, Number b, Rounding rounding) {
  const bool opposite = a.negative != b.negative;
  if (a.is_nan() || b.is_nan() || (a.is_infinite() && b.is_infinite() && opposite)) return kNan;
  const Number cancelled{Kind::finite, rounding == Rounding::down};
  if (a.is_zero() && b.is_zero() && opposite) return cancelled;
  if (a.is_infinite() || b.is_zero()) return a;
  if (b.is_infinite() || a.is_zero()) return b;
  normalise(a, 125);
  normalise(b, 125);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);
  const U128 aligned = shift_right_to_odd(b.significand, a.exponent - b.exponent);
  a.significand = opposite ? a.significand - aligned : a.significand + aligned;
  return a.is_zero() ? cancelled : a;
}

Number multiply(const Number& a, const Number& b) {
  const bool negative = a.negative != b.negative;
  if (a.is_nan() || b.is_nan()) return kNan;
  if (a.is_infinite() || b.is_infinite()) {
    return a.is_zero() || b.is_zero() ? kNan : Number{Kind::infinite, negative};
  }
  return {Kind::finite, negative, a.exponent + b.exponent, a.significand * b.significand};
}

Number divide(Number a, Number b) {
  const bool negative = a.negative != b.negative;
  const bool infinite = a.is_infinite() || b.is_zero(), zero = a.is_zero() || b.is_infinite();
  if (a.is_nan() || b.is_nan() || (infinite && zero)) return kNan;
  if (infinite || zero) return {infinite ? Kind::infinite : Kind::finite, negative};
  normalise(a, 125);
  normalise(b, 63);
  const U128 quotient = a.significand / b.significand;
  return {Kind::finite, negative, a.exponent - b.exponent,
          quotient | U128{quotient * b.significand != a.significand}};
}

Number square_root(Number a) {
  if (a.is_zero()) return a;
  if (a.is_nan() || a.negative) return kNan;
  if (a.is_infinite()) return a;
  normalise(a, 120);
  if (a.exponent % 2 != 0) normalise(a, 121);
  // One of Newton's steps from the host's estimate lands on the root, or just above it.
  U128 root = U64(std::sqrt(double(a.significand)));
  root = (root + a.significand / root) / 2;
  while (root * root > a.significand) --root;
  return {Kind::finite, false, a.exponent / 2, root | U128{root * root != a.significand}};
}

}  // namespace simtlm::isa::arithmetic::soft

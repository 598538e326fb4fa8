// IEEE 754 arithmetic in integers, for every format and rounding, whatever mode the host is in.
#pragma once

#include "arithmetic/mode.hpp"

namespace simtlm::isa::arithmetic::soft {

struct Format {
  unsigned exponent_bits;
  unsigned fraction_bits;
  bool has_infinity = true;  // without one, only the greatest magnitude is a NaN

  constexpr U64 sign() const { return U64{1} << (exponent_bits + fraction_bits); }
  constexpr U64 nan() const { return sign() - 1; }
  constexpr U64 largest() const {
    return sign() - 1 - (has_infinity ? U64{1} << fraction_bits : 1);
  }
  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
};

constexpr Format kE4m3{4, 3, false}, kE5m2{5, 2}, kF16{5, 10}, kBf16{8, 7}, kTf32{8, 10};
constexpr Format kF32{8, 23}, kF64{11, 52};

// significand * 2^exponent. Where it is not exact, the significand has bits to spare and is odd, so
// that it rounds as the exact value would.
struct Number {
  enum class Kind : std::uint8_t { finite, infinite, nan };
  Kind kind = Kind::finite;
  bool negative = false;
  int exponent = 0;
  U128 significand = 0;

  bool is_nan() const { return kind == Kind::nan; }
  bool is_infinite() const { return kind == Kind::infinite; }
  bool is_zero() const { return kind == Kind::finite && significand == 0; }
};

Number unpack(Format format, U64 bits);
// With `finite`, what would be infinite becomes the largest number. Any NaN gives format.nan().
U64 pack(Format format, const Number& number, Rounding rounding, bool finite = false);

Number from_integer(S128 value);
Number round_to_integral(Number a, Rounding rounding);
// Not for NaNs. Magnitudes of 2^64 and more give 2^64.
S128 to_integer(const Number& a, Rounding rounding);

// The operands are unpacked numbers; those of `add` may also be their products.
Number add(Number a, Number b, Rounding rounding);
Number multiply(const Number& a, const Number& b);
Number divide(Number a, Number b);
Number square_root(Number a);

}  // namespace simtlm::isa::arithmetic::soft

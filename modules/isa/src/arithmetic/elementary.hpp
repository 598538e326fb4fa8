// Elementary functions of floats, to within about one unit in the last place. They use only double
// arithmetic that IEEE 754 defines, so every host gives the same bits.
#pragma once

#include "arithmetic/float_rules.hpp"

namespace simtlm::isa::arithmetic::elementary {

constexpr double kLn2 = 0.693147180559945309417;
constexpr double kPi = 3.141592653589793238463;
// Adding this rounds a smaller number to an integer, which is left in the low bits.
constexpr double kRounder = 0x1.8p52;

// Coefficients go from the constant term up.
template <typename... Rest>
double polynomial(double x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

inline double exp2(float x) {
  x = x > 200 ? 200 : x;  // far enough for any float to overflow or vanish
  x = x < -200 ? -200 : x;
  const double shifted = double{x} + kRounder;
  const double rest = (double{x} - (shifted - kRounder)) * kLn2;
  const auto scale = bit_cast<double>((to_bits(shifted) + 1023) << 52);
  return scale * polynomial(rest, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040);
}

inline float log2(float x) {
  // x = 2^exponent * m, with m within a factor of sqrt(2) of 1.
  const U64 bits = to_bits(double{x});
  const U64 biased = (bits + (to_bits(1.0) - to_bits(0.7071067811865476))) >> 52;
  const auto m = bit_cast<double>(bits - ((biased - 1023) << 52));
  const double exponent = bit_cast<double>(to_bits(kRounder) + biased) - (kRounder + 1023);
  const double s = (m - 1) / (m + 1);
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  auto result =
      float(exponent + s * (2 / kLn2) * polynomial(s * s, 1, 1. / 3, 1. / 5, 1. / 7, 1. / 9));
  result = x < kInfinity ? result : x;
  result = x < 0 ? bit_cast<float>(kNan32) : result;
  return x == 0 ? -kInfinity : result;
}

// A card multiplies an angle by the float nearest 1 / 2 pi and rounds towards zero, so its error
// grows with the angle. From 2^24 on, these are whole turns.
inline double turns_of(float angle) {
  constexpr U64 kFloatBits = ~U64{0} << 29;
  const auto turns =
      bit_cast<double>(to_bits(std::fabs(double{angle}) * float(0.5 / kPi)) & kFloatBits);
  return turns < 0x1p24 ? turns : turns * 0;
}

// Of turns that are not negative. Half a turn gives -0.
inline float sine_of_turns(double turns) {
  turns -= (turns + kRounder) - kRounder;
  turns = turns == 0.5 ? -0.5 : turns;
  const double size = std::fabs(turns), x = 2 * kPi * (size > 0.25 ? 0.5 - size : size);
  const double sine = x * polynomial(x * x, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880,
                                     -1. / 39916800, 1. / 6227020800);
  return float(std::copysign(sine, turns));
}
inline float sin(float x) { return std::copysign(1.0F, x) * sine_of_turns(turns_of(x)); }
inline float cos(float x) { return sine_of_turns(turns_of(x) + 0.25); }

inline float tanh(float x) {
  const double power = exp2(std::fabs(x) * float(2 / kLn2));
  const auto magnitude = float((power - 1) / (power + 1));
  return std::fabs(x) < 0x1p-12F ? x : std::copysign(magnitude, x);
}

}  // namespace simtlm::isa::arithmetic::elementary

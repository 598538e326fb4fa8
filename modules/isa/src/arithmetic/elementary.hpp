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

// The sine of a number of whole turns.
inline double sine_of_turns(double turns) {
  turns = std::fabs(turns) < 0x1p50 ? turns : turns * 0;
  turns -= (turns + kRounder) - kRounder;
  const double mirrored = std::copysign(0.5, turns) - turns;
  const double x = 2 * kPi * (std::fabs(turns) > 0.25 ? mirrored : turns);
  return x * polynomial(x * x, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800,
                        1. / 6227020800);
}
inline float sin(float x) { return x == 0 ? x : float(sine_of_turns(x * (0.5 / kPi))); }
inline float cos(float x) { return float(sine_of_turns(0.25 - x * (0.5 / kPi))); }

inline float tanh(float x) {
  const double power = exp2(std::fabs(x) * float(2 / kLn2));
  const auto magnitude = float((power - 1) / (power + 1));
  return std::fabs(x) < 0x1p-12F ? x : std::copysign(magnitude, x);
}

}  // namespace simtlm::isa::arithmetic::elementary

// The reference for floating point: long doubles, the host's own rounding modes, and for the narrow
// formats a search among their values.
#pragma once

#include <cfenv>
#include <cmath>
#include <functional>
#include <string>

#include "isa_arithmetic/harness.hpp"

namespace simtlm::isa::test {

using Real = long double;  // holds every 64-bit integer and every double

struct Direction {
  std::string name;
  int host;
};
inline const Direction kDirections[] = {
    {".rn", FE_TONEAREST}, {".rz", FE_TOWARDZERO}, {".rm", FE_DOWNWARD}, {".rp", FE_UPWARD}};

// The call is opaque, so that the compiler cannot move its arithmetic out from under the mode.
Real rounding(int direction, const std::function<Real()>& compute);

inline bool has(const std::string& text, const char* word) {
  return text.find(word) != std::string::npos;
}

// A floating-point format, by its name.
struct Format {
  Format(const char* type);

  Real value(U64 bits) const;
  // The value of a source, under the instruction's .ftz.
  Real read(U64 bits, const std::string& modifiers) const;
  // Rounds, under .ftz, .sat, .relu and .satfinite. Any NaN gives nan().
  U64 write(Real value, const std::string& modifiers, int direction = FE_TONEAREST) const;

  unsigned width() const { return 1 + exponent_bits + fraction_bits; }
  U64 sign() const { return U64{1} << (width() - 1); }
  U64 nan() const { return sign() - 1; }

  std::string name;
  unsigned exponent_bits;
  unsigned fraction_bits;

 private:
  Real magnitude(U64 bits) const;  // as if no pattern were special
  U64 largest() const;
  U64 round_magnitude(Real value, int direction) const;
};

// As `expect`, but where the reference gives an f64 NaN, any NaN will do.
void expect_float(const std::string& text, const Format& format,
                  const std::function<U64(U64, U64, U64)>& reference, unsigned warps = 16);

}  // namespace simtlm::isa::test

#include "isa_arithmetic/real.hpp"

#include <algorithm>
#include <map>

namespace simtlm::isa::test {

Real rounding(int direction, const std::function<Real()>& compute) {
  std::fesetround(direction);
  const volatile Real result = compute();
  std::fesetround(FE_TONEAREST);
  return result;
}

Format::Format(const char* type) : name(type) {
  const std::map<std::string, std::pair<unsigned, unsigned>> fields = {
      {"e4m3", {4, 3}},  {"e5m2", {5, 2}}, {"f16", {5, 10}}, {"bf16", {8, 7}},
      {"tf32", {8, 10}}, {"f32", {8, 23}}, {"f64", {11, 52}}};
  std::tie(exponent_bits, fraction_bits) = fields.at(name);
}

U64 Format::largest() const { return name == "e4m3" ? 0x7E : nan() - (U64{1} << fraction_bits); }

Real Format::magnitude(U64 bits) const {
  const int exponent = int(bits >> fraction_bits), bias = (1 << (exponent_bits - 1)) - 1;
  const Real fraction = std::ldexp(Real(bits % (U64{1} << fraction_bits)), -int(fraction_bits));
  return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
}

Real Format::value(U64 bits) const {
  const U64 rest = bits % sign();
  const bool infinite = rest == largest() + 1 && name != "e4m3";
  const Real size = rest <= largest() ? magnitude(rest) : infinite ? HUGE_VALL : std::nanl("");
  return (bits & sign()) != 0 ? -size : size;
}

Real Format::read(U64 bits, const std::string& modifiers) const {
  const bool subnormal = (bits % sign()) >> fraction_bits == 0;
  return value(subnormal && has(modifiers, ".ftz") ? bits & sign() : bits);
}

U64 Format::round_magnitude(Real value, int direction) const {
  if (name == "f64")
    return bits_of(std::fabs(double(rounding(direction, [&] { return double(value); }))));
  if (name == "f32")
    return bits_of(std::fabs(float(rounding(direction, [&] { return float(value); }))));
  if (std::isinf(value)) return largest() + 1;
  const Real size = std::fabs(value);
  U64 below = 0;
  for (U64 step = sign() / 2; step != 0; step /= 2) {
    if (below + step <= largest() && magnitude(below + step) <= size) below += step;
  }
  const Real middle = (magnitude(below) + magnitude(below + 1)) / 2;
  if (direction == FE_TONEAREST) return below + (size == middle ? below % 2 : U64{size > middle});
  const bool outward = direction == (value < 0 ? FE_DOWNWARD : FE_UPWARD);
  return below + U64{outward && size > magnitude(below)};
}

U64 Format::write(Real value, const std::string& modifiers, int direction) const {
  const bool finite = has(modifiers, ".satfinite");
  if (has(modifiers, ".sat") && !finite) value = value > 0 ? std::min(value, 1.0L) : 0;
  if (std::isnan(value)) return nan();
  if (has(modifiers, ".relu") && std::signbit(value)) return 0;
  U64 bits = round_magnitude(value, direction);
  if (finite) bits = std::min(bits, largest());
  // Twice the value is rounded as if there were no subnormals.
  if (has(modifiers, ".ftz") && round_magnitude(2 * value, direction) >> fraction_bits < 2)
    bits = 0;
  return bits | (std::signbit(value) ? sign() : 0);
}

void expect_float(const std::string& text, const Format& format,
                  const std::function<U64(U64, U64, U64)>& reference, unsigned warps) {
  if (format.name != "f64") return expect(text, reference, warps);
  check(
      text,
      [&](const Values& s, const Values& results) {
        const U64 wanted = reference(s[0], s[1], s[2]);
        return wanted == format.nan() ? std::isnan(f64(results[0])) : results[0] == wanted;
      },
      warps);
}

}  // namespace simtlm::isa::test

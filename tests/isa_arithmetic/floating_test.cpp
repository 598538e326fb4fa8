// Floating-point arithmetic, against the host's FPU and its long double library.
#include <gtest/gtest.h>

#include "isa_arithmetic/real.hpp"

namespace simtlm::isa::test {
namespace {

const Format kF32 = "f32", kF64 = "f64", kF16 = "f16", kBf16 = "bf16";

template <typename T>
T compute(const std::string& opcode, T a, T b, T c) {
  if (opcode == "add") return a + b;
  if (opcode == "sub") return a - b;
  if (opcode == "mul") return a * b;
  if (opcode == "div") return a / b;
  if (opcode == "rcp") return 1 / a;
  return opcode == "sqrt" ? std::sqrt(a) : std::fma(a, b, c);
}

struct Operation {
  std::string opcode;
  unsigned sources;
  bool saturates = true;
};
const Operation kOperations[] = {{"add", 2},        {"sub", 2},        {"mul", 2},
                                 {"fma", 3},        {"mad", 3},        {"div", 2, false},
                                 {"rcp", 1, false}, {"sqrt", 1, false}};

template <typename T>
void expect_ieee(const Operation& op, const Format& format, const Direction& direction,
                 const std::string& flags) {
  const std::string text = with_operands(cat(op.opcode, direction.name, flags, ".", format.name),
                                         std::vector(op.sources + 1, format.name));
  expect_float(
      text, format,
      [&](U64 a, U64 b, U64 c) {
        const T x = format.read(a, flags), y = format.read(b, flags), z = format.read(c, flags);
        if (has(flags, ".ftz")) {
          const Real wide =
              rounding(direction.host, [&] { return compute<Real>(op.opcode, x, y, z); });
          if (std::fabs(wide) < 0x1p-126) return format.write(wide, flags, direction.host);
        }
        return format.write(rounding(direction.host, [&] { return compute(op.opcode, x, y, z); }),
                            flags);
      },
      flags.empty() ? 100 : 16);
}

TEST(Floats, RoundAsIeeeSays) {
  for (const Operation& op : kOperations) {
    for (const Direction& direction : kDirections) {
      expect_ieee<double>(op, kF64, direction, "");
      for (const std::string flags : {"", ".ftz", ".sat", ".ftz.sat"}) {
        if (op.saturates || !has(flags, ".sat")) expect_ieee<float>(op, kF32, direction, flags);
      }
    }
  }
}

TEST(Floats, RoundToNearestWhenOlderPtxNamesNoRounding) {
  for (const Operation& op : kOperations) {
    if (op.opcode != "fma") expect_ieee<double>(op, kF64, {"", FE_TONEAREST}, "");
    if (op.opcode != "fma" && op.saturates) expect_ieee<float>(op, kF32, {"", FE_TONEAREST}, "");
  }
}

TEST(Floats, DoublesKeepTheSecondNansPayload) {
  constexpr U64 kOne = 0x3FF0000000000000, kInfinity = 0x7FF0000000000000, kQuiet = U64{1} << 51;
  for (const std::string add : {"add.f64 @64, @64, @64", "add.rz.f64 @64, @64, @64"}) {
    EXPECT_EQ(evaluate(add, {kOne, kInfinity + 5})[0], kInfinity + kQuiet + 5);
    EXPECT_EQ(evaluate(add, {kInfinity + 3, kInfinity + kQuiet + 5})[0], kInfinity + kQuiet + 5);
    EXPECT_EQ(evaluate(add, {kInfinity, kInfinity + kF64.sign()})[0], 0xFFF8000000000000);
  }
}

// Checks the scalar form and, of a 16-bit format, the packed one. The reference is exact.
void expect_real(const std::string& opcode, const Format& format, unsigned sources,
                 const std::function<Real(Real, Real, Real)>& reference) {
  const auto one = [&](U64 a, U64 b, U64 c) {
    return format.write(
        reference(format.read(a, opcode), format.read(b, opcode), format.read(c, opcode)), opcode);
  };
  const auto text = [&](const std::string& type) {
    return with_operands(cat(opcode, ".", type), std::vector(sources + 1, type));
  };
  expect_float(text(format.name), format, one, 32);
  if (format.width() != 16) return;
  expect(text(format.name + "x2"),
         [&](U64 a, U64 b, U64 c) { return one(a >> 16, b >> 16, c >> 16) << 16 | one(a, b, c); });
}

Real extreme(const std::string& opcode, Real a, Real b) {
  if (has(opcode, ".NaN") && std::isunordered(a, b)) return NAN;
  if (has(opcode, ".xorsign")) {
    const Real size = extreme(opcode.substr(0, 3), std::fabs(a), std::fabs(b));
    return std::signbit(a) != std::signbit(b) ? -size : size;
  }
  if (a == b) return std::signbit(a) == has(opcode, "min") ? a : b;
  return has(opcode, "min") ? std::fmin(a, b) : std::fmax(a, b);
}

TEST(Floats, MinAndMax) {
  for (const Format& format : {kF16, kBf16, kF32, kF64}) {
    for (const std::string opcode : {"min", "max", "min.ftz", "max.ftz.NaN", "min.NaN",
                                     "max.xorsign.abs", "min.NaN.xorsign.abs"}) {
      if ((format.name == "f64" && has(opcode, ".")) ||
          (format.name == "bf16" && has(opcode, ".ftz")))
        continue;
      expect_real(opcode, format, 2, [&](Real a, Real b, Real) { return extreme(opcode, a, b); });
    }
  }
}

TEST(Floats, Signs) {
  for (const Format& format : {kF16, kBf16, kF32, kF64}) {
    const std::string ftz = format.name == "f16" || format.name == "f32" ? ".ftz" : "";
    for (const std::string& flags : {std::string(), ftz}) {
      expect_real("abs" + flags, format, 1, [](Real a, Real, Real) { return std::fabs(a); });
      expect_real("neg" + flags, format, 1, [](Real a, Real, Real) { return -a; });
    }
    if (format.width() == 16) continue;
    expect(with_operands("copysign." + format.name, std::vector(3, format.name)),
           [&](U64 a, U64 b, U64) { return (a & format.sign()) | b % format.sign(); });
  }
}

TEST(Halves, RoundOnce) {
  for (const Operation& op : {kOperations[0], kOperations[1], kOperations[2], kOperations[3]}) {
    // Where a double is not exact, a long double between its neighbours rounds as the truth does.
    const auto exact = [&](Real a, Real b, Real c) {
      const auto in_double = [&] { return compute<double>(op.opcode, a, b, c); };
      const Real below = rounding(FE_DOWNWARD, in_double), above = rounding(FE_UPWARD, in_double);
      return below == above ? above : (below + above) / 2;
    };
    for (const char* flags : {".rn", ".rn.ftz", ".rn.sat"})
      expect_real(op.opcode + flags, kF16, op.sources, exact);
    expect_real(op.opcode + ".rn", kBf16, op.sources, exact);
    if (op.opcode != "fma") continue;
    expect_real("fma.rn.ftz.relu", kF16, 3, exact);
    expect_real("fma.rn.relu", kBf16, 3, exact);
  }
}

// The result must be within `ulps` of the truth rounded, or within `absolute` of it.
void expect_near(const std::string& opcode, const Format& format, Real (*truth)(Real), U64 ulps,
                 Real absolute = 0) {
  check(
      with_operands(cat(opcode, ".", format.name), {format.name, format.name}),
      [&](const Values& sources, const Values& results) {
        const Real x = format.read(sources[0], opcode), y = truth(x),
                   result = format.value(results[0]);
        if (std::isnan(y))
          return format.name == "f64" ? std::isnan(result) : results[0] == format.nan();
        const U64 wanted = format.write(y, opcode);
        if (y == 0 || std::isinf(y)) return results[0] == wanted;
        return results[0] - wanted + ulps <= 2 * ulps || std::fabs(result - y) <= absolute;
      },
      200);
}

Real inverse(Real x) { return 1 / x; }
Real inverse_root(Real x) { return 1 / std::sqrt(x); }

// The angle that is left after a card has made turns of it, and dropped the whole ones.
Real as_scaled(Real angle) {
  if (std::fabs(angle) < 0x1p-120) return angle;
  const Real turns = rounding(FE_TOWARDZERO, [&] { return float(angle) * 0.15915494F; });
  return std::fmod(turns, 1) * 2 * std::acos(-1.0L);
}

TEST(Approximations, StayInsideTheirBounds) {
  for (const std::string flags : {".approx", ".approx.ftz"}) {
    expect_near("ex2" + flags, kF32, exp2l, 1);
    expect_near("lg2" + flags, kF32, log2l, 1);
    expect_near("rcp" + flags, kF32, inverse, 1);
    expect_near("sqrt" + flags, kF32, sqrtl, 1);
    expect_near("rsqrt" + flags, kF32, inverse_root, 1);
    expect_near(
        "sin" + flags, kF32, [](Real x) { return std::sin(as_scaled(x)); }, 1, 0x1p-28);
    expect_near(
        "cos" + flags, kF32, [](Real x) { return std::cos(as_scaled(x)); }, 1, 0x1p-28);
  }
  expect_near("tanh.approx", kF32, tanhl, 4);
  expect_near("rsqrt.approx", kF64, inverse_root, 1);
  expect_near("ex2.approx", kF16, exp2l, 1);
  expect_near("ex2.approx.ftz", kBf16, exp2l, 1);
  expect_near("tanh.approx", kF16, tanhl, 1);
  expect_near("tanh.approx", kBf16, tanhl, 1);
}

TEST(Approximations, AreExactAtPowersOfTwo) {
  for (int n = -149; n < 128; ++n) {
    const U64 power = bits_of(std::ldexp(1.0F, n));
    EXPECT_EQ(evaluate("ex2.approx.f32 @32, @32", {bits_of(float(n))})[0], power);
    EXPECT_EQ(evaluate("lg2.approx.f32 @32, @32", {power})[0], bits_of(float(n)));
  }
}

TEST(Approximations, OfQuotients) {
  for (const std::string flags : {"", ".ftz"}) {
    expect_real("div.full" + flags, kF32, 2, [](Real a, Real b, Real) { return a / b; });
    expect_real("div.approx" + flags, kF32, 2, [](Real a, Real b, Real) {
      return std::fabs(b) > 0x1p126 ? a * std::copysign(0.0L, b) : a / b;
    });
  }
}

TEST(Approximations, OfDoublesUseTheUpperWord) {
  const auto rcp = [](double x) {
    return evaluate("rcp.approx.ftz.f64 @64, @64", {bits_of(x)})[0];
  };
  const auto rsqrt = [](double x) {
    return evaluate("rsqrt.approx.ftz.f64 @64, @64", {bits_of(x)})[0];
  };
  EXPECT_EQ(rcp(3), 0x3FD5555500000000U);
  EXPECT_EQ(rcp(2 + 0x1p-30), bits_of(0.5));
  EXPECT_EQ(rcp(-0x1p-1023), bits_of(-HUGE_VAL));
  EXPECT_EQ(rcp(0x1p1023), 0U);
  EXPECT_EQ(rsqrt(2), 0x3FE6A09E00000000U);
  EXPECT_EQ(rsqrt(-1), 0x7FFFFFFF00000000U);
}

TEST(Floats, PairsMixedPrecisionAndThreeSources) {
  const auto pair = [](float high, float low) { return bits_of(high) << 32 | bits_of(low); };
  const U64 one = bits_of(1.0F), nan = 0xFFC00001;
  const struct {
    const char* text;
    Values sources;
    U64 result;
  } cases[] = {
      {"add.f32x2 @64, @64, @64", {pair(1, 2), pair(10, 20)}, pair(11, 22)},
      {"add.rp.f32x2 @64, @64, @64", {pair(1, -1), pair(1e-30F, -1e-30F)}, pair(1 + 0x1p-23F, -1)},
      {"sub.rz.f32x2 @64, @64, @64", {pair(1, 2), pair(1e-30F, 20)}, pair(1 - 0x1p-24F, -18)},
      {"mul.ftz.f32x2 @64, @64, @64", {pair(1e-40F, 2), pair(1e10F, 3)}, pair(0, 6)},
      {"fma.rn.f32x2 @64, @64, @64, @64", {pair(2, 3), pair(4, 5), pair(6, 7)}, pair(14, 22)},
      {"add.rp.f32.f16 @32, @16, @32", {0x3C00, 1}, one + 1},
      {"sub.f32.bf16 @32, @16, @32", {0x4040, one}, bits_of(2.0F)},
      {"fma.rn.f32.f16 @32, @16, @16, @32", {0x4000, 0x4200, one}, bits_of(7.0F)},
      {"fma.rn.sat.f32.bf16 @32, @16, @16, @32", {0x4000, 0x4040, one}, one},
      {"min.f32 @32, @32, @32, @32", {nan, nan, one}, one},
      {"min.f32 @32, @32, @32, @32", {0, one, kSign32}, kSign32},
      {"max.NaN.f32 @32, @32, @32, @32", {nan, 0, one}, kNan32},
      {"max.abs.f32 @32, @32, @32, @32", {0, one, bits_of(-2.0F)}, bits_of(2.0F)},
      {"min.ftz.abs.f32 @32, @32, @32, @32", {bits_of(-2.0F), one, 1}, 0},
  };
  for (const auto& [text, sources, result] : cases) {
    EXPECT_EQ(evaluate(text, sources)[0], result) << text;
  }
}

}  // namespace
}  // namespace simtlm::isa::test

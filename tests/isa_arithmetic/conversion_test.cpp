// cvt, for every pair of types, against long doubles.
#include <gtest/gtest.h>

#include <algorithm>

#include "isa_arithmetic/real.hpp"

namespace simtlm::isa::test {
namespace {

const Integer kIntegers[] = {"u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64"};
const Format kFloats[] = {"f16", "bf16", "f32", "f64"};
const Format kF32 = "f32", kF16 = "f16", kBf16 = "bf16";

std::string cvt(const std::string& modifiers, const std::string& to, const std::string& from) {
  return with_operands(cat("cvt", modifiers, ".", to, ".", from), {to, from});
}

// .ftz touches only f32 operands.
std::string flags_for(const Format& format, const std::string& flags) {
  return format.name == "f32" ? flags : has(flags, ".sat") ? ".sat" : "";
}

std::vector<std::string> allowed_flags(const std::string& to, const std::string& from) {
  std::vector<std::string> flags = {""};
  if (to == "bf16" || from == "bf16") return flags;
  flags.emplace_back(".sat");
  if (to == "f32" || from == "f32") flags.emplace_back(".ftz");
  return flags;
}

Real integral(const Direction& direction, Real value) {
  return rounding(direction.host, [&] { return std::nearbyint(value); });
}

TEST(Conversions, BetweenIntegersInRegistersOfAnyWidth) {
  for (const Integer& to : kIntegers) {
    for (const Integer& from : kIntegers) {
      for (const std::string& result :
           {reg(to.name), reg("b64"), reg(to.width < 32 ? "b32" : "b64")}) {
        for (const std::string& source : {reg(from.name), reg("b64")}) {
          const std::string rest = cat(".", to.name, ".", from.name, " ", result, ", ", source);
          expect(
              "cvt" + rest, [&](U64 a, U64, U64) { return U64(to.value(from.value(a))); }, 2);
          expect(
              "cvt.sat" + rest, [&](U64 a, U64, U64) { return U64(to.clamp(from.value(a))); }, 2);
        }
      }
    }
  }
}

TEST(Conversions, FromIntegersToFloats) {
  for (const Format& to : kFloats) {
    for (const Integer& from : kIntegers) {
      for (const Direction& direction : kDirections) {
        for (const std::string& flags : allowed_flags(to.name, from.name)) {
          expect(
              cvt(direction.name + flags, to.name, from.name),
              [&](U64 a, U64, U64) { return to.write(Real(from.value(a)), flags, direction.host); },
              4);
        }
      }
    }
  }
}

TEST(Conversions, FromFloatsToIntegersSaturate) {
  for (const Integer& to : kIntegers) {
    for (const Format& from : kFloats) {
      for (const Direction& direction : kDirections) {
        for (const std::string& flags : allowed_flags(to.name, from.name)) {
          expect(
              cvt(cat(direction.name, "i", flags), to.name, from.name),
              [&](U64 a, U64, U64) {
                const Real value = integral(direction, from.read(a, flags));
                if (std::isnan(value))
                  return U64{from.name == "f64" || to.width == 64} << (to.width - 1);
                return U64(to.clamp(Wide(std::clamp(value, -1e30L, 1e30L))));
              },
              12);
        }
      }
    }
  }
}

void expect_between_floats(const Format& to, const Format& from, const Direction& direction,
                           const std::string& flags) {
  const bool same = to.name == from.name, widens = to.width() > from.width();
  const std::string modifiers = (widens ? "" : direction.name + (same ? "i" : "")) + flags;
  const bool keeps_payload =
      to.name == "f64" || from.name == "f64" || (to.name == "f32" && from.name == "bf16");
  check(
      cvt(modifiers, to.name, from.name),
      [&](const Values& sources, const Values& results) {
        const Real value = from.read(sources[0], to.name == "f16" ? "" : flags_for(from, flags));
        const U64 wanted = to.write(same ? integral(direction, value) : value, flags_for(to, flags),
                                    direction.host);
        return keeps_payload && wanted == to.nan() ? std::isnan(to.value(results[0]))
                                                   : results[0] == wanted;
      },
      32);
}

TEST(Conversions, BetweenFloats) {
  for (const Format& to : kFloats) {
    for (const Format& from : kFloats) {
      for (const Direction& direction : kDirections) {
        for (const std::string& flags : allowed_flags(to.name, from.name))
          expect_between_floats(to, from, direction, flags);
      }
    }
  }
  expect("cvt.ftz.sat.f32.f32 @32, @32",
         [](U64 a, U64, U64) { return kF32.write(kF32.value(a), ".ftz.sat"); });
  EXPECT_EQ(evaluate("cvt.rp.ftz.f16.f32 @16, @32", {1})[0], 1U);  // ptxas emits no flush
  EXPECT_EQ(evaluate("cvt.f64.f32 @64, @32", {0xFF800001})[0], 0xFFF8000020000000);
  EXPECT_EQ(evaluate("cvt.rn.f32.f64 @32, @64", {0xFFF0000100000000})[0], 0xFFC00008);
  EXPECT_EQ(evaluate("cvt.rz.f32.f64 @32, @64", {0xFFF0000100000000})[0], 0xFFC00008);
}

TEST(Conversions, ToPackedHalvesAndTf32) {
  for (const Direction& direction : {kDirections[0], kDirections[1]}) {
    for (const std::string flags : {"", ".relu", ".satfinite", ".relu.satfinite"}) {
      const std::string modifiers = direction.name + flags;
      const auto narrow = [&](const Format& to, U64 a) {
        return to.write(kF32.value(a), flags, direction.host);
      };
      for (const Format& to : {kFloats[0], kFloats[1]}) {
        expect(cvt(modifiers, to.name, "f32"), [&](U64 a, U64, U64) { return narrow(to, a); });
        expect(cvt(modifiers, to.name + "x2", "f32") + ", @32",
               [&](U64 a, U64 b, U64) { return narrow(to, a) << 16 | narrow(to, b); });
      }
      expect(cvt(modifiers, "tf32", "f32"),
             [&](U64 a, U64, U64) { return narrow("tf32", a) << 13; });
    }
  }
  for (const std::string flags : {".rna", ".rna.satfinite"}) {
    check(cvt(flags, "tf32", "f32"), [&](const Values& sources, const Values& results) {
      const Real past_ties = kF32.value(sources[0]) * (1 + 0x1p-60L);
      return std::isnan(past_ties) || results[0] == Format("tf32").write(past_ties, flags) << 13;
    });
  }
  EXPECT_EQ(evaluate("cvt.rna.satfinite.tf32.f32 @32, @32", {kNan32})[0], 0x7FFFC000U);
}

TEST(Conversions, ToAndFromFp8) {
  for (const Format fp8 : {"e4m3", "e5m2"}) {
    for (const std::string relu : {"", ".relu"}) {
      const std::string flags = ".rn.satfinite" + relu, packed = fp8.name + "x2";
      const auto pair = [&](Real high, Real low) {
        return fp8.write(high, flags) << 8 | fp8.write(low, flags);
      };
      expect(cvt(flags, packed, "f32") + ", @32",
             [&](U64 a, U64 b, U64) { return pair(kF32.value(a), kF32.value(b)); });
      expect(cvt(flags, packed, "f16x2"),
             [&](U64 a, U64, U64) { return pair(kF16.value(a >> 16), kF16.value(a)); });
      expect(cvt(flags, packed, "bf16x2"),
             [&](U64 a, U64, U64) { return pair(kBf16.value(a >> 16), kBf16.value(a)); });
      expect(cvt(".rn" + relu, "f16x2", packed), [&](U64 a, U64, U64) {
        return kF16.write(fp8.value(a >> 8), relu) << 16 | kF16.write(fp8.value(a), relu);
      });
    }
  }
  EXPECT_EQ(evaluate("cvt.rn.f16x2.e4m3x2 @32, @16", {0x7E01})[0], 0x5F001800U);  // 448 and 2^-9
}

TEST(Conversions, PackSaturatedIntegers) {
  for (const Integer to : {"u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"}) {
    const auto field = [&](U64 a) {
      return U64(to.clamp(Integer("s32").value(a))) % (1U << to.width);
    };
    expect(
        cat("cvt.pack.sat.", to.name, to.width == 16 ? ".s32 " : ".s32.b32 @32, ", "@32, @32, @32"),
        [&](U64 a, U64 b, U64 c) { return c << (2 * to.width) | field(a) << to.width | field(b); });
  }
}

TEST(Conversions, OfEveryHalfAreExactAndComeBack) {
  const Format bf16 = "bf16";
  for (U32 bits = 0; bits < 0x10000; ++bits) {
    const Real half = kF16.value(bits), brain = bf16.value(bits);
    ASSERT_TRUE(std::isnan(half) || f16_to_float(bits) == half) << bits;
    ASSERT_TRUE(std::isnan(brain) || bf16_to_float(bits) == brain) << bits;
    ASSERT_EQ(float_to_f16(f16_to_float(bits)), std::isnan(half) ? 0x7FFF : bits);
    ASSERT_EQ(float_to_bf16(bf16_to_float(bits)), std::isnan(brain) ? 0x7FFF : bits);
  }
  EXPECT_EQ(tf32_to_float(bits_of(1 + 0x1p-10F + 0x1p-11F)), 1 + 0x1p-10F);
}

}  // namespace
}  // namespace simtlm::isa::test

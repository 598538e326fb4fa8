// Integer, carry, logic and bit instructions, against 128-bit arithmetic and bit-by-bit loops.
#include <gtest/gtest.h>

#include <algorithm>

#include "isa_arithmetic/harness.hpp"

namespace simtlm::isa::test {
namespace {

const Integer kTypes[] = {"u16", "s16", "u32", "s32", "u64", "s64"};
const Integer kS32 = "s32";

// Modulo 2^128, since the product of two u64 overflows a Wide.
Wide times(Wide a, Wide b) {
  Wide product = 0;
  __builtin_mul_overflow(a, b, &product);
  return product;
}

bool bit_at(U64 bits, U64 index) { return index < 64 && (bits >> index) % 2 != 0; }

U64 from_bits(unsigned width, const std::function<bool(U64)>& bit) {
  U64 bits = 0;
  for (unsigned i = 0; i < width; ++i) bits |= U64{bit(i)} << i;
  return bits;
}

// The result and each source are of the instruction's type.
void expect_values(const std::string& opcode, const Integer& type, unsigned sources,
                   const std::function<Wide(Wide, Wide, Wide)>& reference) {
  expect(with_operands(cat(opcode, ".", type.name), std::vector(sources + 1, type.name)),
         [&](U64 a, U64 b, U64 c) {
           return U64(reference(type.value(a), type.value(b), type.value(c)));
         });
}

TEST(Integers, WrapAround) {
  for (const Integer& t : kTypes) {
    expect_values("add", t, 2, [](Wide a, Wide b, Wide) { return a + b; });
    expect_values("sub", t, 2, [](Wide a, Wide b, Wide) { return a - b; });
    expect_values("min", t, 2, [](Wide a, Wide b, Wide) { return std::min(a, b); });
    expect_values("max", t, 2, [](Wide a, Wide b, Wide) { return std::max(a, b); });
    expect_values("sad", t, 3, [](Wide a, Wide b, Wide c) { return c + (a < b ? b - a : a - b); });
    expect_values("div", t, 2, [](Wide a, Wide b, Wide) { return b == 0 ? -1 : a / b; });
    expect_values("rem", t, 2, [](Wide a, Wide b, Wide) { return b == 0 ? -1 : a % b; });
    if (t.name[0] == 'u') continue;
    expect_values("neg", t, 1, [](Wide a, Wide, Wide) { return -a; });
    expect_values("abs", t, 1, [](Wide a, Wide, Wide) { return a < 0 ? -a : a; });
  }
}

TEST(Integers, Multiply) {
  for (const Integer& t : kTypes) {
    const auto low = [](Wide a, Wide b, Wide c) { return Wide{U64(times(a, b))} + c; };
    const auto high = [&](Wide a, Wide b, Wide c) { return (times(a, b) >> t.width) + c; };
    expect_values("mul.lo", t, 2, low);
    expect_values("mad.lo", t, 3, low);
    expect_values("mul.hi", t, 2, high);
    expect_values("mad.hi", t, 3, high);
    if (t.width == 64) continue;
    const std::string wide = "b" + std::to_string(2 * t.width);
    const auto whole = [&](U64 a, U64 b, U64 c) { return U64(t.value(a) * t.value(b) + c); };
    expect(with_operands("mul.wide." + t.name, {wide, t.name, t.name}), whole);
    expect(with_operands("mad.wide." + t.name, {wide, t.name, t.name, wide}), whole);
  }
}

TEST(Integers, Multiply24Bits) {
  for (const auto& types : {std::pair<Integer, Integer>{"u32", "u24"}, {"s32", "s24"}}) {
    const auto product = [&](Wide a, Wide b) {
      return types.second.value(a) * types.second.value(b);
    };
    const auto low = [&](Wide a, Wide b, Wide c) { return product(a, b) + c; };
    const auto high = [&](Wide a, Wide b, Wide c) { return (product(a, b) >> 16) + c; };
    expect_values("mul24.lo", types.first, 2, low);
    expect_values("mad24.lo", types.first, 3, low);
    expect_values("mul24.hi", types.first, 2, high);
    expect_values("mad24.hi", types.first, 3, high);
  }
}

TEST(Integers, Saturate) {
  const Integer s24 = "s24";
  expect_values("add.sat", kS32, 2, [](Wide a, Wide b, Wide) { return kS32.clamp(a + b); });
  expect_values("sub.sat", kS32, 2, [](Wide a, Wide b, Wide) { return kS32.clamp(a - b); });
  expect_values("mad.hi.sat", kS32, 3,
                [](Wide a, Wide b, Wide c) { return kS32.clamp(((a * b) >> 32) + c); });
  expect_values("mad24.hi.sat", kS32, 3, [&](Wide a, Wide b, Wide c) {
    return kS32.clamp(((s24.value(a) * s24.value(b)) >> 16) + c);
  });
}

TEST(Integers, DotProducts) {
  for (const std::string signs : {"uu", "us", "su", "ss"}) {
    const std::string x = signs.substr(0, 1), y = signs.substr(1);
    const auto dot = [&](const std::string& opcode, const Integer& part, unsigned first_byte) {
      const Integer byte = (y + "8").c_str();
      expect(cat(opcode, ".", x, "32.", y, "32 @32, @32, @32, @32"), [&](U64 a, U64 b, U64 c) {
        for (unsigned i = 0; i < 32 / part.width; ++i)
          c += U64(part.value(a >> (i * part.width)) * byte.value(b >> (8 * (first_byte + i))));
        return c;
      });
    };
    dot("dp4a", (x + "8").c_str(), 0);
    dot("dp2a.lo", (x + "16").c_str(), 0);
    dot("dp2a.hi", (x + "16").c_str(), 2);
  }
}

// Checks the three links of a chain: the first, one in the middle and the last.
void expect_chain(const std::string& opcode, const std::string& half, const Integer& type,
                  unsigned sources, U64 first_carry,
                  const std::function<Wide(const Values&, U64 carry)>& sum) {
  const auto link = [&](const char* reads, const char* writes) {
    expect_all(with_operands(cat(opcode, reads, half, writes, ".", type.name),
                             std::vector(sources + 1, type.name)),
               [&](const Values& s) {
                 const Wide total = sum(s, *reads != 0 ? s[sources] : first_carry);
                 return Values{U64(total), U64(total >> type.width)};
               });
  };
  link("", ".cc");
  link("c", ".cc");
  link("c", "");
}

TEST(Integers, CarryChains) {
  for (const Integer t : {"u32", "s32", "u64", "s64"}) {
    const Wide span = Wide{1} << t.width;
    const auto product = [&](const Values& s) { return times(t.value(s[0]), t.value(s[1])); };
    expect_chain("add", "", t, 2, 0, [](const Values& s, U64 c) { return Wide{s[0]} + s[1] + c; });
    // The flag is set when nothing was borrowed.
    expect_chain("sub", "", t, 2, 1,
                 [&](const Values& s, U64 c) { return span + s[0] - s[1] - (1 - c); });
    expect_chain("mad", ".lo", t, 3, 0,
                 [&](const Values& s, U64 c) { return (product(s) & (span - 1)) + s[2] + c; });
    expect_chain("mad", ".hi", t, 3, 0, [&](const Values& s, U64 c) {
      return ((product(s) >> t.width) & (span - 1)) + s[2] + c;
    });
  }
}

TEST(Logic, OnBitsAndPredicates) {
  for (const std::string t : {"pred", "b16", "b32", "b64"}) {
    expect(with_operands("and." + t, {t, t, t}), [](U64 a, U64 b, U64) { return a & b; });
    expect(with_operands("or." + t, {t, t, t}), [](U64 a, U64 b, U64) { return a | b; });
    expect(with_operands("xor." + t, {t, t, t}), [](U64 a, U64 b, U64) { return a ^ b; });
    expect(with_operands("not." + t, {t, t}), [](U64 a, U64, U64) { return ~a; });
    expect(with_operands("mov." + t, {t, t}), [](U64 a, U64, U64) { return a; });
    if (t != "pred")
      expect(with_operands("cnot." + t, {t, t}), [](U64 a, U64, U64) { return a == 0; });
  }
  expect("and.pred @p, @p, !@p", [](U64 a, U64 b, U64) { return a & ~b; });
  expect("mov.pred @p, !@p", [](U64 a, U64, U64) { return ~a; });
}

TEST(Logic, ThreeInputTables) {
  expect("lop3.b32 @32, @32, @32, @32, 0x96", [](U64 a, U64 b, U64 c) { return a ^ b ^ c; });
  expect("lop3.b32 @32, @32, @32, @32, 0x1A",
         [](U64 a, U64 b, U64 c) { return ((a & b) | c) ^ a; });
  expect_all("lop3.or.b32 @32|@p, @32, @32, @32, 0x40, !@p", [](const Values& s) {
    const U64 result = s[0] & s[1] & ~s[2];
    return Values{result, result != 0 || s[4] == 0};
  });
}

TEST(Logic, Shifts) {
  for (const Integer& t : kTypes) {
    const std::string bits = "b" + t.name.substr(1);
    expect(with_operands("shl." + bits, {bits, bits, "u32"}),
           [](U64 a, U64 n, U64) { return n < 64 ? a << n : 0; });
    expect(with_operands("shr." + t.name, {bits, bits, "u32"}),
           [&](U64 a, U64 n, U64) { return U64(t.value(a) >> std::min<U64>(n, 100)); });
  }
  for (const std::string mode : {"wrap", "clamp"}) {
    const auto count = [&](U64 n) { return mode == "wrap" ? n % 32 : std::min<U64>(n, 32); };
    expect(cat("shf.l.", mode, ".b32 @32, @32, @32, @32"),
           [&](U64 a, U64 b, U64 n) { return (b << 32 | a) << count(n) >> 32; });
    expect(cat("shf.r.", mode, ".b32 @32, @32, @32, @32"),
           [&](U64 a, U64 b, U64 n) { return (b << 32 | a) >> count(n); });
  }
}

TEST(Logic, Permutations) {
  expect("prmt.b32 @32, @32, @32, @32", [](U64 a, U64 b, U64 c) {
    return from_bits(32, [&](U64 i) {
      const U64 selector = (c >> (i / 8 * 4)) % 16;
      return bit_at(b << 32 | a, selector % 8 * 8 + (selector >= 8 ? 7 : i % 8));
    });
  });
  // The source of byte i, for the choice c.
  const std::pair<std::string, U64 (*)(U64, U64)> modes[] = {
      {"f4e", [](U64 i, U64 c) { return c + i; }},
      {"b4e", [](U64 i, U64 c) { return (c - i) % 8; }},
      {"rc8", [](U64, U64 c) { return c; }},
      {"ecl", [](U64 i, U64 c) { return std::max(i, c); }},
      {"ecr", [](U64 i, U64 c) { return std::min(i, c); }},
      {"rc16", [](U64 i, U64 c) { return c % 2 * 2 + i % 2; }},
  };
  for (const auto& mode : modes) {
    expect(cat("prmt.b32.", mode.first, " @32, @32, @32, @32"), [&](U64 a, U64 b, U64 c) {
      return from_bits(
          32, [&](U64 i) { return bit_at(b << 32 | a, mode.second(i / 8, c % 4) * 8 + i % 8); });
    });
  }
}

// The number of bits up to the highest that differs from the sign.
U64 significant_bits(Wide value) {
  U64 count = 0;
  for (; value != 0 && value != -1; value >>= 1) ++count;
  return count;
}

TEST(Bits, CountAndFind) {
  for (const Integer t : {"u32", "s32", "u64", "s64"}) {
    const std::string b = "b" + t.name.substr(1);
    expect(with_operands("popc." + b, {"u32", b}),
           [](U64 a, U64, U64) { return __builtin_popcountll(a); });
    expect(with_operands("clz." + b, {"u32", b}),
           [&](U64 a, U64, U64) { return t.width - significant_bits(a); });
    expect(with_operands("brev." + b, {b, b}), [&](U64 a, U64, U64) {
      return from_bits(t.width, [&](U64 i) { return bit_at(a, t.width - 1 - i); });
    });
    expect(with_operands("bfind." + t.name, {"u32", b}),
           [&](U64 a, U64, U64) { return significant_bits(t.value(a)) - 1; });
    expect(with_operands("bfind.shiftamt." + t.name, {"u32", b}), [&](U64 a, U64, U64) {
      const U64 count = significant_bits(t.value(a));
      return count == 0 ? ~U64{0} : t.width - count;
    });
  }
}

TEST(Bits, FindTheNthSetBit) {
  const auto find = [](U64 base, U32 offset) {
    return evaluate("fns.b32 @32, @32, @32, @32", {0xAAAAAAAA, base, offset})[0];
  };
  EXPECT_EQ(find(3, 1), 3U);
  EXPECT_EQ(find(2, 1), 3U);
  EXPECT_EQ(find(2, -1), 1U);
  EXPECT_EQ(find(0, 16), 31U);
  EXPECT_EQ(find(31, -3), 27U);
  EXPECT_EQ(find(5, 0), 5U);
  EXPECT_EQ(find(4, 0), 0xFFFFFFFFU);
  EXPECT_EQ(find(0, 17), 0xFFFFFFFFU);
  EXPECT_EQ(find(31, 0x80000000), 0xFFFFFFFFU);
}

TEST(Bits, ExtractAndInsert) {
  for (const Integer t : {"u32", "s32", "u64", "s64"}) {
    const std::string b = "b" + t.name.substr(1);
    const U64 counts = t.width == 32 ? 256 : U64{1} << 32;  // as in ptxas's code
    expect(
        with_operands("bfe." + t.name, {b, b, "u32", "u32"}),
        [&](U64 a, U64 start, U64 size) {
          const U64 position = start % counts, length = size % counts;
          const bool sign = t.name[0] == 's' && length != 0 &&
                            bit_at(a, std::min<U64>(position + length, t.width) - 1);
          return from_bits(t.width, [&](U64 i) {
            return i < length && position + i < t.width ? bit_at(a, position + i) : sign;
          });
        },
        64);
    expect_all(with_operands("bfi." + b, {b, b, b, "u32", "u32"}), [&](const Values& s) {
      const U64 position = s[2] % counts, length = s[3] % counts;
      return Values{from_bits(t.width, [&](U64 i) {
        return i >= position && i < position + length ? bit_at(s[0], i - position)
                                                      : bit_at(s[1], i);
      })};
    });
  }
}

TEST(Bits, ExtendAndMask) {
  for (const std::string mode : {"wrap", "clamp"}) {
    const auto limit = [&](U64 n) { return mode == "wrap" ? n % 32 : n; };
    for (const std::string type : {"u32", "s32"}) {
      expect(cat("szext.", mode, ".", type, " @32, @32, @32"), [&](U64 a, U64 n, U64) {
        return from_bits(32, [&](U64 i) {
          return i < limit(n) ? bit_at(a, i) : type == "s32" && bit_at(a, limit(n) - 1);
        });
      });
    }
    expect(cat("bmsk.", mode, ".b32 @32, @32, @32"), [&](U64 start, U64 length, U64) {
      return from_bits(
          32, [&](U64 i) { return i >= limit(start) && i < limit(start) + limit(length); });
    });
  }
}

// "{@16, @16}" for (16, 2).
std::string vector_of(unsigned width, unsigned count) {
  std::string text;
  for (unsigned i = 0; i < count; ++i) text += (i == 0 ? "{@" : ", @") + std::to_string(width);
  return text + "}";
}

TEST(Moves, PackAndUnpack) {
  for (const auto& shape : {std::pair(8U, 2U), {8, 4}, {16, 2}, {16, 4}, {32, 2}, {32, 1}}) {
    const unsigned width = shape.first, count = shape.second;
    const std::string whole = std::to_string(width * count), parts = vector_of(width, count);
    expect_all(cat("mov.b", whole, " @", whole, ", ", parts), [&](const Values& s) {
      return Values{
          from_bits(width * count, [&](U64 i) { return bit_at(s[i / width], i % width); })};
    });
    expect_all(cat("mov.b", whole, " ", parts, ", @", whole), [&](const Values& s) {
      Values results{};
      for (unsigned i = 0; i < count; ++i) results[i] = s[0] >> (i * width);
      return results;
    });
  }
  const auto same = [](const Values& sources) { return sources; };
  expect_all("mov.v2.f32 {@32, @32}, {@32, @32}", same);
  expect_all("mov.v2.u64 {@64, @64}, {@64, @64}", same);
  expect_all("mov.v4.u16 {@16, @16, @16, @16}, {@16, @16, @16, @16}", same);
}

TEST(Moves, Select) {
  for (const std::string t : {"b16", "f32", "s64"}) {
    const std::string three = with_operands(t, {t, t, t}), operands = three.substr(t.size());
    expect(cat("selp.", three, ", @p"), [](U64 a, U64 b, U64 p) { return p != 0 ? a : b; });
    expect(cat("selp.", three, ", !@p"), [](U64 a, U64 b, U64 p) { return p != 0 ? b : a; });
    expect(cat("slct.", t, ".s32", operands, ", @32"),
           [](U64 a, U64 b, U64 c) { return kS32.value(c) >= 0 ? a : b; });
    expect(cat("slct.", t, ".f32", operands, ", @32"),
           [](U64 a, U64 b, U64 c) { return f32(c) >= 0 ? a : b; });
    expect(cat("slct.ftz.", t, ".f32", operands, ", @32"),
           [](U64 a, U64 b, U64 c) { return f32(c) > -0x1p-126F ? a : b; });
  }
}

TEST(Integers, PackedHalvesAndRelu) {
  const auto pick = [](const std::string& operation, Wide a, Wide b) {
    if (operation == "add") return a + b;
    const Wide chosen = operation[1] == 'i' ? std::min(a, b) : std::max(a, b);
    return operation.size() > 3 && chosen < 0 ? 0 : chosen;
  };
  for (const std::string operation : {"add", "min", "max", "min.relu", "max.relu"}) {
    const bool relu = operation.size() > 3;
    for (const Integer type : {"s16", relu ? "s32" : "u16"}) {
      const auto low = [&](U64 a, U64 b) {
        return U64(pick(operation, type.value(a), type.value(b)));
      };
      const bool packed = type.width == 16;
      expect(cat(operation, ".", type.name, packed ? "x2" : "", " @32, @32, @32"),
             [&](U64 a, U64 b, U64) {
               return packed ? low(a >> 16, b >> 16) << 16 | (low(a, b) & 0xFFFF) : low(a, b);
             });
    }
  }
}

}  // namespace
}  // namespace simtlm::isa::test

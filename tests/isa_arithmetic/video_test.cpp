// Video instructions, against the manual's pseudocode in 128-bit arithmetic. Where a card departs
// from that, the replay of its record is the test.
#include <gtest/gtest.h>

#include <algorithm>

#include "isa_arithmetic/harness.hpp"

namespace simtlm::isa::test {
namespace {

struct Operation {
  std::string name;
  Wide (*apply)(Wide, Wide);
};
const Operation kOperations[] = {
    {"vadd", [](Wide a, Wide b) { return a + b; }},
    {"vsub", [](Wide a, Wide b) { return a - b; }},
    {"vabsdiff", [](Wide a, Wide b) { return std::max(a - b, b - a); }},
    {"vmin", [](Wide a, Wide b) { return std::min(a, b); }},
    {"vmax", [](Wide a, Wide b) { return std::max(a, b); }},
};
const Operation kAverage = {"vavrg", [](Wide a, Wide b) { return (a + b) / 2 + (a + b) % 2; }};
const Operation kComparisons[] = {
    {"eq", [](Wide a, Wide b) { return Wide{a == b}; }},
    {"ne", [](Wide a, Wide b) { return Wide{a != b}; }},
    {"lt", [](Wide a, Wide b) { return Wide{a < b}; }},
    {"le", [](Wide a, Wide b) { return Wide{a <= b}; }},
    {"gt", [](Wide a, Wide b) { return Wide{a > b}; }},
    {"ge", [](Wide a, Wide b) { return Wide{a >= b}; }},
};

// Whether d, a and b are signed.
const std::string kSigns[] = {"uuu", "sss", "usu", "sus"};

Integer type(char sign, unsigned width) { return (sign + std::to_string(width)).c_str(); }

std::string types(const std::string& signs) {
  std::string text;
  for (const char sign : signs) text += "." + type(sign, 32).name;
  return text;
}

TEST(Video, Scalar) {
  for (const Operation& op : kOperations) {
    for (const std::string& s : kSigns) {
      const std::string name = op.name + types(s);
      const Integer d = type(s[0], 32);
      const auto words = [&](U64 a, U64 b) {
        return op.apply(type(s[1], 32).value(a), type(s[2], 32).value(b));
      };
      const auto parts = [&](U64 a, U64 b) {
        return op.apply(type(s[1], 8).value(a >> 24), type(s[2], 16).value(b));
      };
      expect(
          name + " @32, @32, @32", [&](U64 a, U64 b, U64) { return U64(words(a, b)); }, 4);
      expect(
          name + ".sat.add @32, @32.b3, @32.h0, @32",
          [&](U64 a, U64 b, U64 c) { return U64(d.clamp(parts(a, b)) + c); }, 4);
      expect(
          name + " @32.b1, @32.b3, @32.h0, @32",
          [&](U64 a, U64 b, U64 c) { return (c & 0xFFFF00FF) | U64(parts(a, b)) % 256 << 8; }, 4);
      if (s[0] == 'u') continue;  // a card departs from the manual in these
      expect(
          name + ".min @32, @32.b3, @32.h0, @32",
          [&](U64 a, U64 b, U64 c) { return U64(std::min(parts(a, b), d.value(c))); }, 4);
      expect(
          name + ".sat.max @32, @32, @32, @32",
          [&](U64 a, U64 b, U64 c) { return U64(std::max(d.clamp(words(a, b)), d.value(c))); }, 4);
    }
  }
  for (const Operation& op : kComparisons) {
    expect(cat("vset.s32.u32.", op.name, ".add @32, @32.h1, @32.b0, @32"),
           [&](U64 a, U64 b, U64 c) {
             return U64(op.apply(Integer("s16").value(a >> 16), b % 256) + c);
           });
  }
}

TEST(Video, ShiftsAndMultiplyAdds) {
  const std::pair<std::string, Values> cases[] = {
      // the result, and then the sources
      {"vshl.u32.u32.u32.wrap @32, @32, @32", {6, 3, 33}},
      {"vshl.u32.u32.u32.clamp @32, @32, @32", {0, 3, 33}},
      {"vshl.u32.u32.u32.sat.clamp @32, @32, @32", {0xFFFFFFFF, 3, 31}},
      {"vshl.s32.s32.u32.sat.clamp @32, @32.b0, @32.b1", {0x80000000, 0xFE, 0x1F00}},
      {"vshr.s32.s32.u32.clamp @32, @32, @32", {0xFFFFFFFF, 0x80000000, 99}},
      {"vshr.u32.u32.u32.wrap.add @32, @32.h1, @32, @32", {0x2001, 0x80000000, 34, 1}},
      {"vmad.u32.u32.u32 @32, @32.b1, @32.h1, @32", {47, 0x0600, 0x70000, 5}},
      {"vmad.u32.u32.u32.po.shr7 @32, @32, @32, @32", {2, 15, 17, 0}},
      {"vmad.u32.u32.u32.sat @32, @32, @32, @32", {0xFFFFFFFF, 0x10000, 0x10000, 0}},
      {"vmad.s32.s32.s32.sat.shr15 @32, @32, @32, @32", {0xFFFC0000, 0xFFFF0000, 0x20000, 0}},
      {"vmad.s32.u32.u32 @32, -@32, @32, @32", {U32(-37), 6, 7, 5}},
      {"vmad.s32.u32.u32 @32, -@32, -@32, -@32", {37, 6, 7, 5}},
      {"vmad.s32.u32.u32.sat @32, -@32, @32, @32", {0x80000000, 0x10000, 0x10000, 0}},
  };
  for (const auto& [text, v] : cases)
    EXPECT_EQ(evaluate(text, {v[1], v[2], v[3]})[0], v[0]) << text;
}

// Selectors' digits, as written.
struct Selection {
  std::string d, a, b;
};

void expect_simd(const std::string& spelling, const Operation& op, const std::string& signs,
                 const Selection& selection, bool written) {
  const unsigned count = selection.a.size(), width = 32 / count;
  const auto operand = [&](const std::string& digits) {
    return written ? cat(" @32.", count == 2 ? "h" : "b", digits, ",") : " @32,";
  };
  const bool saturates = spelling.find(".sat") != std::string::npos,
             adds = spelling.find(".add") != std::string::npos;
  expect(
      cat(spelling, operand(selection.d), operand(selection.a), operand(selection.b), " @32"),
      [&](U64 a, U64 b, U64 c) {
        const auto element = [&](char sign, char digit) {
          return type(sign, width).value((b << 32 | a) >> (width * (digit - '0')));
        };
        for (const char digit : selection.d) {
          const unsigned i = digit - '0';
          Wide result = op.apply(element(signs[1], selection.a[count - 1 - i]),
                                 element(signs[2], selection.b[count - 1 - i]));
          if (saturates) result = type(signs[0], width).clamp(result);
          const Integer field = type('u', width);
          c += adds ? U64(result)
                    : U64(field.value(result) - field.value(c >> (width * i))) << (width * i);
        }
        return c;
      },
      2);
}

TEST(Video, Simd) {
  const std::pair<Selection, bool> selections[] = {{{"10", "10", "32"}, false},
                                                   {{"1", "30", "12"}, true},
                                                   {{"3210", "3210", "7654"}, false},
                                                   {{"320", "7051", "2266"}, true}};
  std::vector<Operation> operations(std::begin(kOperations), std::end(kOperations));
  operations.push_back(kAverage);
  for (const auto& [selection, written] : selections) {
    const std::string count = std::to_string(selection.a.size());
    for (const std::string& signs : kSigns) {
      for (const char* ending : {"", ".add", ".sat"}) {
        for (const Operation& op : operations)
          expect_simd(cat(op.name, count, types(signs), ending), op, signs, selection, written);
      }
      for (const char* ending : {"", ".add"}) {
        for (const Operation& op : kComparisons)
          expect_simd(cat("vset", count, types(signs.substr(1)), ".", op.name, ending), op, signs,
                      selection, written);
      }
    }
  }
}

}  // namespace
}  // namespace simtlm::isa::test

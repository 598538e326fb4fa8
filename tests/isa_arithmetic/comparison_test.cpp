// set, setp and testp, against comparisons of long doubles.
#include <gtest/gtest.h>

#include "isa_arithmetic/real.hpp"

namespace simtlm::isa::test {
namespace {

bool holds(const std::string& comparison, Real a, Real b) {
  if (std::isunordered(a, b)) return comparison == "nan" || comparison.back() == 'u';
  const std::string base = comparison.substr(0, 2);
  if (base == "eq") return a == b;
  if (base == "ne") return a != b;
  if (base == "lt" || base == "lo") return a < b;
  if (base == "le" || base == "ls") return a <= b;
  if (base == "gt" || base == "hi") return a > b;
  if (base == "ge" || base == "hs") return a >= b;
  return comparison == "num";
}

// A source type, perhaps with ".ftz" before it.
struct Source {
  std::string ftz;
  std::string type;

  bool is_float() const { return has(type, "f"); }
  std::string operands() const { return cat(reg(type), ", ", reg(type)); }
  Real read(U64 bits) const {
    if (!is_float()) return Real(Integer(type.c_str()).value(bits));
    return Format(type.substr(0, type.find('x')).c_str()).read(bits, ftz);
  }
  std::vector<std::string> comparisons() const {
    if (is_float())
      return {"eq",  "ne",  "lt",  "le",  "gt",  "ge",  "equ",
              "neu", "ltu", "leu", "gtu", "geu", "num", "nan"};
    if (type[0] == 'u') return {"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"};
    if (type[0] == 's') return {"eq", "ne", "lt", "le", "gt", "ge"};
    return {"eq", "ne"};
  }
};

const Source kSources[] = {{"", "b16"}, {"", "u16"},     {"", "s16"},     {"", "b32"},
                           {"", "u32"}, {"", "s32"},     {"", "b64"},     {"", "u64"},
                           {"", "s64"}, {"", "f32"},     {".ftz", "f32"}, {"", "f64"},
                           {"", "f16"}, {".ftz", "f16"}, {"", "bf16"}};

TEST(Comparisons, SetPredicates) {
  for (const Source& source : kSources) {
    for (const std::string& comparison : source.comparisons()) {
      const auto text = [&](const char* operation, const char* results, const char* last) {
        return cat("setp.", comparison, operation, source.ftz, ".", source.type, results,
                   source.operands(), last);
      };
      const auto test = [&](U64 a, U64 b) {
        return U64{holds(comparison, source.read(a), source.read(b))};
      };
      expect(
          text("", " @p, ", ""), [&](U64 a, U64 b, U64) { return test(a, b); }, 8);
      expect(
          text(".and", " @p, ", ", !@p"), [&](U64 a, U64 b, U64 c) { return test(a, b) & ~c; }, 2);
      expect(
          text(".xor", " @p, ", ", @p"), [&](U64 a, U64 b, U64 c) { return test(a, b) ^ c; }, 2);
      if (has(source.type, "f16")) continue;
      expect_all(
          text("", " @p|@p, ", ""),
          [&](const Values& s) {
            return Values{test(s[0], s[1]), ~test(s[0], s[1])};
          },
          2);
      expect_all(
          text(".or", " @p|@p, ", ", @p"),
          [&](const Values& s) {
            return Values{test(s[0], s[1]) | s[2], ~test(s[0], s[1]) | s[2]};
          },
          2);
    }
  }
}

TEST(Comparisons, SetRegisters) {
  for (const Source& source : kSources) {
    const bool half = has(source.type, "f16");
    const std::pair<std::string, U64> truths[] = {
        {"u32", 0xFFFFFFFF},
        half ? std::pair("s16", 0xFFFF) : std::pair("f32", 0x3F800000),
        source.type == "bf16" ? std::pair("bf16", 0x3F80) : std::pair("f16", 0x3C00)};
    const std::string comparison = source.type[0] == 'b' ? "ne" : "le";
    for (const auto& truth : truths) {
      const std::string rest = cat(source.ftz, ".", truth.first, ".", source.type, " ",
                                   reg(truth.first), ", ", source.operands());
      const auto test = [&](U64 a, U64 b) {
        return holds(comparison, source.read(a), source.read(b));
      };
      expect(
          cat("set.", comparison, rest),
          [&](U64 a, U64 b, U64) { return test(a, b) ? truth.second : 0; }, 4);
      expect(
          cat("set.", comparison, ".and", rest, ", @p"),
          [&](U64 a, U64 b, U64 c) { return test(a, b) ? truth.second * c : 0; }, 4);
    }
  }
}

TEST(Comparisons, OfPackedHalves) {
  for (const Source& source :
       {Source{"", "f16x2"}, Source{".ftz", "f16x2"}, Source{"", "bf16x2"}}) {
    const auto test = [&](U64 a, U64 b) {
      return U64{holds("gtu", source.read(a), source.read(b))};
    };
    const auto both = [&](U64 a, U64 b, U64 truth) {
      return test(a >> 16, b >> 16) * truth << 16 | test(a, b) * truth;
    };
    const std::string gtu = "gtu" + source.ftz + ".";
    expect_all(cat("setp.", gtu, source.type, " @p|@p, @32, @32"), [&](const Values& s) {
      return Values{test(s[0], s[1]), test(s[0] >> 16, s[1] >> 16)};
    });
    expect(cat("set.", gtu, "u32.", source.type, " @32, @32, @32"),
           [&](U64 a, U64 b, U64) { return both(a, b, 0xFFFF); });
    expect(cat("set.", gtu, source.type, ".", source.type, " @32, @32, @32"),
           [&](U64 a, U64 b, U64) { return both(a, b, source.type == "f16x2" ? 0x3C00 : 0x3F80); });
  }
}

TEST(Comparisons, Classify) {
  // Whether each holds for a zero, a subnormal, a normal number, an infinity and a NaN.
  const std::pair<std::string, std::string> classes[] = {
      {"finite", "11100"},     {"infinite", "00010"}, {"number", "11110"},
      {"notanumber", "00001"}, {"normal", "10100"},   {"subnormal", "01000"}};
  const std::pair<std::string, Values> samples[] = {
      {"f32 @p, @32", {0x80000000, 0x007FFFFF, 0x00800000, 0xFF800000, 0x7F800001}},
      {"f64 @p, @64", {0, 1, bits_of(-1e308), bits_of(HUGE_VAL), ~U64{0}}}};
  for (const auto& [name, wanted] : classes) {
    for (const auto& [rest, values] : samples) {
      std::string found;
      for (const U64 value : values)
        found += std::to_string(evaluate(cat("testp.", name, ".", rest), {value})[0]);
      EXPECT_EQ(found, wanted) << name << '.' << rest;
    }
  }
}

}  // namespace
}  // namespace simtlm::isa::test

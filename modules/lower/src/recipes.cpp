#include "recipes.hpp"

#include <algorithm>
#include <string_view>

namespace simtlm::lower {
namespace {

using Recipe = std::vector<Cost>;

Recipe operator+(Recipe first, const Recipe& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Recipe operator*(const Recipe& once, unsigned times) {
  return times == 1 ? once : once + once * (times - 1);
}

// Steps that do not wait for the one before.
Recipe beside(Recipe steps) {
  for (Cost& step : steps) step.chained = false;
  return steps;
}

struct Row {
  unsigned from;  // the architectures that it holds for
  unsigned below;
  std::vector<std::string_view> starts;  // of the spelling
  std::vector<std::string_view> types;
  Recipe recipe;
};

// The first row that fits counts. Divisions and roots are their fast path, which ends in a branch
// round the call of the slow one.
std::vector<Row> make_rows() {
  constexpr unsigned kEver = 1000;
  constexpr unsigned kHalfArithmetic = 53;
  const Recipe alu = {{Unit::integer}};
  const Recipe alu_pair = {{Unit::integer, true, 2}};
  const Recipe either = {{Unit::integer, true, 1, Cost::Kind::either_pipe}};
  const Recipe imad = {{Unit::integer, true, 1, Cost::Kind::product}};
  const Recipe imad_wide = {{Unit::integer, true, 2, Cost::Kind::product}};
  const Recipe kepler_imad = {{Unit::integer, true, 5}};
  const Recipe fma = {{Unit::fp32}};
  const Recipe fp64 = {{Unit::fp64}};
  const Recipe sfu = {{Unit::sfu}};
  const Recipe convert = {{Unit::convert}};
  const Recipe branch = {{Unit::branch}};
  const Recipe inverse = convert + sfu + alu + convert + beside(either) + imad + imad_wide * 2;
  const Recipe remainder = inverse + imad + (alu + either) * 2;
  const Recipe checked = remainder + beside(either * 2 + alu) + alu;  // for a divisor of zero
  const Recipe magnitudes = alu + beside(alu * 2);

  const std::vector<std::string_view> narrow = {"s16", "u16", "b16", "s32", "u32", "b32"};
  const std::vector<std::string_view> word = {"s32", "u32"};
  const std::vector<std::string_view> wide = {"s64", "u64", "b64"};
  const std::vector<std::string_view> low = {"mul.lo.", "mad.lo.s", "mad.lo.u"};
  const std::vector<std::string_view> high = {"mul.wide.", "mad.wide.", "mul.hi.", "mad.hi.u",
                                              "mad.hi.s32"};
  const std::vector<std::string_view> sums = {"add.s1", "add.s3", "add.s6", "add.u", "sub.s1",
                                              "sub.s3", "sub.s6", "sub.u",  "neg."};
  // clang-format off
  return {
      {0, kFermi, {"mul24.", "mad24."}, word, alu},
      {0, kFermi, low, word, alu * 4},
      {0, kFermi, high, word, alu + beside(alu * 3) + alu * 4},
      {kFermi, kKepler, low, word, alu_pair},
      {kFermi, kKepler, high, word, alu_pair * 2},
      {kKepler, kMaxwell, low, word, kepler_imad},
      {kKepler, kMaxwell, high, word, kepler_imad * 2},
      {kMaxwell, kVolta, low, word, alu + beside(alu) + alu},
      {kMaxwell, kVolta, high, word, alu + beside(alu * 2) + alu * 3},
      {kMaxwell, kVolta, {"div.", "rem."}, word,
       convert + sfu + alu + convert + (alu + beside(alu)) * 13},
      {0, kHalfArithmetic, {"cvt.f32.f16"}, {""}, convert},
      {0, kVolta, {kByLiteral}, {""}, alu + beside(alu * 2) + alu * 4},

      {kVolta, kEver, low, narrow, imad},
      {kVolta, kEver, low, wide, imad + beside(imad_wide) + imad + either},
      {kVolta, kEver, high, word, imad_wide},
      {kVolta, kEver, sums, narrow, either},
      {kVolta, kEver, sums, wide, alu + either},
      {kVolta, kEver, {"mov.", "shl."}, {"b32"}, either},
      {kVolta, kEver, {"mov."}, {"b64"}, either + beside(either)},
      {kVolta, kTuring, {"min.", "max."}, word, alu * 2},
      {kVolta, kEver, {"rem."}, {"u32"}, checked},
      {kVolta, kEver, {"div."}, {"u32"}, checked + alu},
      {kVolta, kEver, {"rem."}, {"s32"}, magnitudes + checked + either},
      {kVolta, kEver, {"div."}, {"s32"}, magnitudes + checked + alu + beside(alu) + either},
      {kVolta, kEver, {kByLiteral}, {""}, imad_wide + alu + either},
      {kVolta, kEver, {kByKnownValue}, {""}, remainder + either},

      {kHopper, kEver, {"cvt.rn.f32.", "cvt.rz.f32."}, word, alu},  // I2FP
      {kVolta, kEver, {"setp.", "min.", "max."}, {"f32"}, alu},
      {kVolta, kEver, {"ex2.approx.f", "lg2.approx.f", "rsqrt.approx.f", "sqrt.approx.f"},
       {"approx.f32"}, alu + fma + sfu + fma},
      {kVolta, kEver, {"div.rn."}, {"f32"}, sfu + beside(sfu) + fma * 5 + branch},
      {kVolta, kEver, {"rcp.rn."}, {"f32"}, alu * 3 + branch + sfu + fma * 3},
      {kVolta, kEver, {"sqrt.rn."}, {"f32"},
       sfu + beside(alu * 2) + branch + fma + beside(fma) + fma * 2},
      {kVolta, kEver, {"div.rn."}, {"f64"},
       sfu + beside(either + alu) + fp64 * 8 + fma + alu + branch},
      {kVolta, kEver, {"rcp.rn."}, {"f64"}, sfu + beside(alu * 2) + fp64 * 5 + branch},
      {kVolta, kEver, {"sqrt.rn."}, {"f64"},
       sfu + beside(alu * 3 + either * 2) + fp64 * 7 + beside(fp64) + branch},
  };
  // clang-format on
}

bool fits(const Row& row, std::string_view spelling) {
  const auto starts = [&](std::string_view text) {
    return spelling.substr(0, text.size()) == text;
  };
  const auto ends = [&](std::string_view text) {
    return spelling.size() >= text.size() && spelling.substr(spelling.size() - text.size()) == text;
  };
  return std::any_of(row.types.begin(), row.types.end(), ends) &&
         std::any_of(row.starts.begin(), row.starts.end(), starts);
}

}  // namespace

std::vector<Cost> recipe_for(const std::string& spelling, const std::vector<isa::Cost>& usual,
                             unsigned architecture) {
  static const std::vector<Row> rows = make_rows();
  for (const Row& row : rows) {
    if (architecture >= row.from && architecture < row.below && fits(row, spelling)) {
      return row.recipe;
    }
  }
  Recipe recipe;
  for (const isa::Cost& cost : usual) recipe.push_back({cost.unit, cost.chained});
  return recipe;
}

}  // namespace simtlm::lower

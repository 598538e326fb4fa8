#include "arithmetic/spelling.hpp"

#include <algorithm>
#include <utility>

namespace simtlm::isa::arithmetic {
namespace {

// Names for the sets of modifiers that many forms share.
constexpr std::pair<std::string_view, std::string_view> kClasses[] = {
    {"$rnd", "rn|rz|rm|rp"},
    {"$irnd", "rni|rzi|rmi|rpi"},
    {"$order", "eq|ne|lt|le|gt|ge"},
    {"$cmp", "eq|ne|lt|le|gt|ge|lo|ls|hi|hs|equ|neu|ltu|leu|gtu|geu|num|nan"},
    {"$bool", "and|or|xor"},
    {"$op2", "add|min|max"},
    {"$i16", "u16|s16"},
    {"$i32", "u32|s32"},
    {"$i64", "u64|s64"},
    {"$int", "u8|s8|u16|s16|u32|s32|u64|s64"},
    {"$any16", "b16|u16|s16"},
    {"$any32", "b32|u32|s32|f32"},
    {"$any64", "b64|u64|s64|f64"},
    {"$half", "f16|f16x2|bf16|bf16x2"},
    {"$float", "f16|bf16|f32|f64"},
    {"$class", "finite|infinite|number|notanumber|normal|subnormal"},
};

// Types that no register has.
constexpr std::string_view kPackedTypes[] = {"u16x2", "s16x2", "f32x2", "e4m3x2", "e5m2x2",
                                             "u2",    "s2",    "u4",    "s4"};

constexpr U32 kLess = Mode::kLess, kEqual = Mode::kEqual, kGreater = Mode::kGreater;
constexpr std::pair<std::string_view, U32> kModeBits[] = {
    {"rz", U32(Rounding::toward_zero)},
    {"rm", U32(Rounding::down)},
    {"rp", U32(Rounding::up)},
    {"rna", U32(Rounding::nearest_away)},
    {"rni", Mode::kIntegral},
    {"rzi", Mode::kIntegral | U32(Rounding::toward_zero)},
    {"rmi", Mode::kIntegral | U32(Rounding::down)},
    {"rpi", Mode::kIntegral | U32(Rounding::up)},
    {"ftz", Mode::kFtz},
    {"sat", Mode::kSat},
    {"relu", Mode::kRelu},
    {"satfinite", Mode::kSatFinite},
    {"NaN", Mode::kKeepNan},
    {"xorsign", Mode::kXorSign},
    {"and", Mode::kAnd},
    {"or", Mode::kOr},
    {"eq", kEqual},
    {"ne", kLess | kGreater},
    {"lt", kLess},
    {"le", kLess | kEqual},
    {"gt", kGreater},
    {"ge", kGreater | kEqual},
    {"lo", kLess},
    {"ls", kLess | kEqual},
    {"hi", kGreater},
    {"hs", kGreater | kEqual},
    {"equ", Mode::kUnordered | kEqual},
    {"neu", Mode::kUnordered | kLess | kGreater},
    {"ltu", Mode::kUnordered | kLess},
    {"leu", Mode::kUnordered | kLess | kEqual},
    {"gtu", Mode::kUnordered | kGreater},
    {"geu", Mode::kUnordered | kGreater | kEqual},
    {"num", kLess | kEqual | kGreater},
    {"nan", Mode::kUnordered},
};

bool is_type(std::string_view word) {
  return ptx::type_named(word) ||
         std::count(std::begin(kPackedTypes), std::end(kPackedTypes), word) != 0;
}

Words expand_choices(std::string_view text) {
  Words choices;
  for (std::string_view choice : split(text, "|")) {
    for (const auto& [name, members] : kClasses) {
      if (choice == name) choice = members;
    }
    for (const std::string_view word : split(choice, "|")) choices.push_back(word);
  }
  return choices;
}

}  // namespace

Words split(std::string_view text, std::string_view separators) {
  Words words;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find_first_of(separators), text.size());
    if (length != 0) words.push_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return words;
}

Spelling::Spelling(const ptx::Instruction& instruction) {
  for (const std::string& word : instruction.modifiers)
    (is_type(word) ? types : flags).push_back(word);
}

Mode Spelling::mode() const {
  Mode mode;
  for (const std::string_view flag : flags) {
    for (const auto& [word, bits] : kModeBits) mode.bits |= flag == word ? bits : 0;
  }
  for (unsigned i = 0; i < 2 && i < types.size(); ++i) {
    const ptx::Type type = ptx::type_named(types[i]).value_or(ptx::Type::b16);
    mode.bits |= U32(type) << (Mode::kTypeShift + i * Mode::kTypeBits);
  }
  return mode;
}

Syntax::Syntax(std::string_view text) {
  const Words parts = split(text, ".{");
  opcodes_ = split(parts[0], "|");
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const bool optional = parts[i].back() == '}';
    Slot slot{expand_choices(parts[i].substr(0, parts[i].find('}'))), optional};
    (is_type(slot.choices[0]) ? types_ : flags_).push_back(std::move(slot));
  }
}

bool Syntax::Slot::holds(std::string_view word) const {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

bool Syntax::accepts_types(const Spelling& spelling) const {
  return std::equal(types_.begin(), types_.end(), spelling.types.begin(), spelling.types.end(),
                    [](const Slot& slot, std::string_view type) { return slot.holds(type); });
}

bool Syntax::accepts(const Spelling& spelling) const {
  if (!accepts_types(spelling)) return false;
  std::size_t matched = 0;
  for (const Slot& slot : flags_) {
    const auto count = std::count_if(spelling.flags.begin(), spelling.flags.end(),
                                     [&](std::string_view flag) { return slot.holds(flag); });
    if (count > 1 || (count == 0 && !slot.optional)) return false;
    matched += count;
  }
  return matched == spelling.flags.size();
}

bool Syntax::mentions(std::string_view modifier) const {
  const auto holds = [&](const Slot& slot) { return slot.holds(modifier); };
  return std::any_of(types_.begin(), types_.end(), holds) ||
         std::any_of(flags_.begin(), flags_.end(), holds);
}

std::string Syntax::describe_flags() const {
  std::string text;
  for (const Slot& slot : flags_) {
    text += slot.optional ? "{." : ".";
    for (const std::string_view choice : slot.choices) text.append(choice) += '|';
    text.pop_back();
    if (slot.optional) text += '}';
  }
  return text;
}

}  // namespace simtlm::isa::arithmetic

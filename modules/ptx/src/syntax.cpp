#include "simtlm/ptx/syntax.hpp"

namespace simtlm::ptx {
namespace {

struct TypeFacts {
  std::string_view name;
  unsigned bytes;
};

// In the order of Type. Textures, samplers and surfaces are 64-bit handles.
// clang-format off
constexpr std::array<TypeFacts, static_cast<std::size_t>(Type::surfref) + 1> kTypes = {{
    {"pred", 1}, {"b8", 1}, {"b16", 2}, {"b32", 4}, {"b64", 8}, {"b128", 16},
    {"u8", 1}, {"u16", 2}, {"u32", 4}, {"u64", 8}, {"s8", 1}, {"s16", 2}, {"s32", 4}, {"s64", 8},
    {"f16", 2}, {"f16x2", 4}, {"bf16", 2}, {"bf16x2", 4}, {"tf32", 4}, {"f32", 4}, {"f64", 8},
    {"texref", 8}, {"samplerref", 8}, {"surfref", 8},
}};
// clang-format on

}  // namespace

std::optional<Type> type_named(std::string_view name) {
  for (std::size_t i = 0; i < kTypes.size(); ++i) {
    if (kTypes[i].name == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

std::string_view name_of(Type type) { return kTypes[static_cast<std::size_t>(type)].name; }

unsigned bytes_of(Type type) { return kTypes[static_cast<std::size_t>(type)].bytes; }

std::string Instruction::spelling() const {
  std::string result = opcode;
  for (const std::string& modifier : modifiers) result.append(1, '.').append(modifier);
  return result;
}

}  // namespace simtlm::ptx

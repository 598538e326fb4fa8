#include "translate/opcodes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "recipes.hpp"
#include "simtlm/base/text.hpp"

namespace simtlm::lower {
namespace {

using Translation = void (*)(Translator&);

const std::map<std::string, Translation>& translations() {
  static const std::map<std::string, Translation> table = {
      {"activemask", translate_activemask},
      {"alloca", translate_stack},
      {"applypriority", translate_hint},
      {"atom", translate_atomic},
      {"bar", translate_barrier},
      {"barrier", translate_barrier},
      {"bra", translate_bra},
      {"brkpt", translate_ending},
      {"brx", translate_brx},
      {"call", translate_call},
      {"cp", translate_cp},
      {"createpolicy", translate_hint},
      {"cvta", translate_cvta},
      {"discard", translate_hint},
      {"elect", translate_elect},
      {"exit", translate_ending},
      {"fence", translate_fence},
      {"griddepcontrol", translate_hint},
      {"isspacep", translate_isspacep},
      {"ld", translate_load},
      {"ldmatrix", translate_matrix_access},
      {"ldu", translate_load},
      {"match", translate_match},
      {"mbarrier", translate_mbarrier},
      {"membar", translate_fence},
      {"mma", translate_mma},
      {"movmatrix", translate_movmatrix},
      {"nanosleep", translate_nanosleep},
      {"pmevent", translate_hint},
      {"prefetch", translate_hint},
      {"prefetchu", translate_hint},
      {"red", translate_atomic},
      {"redux", translate_redux},
      {"ret", translate_ending},
      {"shfl", translate_shfl},
      {"st", translate_store},
      {"stackrestore", translate_stack},
      {"stacksave", translate_stack},
      {"stmatrix", translate_matrix_access},
      {"suld", translate_suld},
      {"suq", translate_image_query},
      {"sured", translate_sured},
      {"sust", translate_sust},
      {"tex", translate_tex},
      {"tld4", translate_tex},
      {"trap", translate_ending},
      {"txq", translate_image_query},
      {"vote", translate_vote},
      {"wmma", translate_wmma},
  };
  return table;
}

// Opcodes and modifiers of valid PTX that cannot run, with what they belong to.
const std::map<std::string, const char*>& refusals() {
  constexpr const char* kClusters = "thread block clusters";
  constexpr const char* kTensorMemory = "the tensor memory accelerator";
  constexpr const char* kTinyFloats = "4-bit, 6-bit and block-scaled floats";
  constexpr const char* kLater = "the instructions of sm_90 and later";
  static const std::map<std::string, const char*> table = {
      {"istypep", "texture and surface references"},
      {"2dms", "multi-sample textures"},
      {"a2dms", "multi-sample textures"},
      {"cluster", kClusters},
      {"shared::cluster", kClusters},
      {"mapa", kClusters},
      {"getctarank", kClusters},
      {"clusterlaunchcontrol", kClusters},
      {"bulk", kTensorMemory},
      {"tensormap", kTensorMemory},
      {"tensormap::generic", kTensorMemory},
      {"expect_tx", kTensorMemory},
      {"complete_tx", kTensorMemory},
      {"oob", kTensorMemory},
      {"mbarrier::complete_tx::bytes", kClusters},
      {"block_scale", kTinyFloats},
      {"kind::f8f6f4", kTinyFloats},
      {"e2m1x2", kTinyFloats},
      {"e2m3x2", kTinyFloats},
      {"e3m2x2", kTinyFloats},
      {"s2f6x2", kTinyFloats},
      {"ue8m0x2", kTinyFloats},
      {"rs", "stochastic rounding"},
      {"wgmma", kLater},
      {"tcgen05", kLater},
      {"setmaxnreg", kLater},
      {"multimem", kLater},
  };
  return table;
}

void refuse_by_name(const Translator& t, const std::string& word) {
  const auto refusal = refusals().find(word);
  if (refusal == refusals().end()) return;
  t.refuse(fmt::format("is not supported: simtlm does not model {}", refusal->second));
}

bool is_plain_move(const ptx::Instruction& instruction) {
  return instruction.opcode == "mov" && instruction.modifiers.size() == 1 &&
         instruction.operands.size() == 2 &&
         std::none_of(instruction.operands.begin(), instruction.operands.end(), [](const auto& o) {
           return o.kind == ptx::Operand::Kind::vector || o.inverted || o.negated;
         });
}

void translate_move(Translator& t) {
  const ptx::Type type = t.need_type();
  const Value source = t.source(t.operand(1), type);
  t.emit(t.builder().move(t.result(t.operand(0), type), source));
}

bool is_quad(const ptx::Operand& operand) { return operand.elements.size() == 4; }

std::vector<Value> join_words(Translator& t, const ptx::Operand& quad) {
  const std::vector<Value> words = t.values(quad, 4, ptx::Type::b32, false);
  const auto join = [&](Value low, Value high) {
    const Value upper =
        t.derive("shl.b64", Width::wide, {t.resize(high, Width::wide), t.literal(32)});
    return t.derive("or.b64", Width::wide, {upper, t.resize(low, Width::wide)});
  };
  return {join(words[0], words[1]), join(words[2], words[3])};
}

void split_into_words(Translator& t, const ptx::Operand& quad, const std::vector<Value>& halves) {
  const std::vector<Value> words = t.values(quad, 4, ptx::Type::b32, true);
  for (unsigned i = 0; i < words.size(); ++i) {
    const Value shifted = t.derive("shr.u64", Width::wide, {halves[i / 2], t.literal(i % 2 * 32)});
    t.emit(t.builder().compute("cvt.u32.u64", words[i], {shifted}));
  }
}

void translate_pair_move(Translator& t) {
  t.need_operands(2);
  const std::vector<Value> sources =
      is_quad(t.operand(1)) ? join_words(t, t.operand(1)) : t.halves(t.operand(1), false);
  if (is_quad(t.operand(0))) return split_into_words(t, t.operand(0), sources);
  const std::vector<Value> results = t.halves(t.operand(0), true);
  for (unsigned i = 0; i < 2; ++i) t.emit(t.builder().move(results[i], sources[i]));
}

bool is_plain_comparison(const ptx::Instruction& instruction, const isa::Arithmetic& arithmetic) {
  return instruction.opcode == "setp" && arithmetic.results.size() == 1 &&
         arithmetic.sources.size() == 2;
}

// cvt may read the low half of a wider register, which what the passes make of it cannot.
bool widens_a_wide_register(const Instruction& instruction) {
  return (instruction.shape == Shape::widen_signed || instruction.shape == Shape::widen_unsigned) &&
         instruction.sources[0].width == Width::wide;
}

void translate_arithmetic(Translator& t, const isa::Arithmetic& arithmetic) {
  Instruction instruction = t.builder().from(arithmetic, t.instruction().spelling());
  for (const auto& [operand, type] : arithmetic.sources) {
    instruction.sources.push_back(operand != nullptr ? t.source(*operand, type) : t.carry_flag());
  }
  for (const auto& [operand, type] : arithmetic.results) {
    instruction.results.push_back(operand != nullptr ? t.result(*operand, type) : t.carry_flag());
  }
  if (instruction.shape == Shape::divide && t.builder().literal_of(instruction.sources[1])) {
    instruction.costs = recipe_for(kByLiteral, {}, t.builder().architecture());
    instruction.shape = Shape::other;
  }
  if (widens_a_wide_register(instruction) ||
      std::any_of(arithmetic.sources.begin(), arithmetic.sources.end(), [](const auto& use) {
        return use.operand != nullptr && use.operand->inverted;
      })) {
    instruction.shape = Shape::other;
  } else if (is_plain_comparison(t.instruction(), arithmetic)) {
    instruction.shape = Shape::compare;
  }
  t.emit(std::move(instruction));
  t.modifiers() = {};
}

}  // namespace

void translate_opcode(Translator& t) {
  const ptx::Instruction& instruction = t.instruction();
  if (instruction.opcode == "mov" && t.modifiers().take("b128")) return translate_pair_move(t);
  if (is_plain_move(instruction)) return translate_move(t);
  refuse_by_name(t, instruction.opcode);
  for (const std::string& modifier : instruction.modifiers) refuse_by_name(t, modifier);
  if (const auto own = translations().find(instruction.opcode); own != translations().end()) {
    return own->second(t);
  }
  const std::optional<isa::Arithmetic> arithmetic =
      isa::decode_arithmetic(instruction, t.syntax(), t.context().options.vectors);
  if (arithmetic) return translate_arithmetic(t, *arithmetic);

  std::vector<std::string> known = isa::arithmetic_opcodes();
  for (const auto& entry : translations()) known.push_back(entry.first);
  throw InputError(t.syntax().place(instruction.position),
                   fmt::format("unknown instruction '{}'{}", instruction.opcode,
                               suggest(instruction.opcode, known)));
}

}  // namespace simtlm::lower

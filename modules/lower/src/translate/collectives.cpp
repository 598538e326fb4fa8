// Operations among the lanes of a warp.
#include "translate/opcodes.hpp"

namespace simtlm::lower {
namespace {

using ptx::Type;
using Mode = isa::CollectiveMode;

Mode::Function nth(Mode::Function first, unsigned n) {
  return static_cast<Mode::Function>(first + n);
}

// `d`, or `d|p`.
std::vector<Value> word_and_verdict(Translator& t) {
  const ptx::Operand& operand = t.operand(0);
  if (operand.kind != ptx::Operand::Kind::pair) {
    return {t.result(operand, Type::b32), Value::sink(Width::predicate)};
  }
  return {t.result(operand.elements[0], Type::b32), t.result(operand.elements[1], Type::pred)};
}

// The members are the last operand of a .sync form.
Instruction& emit_collective(Translator& t, Mode mode, Unit unit, std::vector<Value> results,
                             std::vector<Value> values) {
  mode.width = values.front().width;
  values.insert(values.begin(), mode.waits ? t.source(t.instruction().operands.back(), Type::b32)
                                           : t.literal(isa::kAllLanes));
  Instruction& instruction = t.emit(Builder::perform(isa::collective, unit, order::kSequenced,
                                                     std::move(results), std::move(values)));
  instruction.op.mode = isa::pack(mode);
  return instruction;
}

}  // namespace

void translate_shfl(Translator& t) {
  Mode mode;
  mode.waits = t.modifiers().take("sync");
  mode.function = nth(Mode::shuffle_up, t.need_one({"up", "down", "bfly", "idx"}));
  t.need_one({"b32"});
  t.need_operands(mode.waits ? 5 : 4);
  emit_collective(t, mode, Unit::memory, word_and_verdict(t),
                  {t.source(t.operand(1), Type::b32), t.source(t.operand(2), Type::b32),
                   t.source(t.operand(3), Type::b32)});
}

void translate_vote(Translator& t) {
  Mode mode;
  mode.waits = t.modifiers().take("sync");
  mode.function = nth(Mode::vote_all, t.need_one({"all", "any", "uni", "ballot"}));
  const bool ballot = mode.function == Mode::ballot;
  t.need_one({ballot ? "b32" : "pred"});
  t.need_operands(mode.waits ? 3 : 2);
  mode.inverted = t.operand(1).inverted;
  std::vector<Value> results = {Value::sink(Width::narrow), Value::sink(Width::predicate)};
  results[ballot ? 0 : 1] = t.result(t.operand(0), ballot ? Type::b32 : Type::pred);
  emit_collective(t, mode, Unit::integer, std::move(results), {t.source(t.operand(1), Type::pred)});
}

void translate_match(Translator& t) {
  Mode mode;
  mode.function = nth(Mode::match_any, t.need_one({"any", "all"}));
  t.need_one({"sync"});
  const Type type = t.need_one({"b32", "b64"}) == 0 ? Type::b32 : Type::b64;
  t.need_operands(3);
  emit_collective(t, mode, Unit::memory, word_and_verdict(t), {t.source(t.operand(1), type)});
}

void translate_redux(Translator& t) {
  enum : std::uint8_t { kAdd, kMin, kMax, kAnd };
  t.need_one({"sync"});
  t.need_operands(3);
  if (t.modifiers().take("f32")) t.refuse("is not supported: only integers can be reduced");
  const unsigned operation = t.need_one({"add", "min", "max", "and", "or", "xor"});
  Mode mode;
  if (operation >= kAnd) {
    t.need_one({"b32"});
    mode.function = nth(Mode::bit_and, operation - kAnd);
  } else {
    const bool is_unsigned = t.need_one({"s32", "u32"}) == 1;
    const Mode::Function least = is_unsigned ? Mode::min_unsigned : Mode::min_signed;
    mode.function = operation == kAdd ? Mode::add : nth(least, operation - kMin);
  }
  emit_collective(t, mode, Unit::convert, word_and_verdict(t), {t.source(t.operand(1), Type::b32)});
}

void translate_elect(Translator& t) {
  t.need_one({"sync"});
  t.need_operands(2);
  Mode mode;
  mode.function = Mode::elect;
  emit_collective(t, mode, Unit::integer, word_and_verdict(t), {t.literal(0)});
}

void translate_activemask(Translator& t) {
  t.need_one({"b32"});
  t.need_operands(1);
  t.emit(Builder::perform(isa::active_mask, Unit::integer, order::kFence,
                          {t.result(t.operand(0), Type::b32)}));
}

void translate_warp_barrier(Translator& t) {
  t.need_one({"sync"});
  t.need_operands(1);
  emit_collective(t, Mode{}, Unit::branch,
                  {Value::sink(Width::narrow), Value::sink(Width::predicate)}, {t.literal(0)})
      .order = order::kFence;
}

}  // namespace simtlm::lower

// Branches, endings, sleep and a block's barriers.
#include "recipes.hpp"
#include "translate/opcodes.hpp"

namespace simtlm::lower {
namespace {

using ptx::Type;
using Mode = isa::BarrierMode;

}  // namespace

void translate_bra(Translator& t) {
  t.need_operands(1);
  t.modifiers().take("uni");
  t.emit_branch(Builder::perform(isa::branch, Unit::branch, order::kFence), {t.operand(0).symbol});
}

void translate_brx(Translator& t) {
  t.need_operands(2);
  t.need_one({"idx"});
  t.modifiers().take("uni");
  const ptx::Symbol& list = t.operand(1).symbol;
  if (list.kind != ptx::Symbol::Kind::targets ||
      t.syntax().target_lists[list.index].targets.empty()) {
    t.fail(t.operand(1), "needs a .branchtargets list here");
  }
  const std::vector<ptx::Symbol>& labels = t.syntax().target_lists[list.index].targets;
  t.emit_branch(Builder::perform(isa::indexed_branch, Unit::branch, order::kFence, {},
                                 {t.source(t.operand(0), Type::u32), t.literal(labels.size())}),
                labels);
}

// With no debugger to stop for, brkpt traps.
void translate_ending(Translator& t) {
  t.need_operands(0);
  const std::string& opcode = t.instruction().opcode;
  if (opcode != "ret") return t.emit_ending(opcode == "exit" ? isa::exit_threads : isa::trap);
  t.modifiers().take("uni");
  t.emit_return();
}

void translate_nanosleep(Translator& t) {
  t.need_operands(1);
  t.need_one({"u32"});
  t.emit(Builder::perform(isa::sleep, Unit::branch, order::kFence, {},
                          {t.source(t.operand(0), Type::u32)}))
      .polls = true;
}

void translate_barrier(Translator& t) {
  if (t.modifiers().take("warp")) return translate_warp_barrier(t);
  t.modifiers().ignore({"cta", "aligned"});
  Mode mode;
  mode.action = static_cast<Mode::Action>(t.need_one({"sync", "arrive", "red"}));
  // Code for Volta may count on a barrier waiting for each thread, whatever runs it.
  mode.per_warp = t.context().options.divergence == isa::Divergence::stack &&
                  t.context().module.target < kVolta;
  std::vector<Value> results = {Value::sink(Width::narrow), Value::sink(Width::predicate)};
  Value vote = t.literal(0, Width::predicate);
  const bool reduces = mode.action == Mode::count;
  const std::size_t id = reduces ? 1 : 0;
  const std::size_t least = reduces ? 3 : 1;
  t.need_operands(mode.action == Mode::arrive ? 2 : least, least + 1);
  if (reduces) {
    mode.action = static_cast<Mode::Action>(Mode::count + t.need_one({"popc", "and", "or"}));
    const bool counts = mode.action == Mode::count;
    t.need_one({counts ? "u32" : "pred"});
    results[counts ? 0 : 1] = t.result(t.operand(0), counts ? Type::u32 : Type::pred);
    vote = t.source(t.instruction().operands.back(), Type::pred);
    mode.inverted = t.instruction().operands.back().inverted;
  }
  const bool counted = t.instruction().operands.size() > least;
  const Value threads = counted ? t.source(t.operand(id + 1), Type::u32) : t.literal(0);
  t.emit(Builder::perform(isa::barrier, Unit::branch, order::kFence, std::move(results),
                          {t.source(t.operand(id), Type::u32), threads, vote}))
      .op.mode = isa::pack(mode);
}

}  // namespace simtlm::lower

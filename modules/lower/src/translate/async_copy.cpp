// cp.async and mbarrier.
#include <algorithm>

#include "translate/opcodes.hpp"

namespace simtlm::lower {
namespace {

using ptx::Type;
using Action = isa::MemoryBarrierAction;

void emit_commit(Translator& t) {
  t.emit(Builder::perform(isa::commit_copies, Unit::memory, order::kFence));
}

void emit_wait(Translator& t, std::uint64_t pending) {
  t.emit(Builder::perform(isa::wait_for_copies, Unit::branch, order::kFence)).op.mode =
      std::min<std::uint64_t>(pending, kNone);
}

// The low half of a generic address in the window is the shared address.
Value shared_address(Translator& t, const ptx::Operand& operand) {
  return t.resolve(t.address(operand, take_space(t)), Width::narrow);
}

void emit_memory_barrier(Translator& t, Action action, std::vector<Value> results,
                         std::vector<Value> sources) {
  Instruction& instruction = t.emit(Builder::perform(
      isa::memory_barrier, Unit::memory, order::kFence, std::move(results), std::move(sources)));
  instruction.op.mode = static_cast<unsigned>(action);
  instruction.polls = action >= Action::test;
}

// The arrival should follow the copies. Here the warp itself waits for them.
void translate_copy_arrival(Translator& t) {
  t.need_operands(1);
  t.need_one({"arrive"});
  t.need_one({"b64"});
  const Value address = shared_address(t, t.operand(0));
  emit_commit(t);
  emit_wait(t, 0);
  if (!t.modifiers().take("noinc")) return;
  emit_memory_barrier(t, Action::arrive, {Value::sink(Width::wide), Value::sink(Width::predicate)},
                      {address, t.literal(1), t.literal(0, Width::wide)});
}

Value source_size(Translator& t, std::size_t operands, std::uint64_t bytes) {
  if (operands == 3) return t.literal(bytes);
  const std::optional<Value> ignores = t.register_of(t.operand(3));
  if (!ignores || ignores->width != Width::predicate) return t.source(t.operand(3), Type::u32);
  const bool inverted = t.operand(3).inverted;
  return t.derive("selp.b32", Width::narrow,
                  {t.literal(inverted ? bytes : 0), t.literal(inverted ? 0 : bytes), *ignores});
}

void translate_copy(Translator& t) {
  const unsigned hints = t.modifiers().take("L2::cache_hint") ? 1 : 0;
  t.need_operands(3 + hints, 4 + hints);
  const bool uncached = t.need_one({"ca", "cg"}) == 1;
  t.need_one({"shared", "shared::cta"});
  t.need_one({"global"});
  take_cache_hints(t);
  const std::uint64_t bytes = t.integer(t.operand(2));
  if (bytes != 4 && bytes != 8 && bytes != 16) t.fail(t.operand(2), "copies 4, 8 or 16 bytes");

  isa::MemoryMode mode = memory_mode(isa::AccessKind::load, 4);
  mode.elements = bytes / 4;
  mode.copies = 1;
  mode.caching = uncached ? unsigned(isa::GlobalAccess::Caching::home_only) : 0;
  const Value destination = t.resolve(t.address(t.operand(0), Space::shared), Width::narrow);
  const Address source = t.address(t.operand(1), Space::global);
  const Value size = source_size(t, t.instruction().operands.size() - hints, bytes);
  Instruction& copy = t.emit(Builder::perform(isa::copy_async, Unit::memory, order::kWrites, {},
                                              {destination, source.base, size}));
  copy.op.mode = isa::pack(mode);
  copy.op.offset = source.offset;
}

}  // namespace

void translate_cp(Translator& t) {
  t.need_one({"async"});
  if (t.modifiers().take("mbarrier")) return translate_copy_arrival(t);
  enum : std::uint8_t { kCommit, kWaitForAll, kWaitForSome };
  const auto action = t.modifiers().take_one({"commit_group", "wait_all", "wait_group"});
  if (!action) return translate_copy(t);
  t.need_operands(*action == kWaitForSome ? 1 : 0);
  if (*action != kWaitForSome) emit_commit(t);
  if (*action != kCommit) emit_wait(t, *action == kWaitForAll ? 0 : t.integer(t.operand(0)));
}

void translate_mbarrier(Translator& t) {
  enum : std::uint8_t { kInit, kInvalidate, kArrive, kDrop, kTest, kTry, kPending };
  const unsigned form = t.need_one(
      {"init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait", "pending_count"});
  t.need_one({"b64"});
  t.modifiers().ignore({"noComplete", "release", "acquire", "relaxed", "cta"});
  const Value no_state = t.literal(0, Width::wide);
  std::vector<Value> results = {Value::sink(Width::wide), Value::sink(Width::predicate)};
  if (form == kPending) {
    t.need_operands(2);
    const Value shifted = t.derive(
        "shr.u64", Width::wide, {t.source(t.operand(1), Type::b64), t.literal(isa::kPendingShift)});
    t.emit(t.builder().compute("cvt.u32.u64", t.result(t.operand(0), Type::b32), {shifted}));
  } else if (form <= kInvalidate) {
    t.need_operands(form == kInit ? 2 : 1);
    const Value count = form == kInit ? t.source(t.operand(1), Type::u32) : t.literal(0);
    emit_memory_barrier(t, Action::init, results,
                        {shared_address(t, t.operand(0)), count, no_state});
  } else if (form <= kDrop) {
    t.need_operands(2, 3);
    const bool counted = t.instruction().operands.size() == 3;
    const Value count = counted ? t.source(t.operand(2), Type::u32) : t.literal(1);
    results[0] = t.result(t.operand(0), Type::b64);
    emit_fence(t, isa::effect::kBlockFence);
    emit_memory_barrier(t, form == kDrop ? Action::arrive_drop : Action::arrive, results,
                        {shared_address(t, t.operand(1)), count, no_state});
  } else {
    t.need_operands(3, form == kTry ? 4 : 3);
    const bool by_parity = t.modifiers().take("parity");
    const Value phase = t.source(t.operand(2), by_parity ? Type::b32 : Type::b64);
    results[1] = t.result(t.operand(0), Type::pred);
    emit_memory_barrier(t, by_parity ? Action::test_parity : Action::test, results,
                        {shared_address(t, t.operand(1)), by_parity ? phase : t.literal(0),
                         by_parity ? no_state : phase});
  }
}

}  // namespace simtlm::lower

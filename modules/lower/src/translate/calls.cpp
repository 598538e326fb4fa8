// Calls pass their values through the call area of local memory, with accesses that cost what
// the hardware's register moves would.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "simtlm/base/bits.hpp"
#include "translate/opcodes.hpp"

namespace simtlm::lower {
namespace {

using isa::AccessKind;
using ptx::Type;

Instruction access_slot(const Translator& t, AccessKind kind, std::int32_t slot, Value value) {
  return Builder::access_local(kind, t.literal(0), slot, value, true);
}

Instruction copy(Value to, Value from, std::uint32_t bytes) {
  Instruction instruction =
      Builder::perform(isa::copy_local, Unit::integer, order::kFence, {}, {to, from});
  instruction.op.mode = bytes;
  return instruction;
}

Instruction push(Value result, Value bytes, std::uint32_t alignment) {
  Instruction instruction =
      Builder::perform(isa::push_stack, Unit::integer, order::kFence, {result}, {bytes});
  instruction.op.mode = std::max(alignment, isa::kCallAlign);
  return instruction;
}

// The type that a register or literal travels as.
Type scalar_type(const Translator& t, const CallSite& site, std::size_t index) {
  const ptx::Operand& value = *site.values[index];
  if (const std::optional<Value> reg = t.register_of(value)) {
    return reg->width == Width::wide ? Type::b64 : Type::b32;
  }
  if (value.kind != ptx::Operand::Kind::f64) {
    return value.kind == ptx::Operand::Kind::f32 ? Type::b32 : Type::b64;
  }
  if (site.callee->symbol.kind != ptx::Symbol::Kind::function || index < site.results)
    return Type::b64;
  const ptx::Function& callee = t.context().module.functions[site.callee->symbol.index];
  const ptx::Symbol& parameter = callee.parameters[index - site.results];
  const ptx::Variable* variable = variable_of(t.context().module, callee, parameter);
  return variable != nullptr ? variable->type : callee.registers[parameter.index].type;
}

// Moves the arguments into the call area, or the results out of it.
void pass_values(Translator& t, const CallSite& site, bool arguments) {
  std::int32_t next = isa::kCallArea;
  for (std::size_t i = 0; i < site.values.size(); ++i) {
    const ptx::Operand& value = *site.values[i];
    const ptx::Variable* variable = variable_of(t.context().module, t.syntax(), value.symbol);
    const std::int32_t slot = std::exchange(next, next + slot_bytes(variable));
    if (arguments != (i >= site.results)) continue;
    if (variable == nullptr || variable->space != ptx::Space::param) {
      const Type type = scalar_type(t, site, i);
      t.emit(arguments ? access_slot(t, AccessKind::store, slot, t.source(value, type))
                       : access_slot(t, AccessKind::load, slot, t.result(value, type)));
      continue;
    }
    const Address own = t.address_of(*variable);
    if (own.space != Space::local)
      t.refuse("cannot pass a kernel's parameter on without loading it");
    if (t.builder().literal_of(own.base) == std::uint64_t(slot - own.offset)) continue;
    const Value place = t.resolve(own, Width::narrow);
    t.emit(arguments ? copy(t.literal(slot), place, variable->bytes)
                     : copy(place, t.literal(slot), variable->bytes));
  }
}

void check_counts(const Translator& t, const CallSite& site, const std::string& name,
                  std::size_t results, std::size_t arguments) {
  if (site.results == results && site.values.size() == results + arguments) return;
  t.fail(fmt::format("does not match '{}', which has {} results and {} parameters", name, results,
                     arguments));
}

std::uint32_t system_call_number(const Translator& t, const CallSite& site,
                                 const std::string& name) {
  const std::vector<isa::SystemCall>& calls = isa::system_calls();
  for (std::uint32_t number = 0; number < calls.size(); ++number) {
    if (name != calls[number].name) continue;
    check_counts(t, site, name, calls[number].results, calls[number].arguments);
    return number;
  }
  const bool device_runtime = name.rfind("cuda", 0) == 0 || name.rfind("__cuda", 0) == 0;
  t.refuse(
      fmt::format("needs '{}', {}", name,
                  device_runtime ? "which simtlm's device runtime lacks" : "which is not defined"));
}

}  // namespace

void translate_call(Translator& t) {
  t.modifiers().take("uni");
  const std::optional<CallSite> site = CallSite::of(t.instruction());
  if (!site) t.fail("takes (results), a function, (arguments)");
  std::optional<std::uint32_t> system;
  if (site->callee->symbol.kind == ptx::Symbol::Kind::function) {
    const ptx::Function& callee = t.context().module.functions[site->callee->symbol.index];
    if (callee.is_kernel) t.fail(fmt::format("cannot enter '{}', which is a kernel", callee.name));
    if (!callee.has_body) system = system_call_number(t, *site, callee.name);
    check_counts(t, *site, callee.name, callee.results.size(), callee.parameters.size());
  }
  pass_values(t, *site, true);
  if (system) {
    // It reads device memory directly.
    emit_fence(t, isa::effect::kRelease);
    t.emit(Builder::perform(isa::system_call, Unit::branch, order::kFence)).op.mode = *system;
    if (isa::system_calls()[*system].writes_memory) emit_fence(t, isa::effect::kAcquire);
  } else {
    t.emit(Builder::perform(isa::call, Unit::branch, order::kFence, {},
                            {t.source(*site->callee, Type::u64)}))
        .reenters = t.context().calls.may_reenter(t.number(), *site);
  }
  pass_values(t, *site, false);
}

void translate_stack(Translator& t) {
  const Type type = t.need_one({"u32", "u64"}) == 0 ? Type::u32 : Type::u64;
  const std::string& opcode = t.instruction().opcode;
  t.need_operands(opcode == "alloca" ? 2 : 1, opcode == "alloca" ? 3 : 1);
  if (opcode == "stackrestore") {
    const Value pointer = t.resize(t.source(t.operand(0), type), Width::narrow);
    t.emit(access_slot(t, AccessKind::store, isa::kStackPointerSlot, pointer));
    return;
  }
  const Value pointer = t.result(t.operand(0), Type::u32);
  if (opcode == "stacksave") {
    t.emit(access_slot(t, AccessKind::load, isa::kStackPointerSlot, pointer));
    return;
  }
  constexpr std::uint64_t kLargestAlignment = 1 << 23;
  const std::uint64_t alignment =
      t.instruction().operands.size() == 3 ? t.integer(t.operand(2)) : 8;
  if (alignment > kLargestAlignment || !is_power_of_two(alignment)) {
    t.fail(t.operand(2), "needs a power of two as its alignment");
  }
  Value bytes = t.source(t.operand(1), type);
  if (type == Type::u64)
    bytes = t.derive("min.u64", Width::wide, {bytes, t.literal(kNone, Width::wide)});
  t.emit(push(pointer, t.resize(bytes, Width::narrow), alignment));
}

// With no `kind` it only steps over their slots.
void Translator::move_register_values(const std::vector<ptx::Symbol>& symbols, std::int32_t& slot,
                                      std::optional<AccessKind> kind) {
  for (const ptx::Symbol& symbol : symbols) {
    const ptx::Variable* variable = variable_of(context_.module, syntax_, symbol);
    if (variable == nullptr && kind) {
      const Value reg = function_.register_at(symbol.index);
      if (reg.width == Width::predicate) {
        throw Unsupported(
            syntax_.place(syntax_.position),
            fmt::format("'{}' passes a predicate, which is not supported", syntax_.name));
      }
      emit_always(access_slot(*this, *kind, slot, reg));
    }
    slot += slot_bytes(variable);
  }
}

void Translator::emit_prologue() {
  const StackFrame& frame = context_.layout.frame(number());
  frame_ = frame.address ? literal(*frame.address) : temporary(Width::narrow);
  if (syntax_.is_kernel) {
    if (const std::optional<std::uint32_t> stack = context_.layout.stack_start()) {
      emit_always(access_slot(*this, AccessKind::store, isa::kStackPointerSlot, literal(*stack)));
    }
    return;
  }
  if (frame.uses_stack) {
    caller_stack_ = temporary(Width::narrow);
    emit_always(access_slot(*this, AccessKind::load, isa::kStackPointerSlot, caller_stack_));
  }
  if (!frame.address) emit_always(push(frame_, literal(frame.bytes), frame.alignment));
  if (frame.saved_bytes != 0) emit_always(copy(frame_, literal(0), frame.saved_bytes));
  std::int32_t slot = isa::kCallArea;
  move_register_values(syntax_.results, slot, std::nullopt);
  move_register_values(syntax_.parameters, slot, AccessKind::load);
}

void Translator::emit_epilogue() {
  if (!syntax_.is_kernel) {
    const StackFrame& frame = context_.layout.frame(number());
    if (frame.saved_bytes != 0) emit_always(copy(literal(0), frame_, frame.saved_bytes));
    std::int32_t slot = isa::kCallArea;
    move_register_values(syntax_.results, slot, AccessKind::store);
    if (frame.uses_stack) {
      emit_always(access_slot(*this, AccessKind::store, isa::kStackPointerSlot, caller_stack_));
    }
  }
  emit_always(Builder::perform(syntax_.is_kernel ? isa::exit_threads : isa::return_to_caller,
                               Unit::branch, order::kFence));
}

}  // namespace simtlm::lower

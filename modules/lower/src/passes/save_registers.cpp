// Each function has registers of its own, so only a call that may come back into it loses them.
#include <algorithm>

#include "liveness.hpp"
#include "passes/passes.hpp"
#include "simtlm/base/bits.hpp"

namespace simtlm::lower {
namespace {

using isa::AccessKind;

// Wide registers come first, so that all are aligned.
std::vector<Value> live_values(const Function& function, const LiveSet& live, std::size_t count) {
  std::vector<Value> values;
  for (std::uint32_t reg = 0; reg < count; ++reg) {
    if (live.holds(reg)) values.push_back(function.register_at(reg));
  }
  std::stable_sort(values.begin(), values.end(),
                   [](const Value& a, const Value& b) { return a.width > b.width; });
  return values;
}

unsigned spill_bytes(const Value& value) { return value.width == Width::wide ? 8 : 4; }

std::vector<Instruction> surround(Function& function, Builder& builder, const Instruction& call,
                                  const std::vector<Value>& values) {
  std::int32_t bytes = 0;
  for (const Value& value : values) bytes += spill_bytes(value);
  bytes = round_up(bytes, isa::kCallAlign);
  const Value zero = builder.literal(0);
  const Value pushed = function.new_register(Width::narrow);
  const Value top = function.new_register(Width::narrow);
  const Value base = function.new_register(Width::narrow);

  std::vector<Instruction> before = {Builder::perform(isa::push_stack, Unit::integer, order::kFence,
                                                      {pushed}, {builder.literal(bytes)})};
  before.back().op.mode = isa::kCallAlign;
  std::vector<Instruction> after = {
      Builder::access_local(AccessKind::load, zero, isa::kStackPointerSlot, top, true),
      builder.compute("add.s32", base, {top, builder.literal(-bytes)}),
      Builder::access_local(AccessKind::store, zero, isa::kStackPointerSlot, base, true)};
  std::int32_t offset = 0;
  for (const Value& value : values) {
    const bool is_predicate = value.width == Width::predicate;
    const Value word = is_predicate ? function.new_register(Width::narrow) : value;
    if (is_predicate) {
      before.push_back(builder.compute("selp.b32", word, {builder.literal(1), zero, value}));
    }
    before.push_back(Builder::access_local(AccessKind::store, pushed, offset, word, false));
    after.push_back(Builder::access_local(AccessKind::load, base, offset, word, false));
    if (is_predicate) after.push_back(builder.compute("setp.ne.b32", value, {word, zero}));
    offset += spill_bytes(value);
  }
  before.push_back(call);
  before.insert(before.end(), after.begin(), after.end());
  for (Instruction& instruction : before) instruction.line = call.line;
  return before;
}

}  // namespace

void save_registers_at_calls(Function& function, Builder& builder) {
  const auto reenters = [](const Block& block) {
    return std::any_of(block.code.begin(), block.code.end(),
                       [](const Instruction& instruction) { return instruction.reenters; });
  };
  if (std::none_of(function.blocks.begin(), function.blocks.end(), reenters)) return;
  const std::size_t registers = function.registers.size();
  LiveSet live(function);
  for (std::uint32_t b = 0; b < function.blocks.size(); ++b) {
    std::vector<Instruction>& code = function.blocks[b].code;
    live.start_at_end(b);
    for (std::size_t i = code.size(); i-- > 0;) {
      std::vector<Instruction> sequence;
      if (code[i].reenters) {
        sequence = surround(function, builder, code[i], live_values(function, live, registers));
      }
      live.step_over(code[i]);
      if (!sequence.empty())
        code.insert(code.erase(code.begin() + i), sequence.begin(), sequence.end());
    }
  }
}

}  // namespace simtlm::lower

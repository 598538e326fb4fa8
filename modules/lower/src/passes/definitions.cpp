#include "passes/definitions.hpp"

#include "liveness.hpp"

namespace simtlm::lower {

Definitions::Definitions(Function& function)
    : function_(function),
      single_(find_single_assignments(function)),
      reads_(function.registers.size()),
      last_(function.registers.size()) {
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.code) {
      instruction.for_each_read([&](std::uint32_t reg) { ++reads_[reg]; });
      instruction.for_each_write([&](std::uint32_t reg) { last_[reg].instruction = &instruction; });
    }
  }
}

void Definitions::walk(const std::function<void(Instruction&)>& rewrite) {
  std::uint32_t position = 0;
  for (Block& block : function_.blocks) {
    block_start_ = position + 1;
    for (Instruction& instruction : block.code) {
      rewrite(instruction);
      ++position;
      instruction.for_each_write([&](std::uint32_t reg) { last_[reg] = {&instruction, position}; });
    }
  }
}

const Instruction* Definitions::of(const Value& value) const {
  if (!value.is_register()) return nullptr;
  const Write& write = last_[value.index];
  const bool nearby = write.position >= block_start_;
  if (!(nearby || single_[value.index]) || write.instruction->guard) return nullptr;
  bool unchanged = true;
  write.instruction->for_each_read([&](std::uint32_t reg) {
    unchanged &= nearby ? last_[reg].position < write.position : single_[reg];
  });
  return unchanged ? write.instruction : nullptr;
}

bool Definitions::is_only_use(const Value& value) const {
  return reads_[value.index] == 1 && last_[value.index].position >= block_start_;
}

void replace(Instruction& instruction, Instruction replacement) {
  replacement.guard = instruction.guard;
  replacement.guard_inverted = instruction.guard_inverted;
  replacement.line = instruction.line;
  instruction = std::move(replacement);
}

}  // namespace simtlm::lower

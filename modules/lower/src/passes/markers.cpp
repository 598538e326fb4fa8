// Instructions that real code needs and simtlm does not. They take their slots, and do nothing.
#include <algorithm>

#include "passes/control_flow.hpp"
#include "passes/passes.hpp"
#include "passes/variance.hpp"
#include "recipes.hpp"

namespace simtlm::lower {
namespace {

void prepend(Block& block, const std::vector<Unit>& units) {
  const std::uint32_t line = block.code.empty() ? block.line : block.code.front().line;
  for (const Unit unit : units) block.code.insert(block.code.begin(), idle_step(unit, line));
}

// Volta has a NOP before each barrier.
void pad_barriers(Block& block) {
  std::vector<Instruction> code;
  code.reserve(block.code.size());
  for (Instruction& instruction : block.code) {
    if (instruction.op.perform == isa::barrier) {
      code.push_back(idle_step(Unit::integer, instruction.line));
    }
    code.push_back(std::move(instruction));
  }
  block.code = std::move(code);
}

// The last block before `join` that all its lanes pass, outside the loops that end at it.
std::uint32_t opening_of(const Function& function, const std::vector<std::uint32_t>& dominators,
                         std::uint32_t head, std::uint32_t join) {
  std::uint32_t first = head;
  for (std::uint32_t b = head; b < join; ++b) {
    for (std::uint32_t to : function.blocks[b].successors) first = std::min(first, to - 1);
  }
  std::uint32_t opening = dominators[join];
  while (opening != kNone && opening > first) opening = dominators[opening];
  return opening == kNone ? 0 : opening;
}

}  // namespace

Instruction idle_step(Unit unit, std::uint32_t line) {
  Instruction step;
  step.op.compute = isa::do_nothing;
  step.op.unit = unit;
  step.line = line;
  return step;
}

std::vector<Unit> region_opening(unsigned architecture) {
  const bool clears_barrier = architecture >= kVolta && architecture < kAmpere;
  return std::vector<Unit>(clears_barrier ? 2 : 1, Unit::branch);
}

void mark_regions(Function& function, unsigned architecture) {
  std::vector<Block>& blocks = function.blocks;
  if (architecture >= kVolta && architecture < kTuring) {
    std::for_each(blocks.begin(), blocks.end(), pad_barriers);
  }
  const Variance variance(function);
  const std::vector<std::uint32_t> dominators = immediate_dominators(graph_of(function), 0);
  std::vector<bool> marked(blocks.size());
  for (std::uint32_t head = 0; head < blocks.size(); ++head) {
    const std::uint32_t join = blocks[head].join;
    const bool is_guarded_jump = blocks[head].guard && !blocks[head].targets.empty() &&
                                 variance.is_varying(blocks[head].guard->index);
    if (join == kNone || marked[join] || only_ends(blocks[join]) ||
        !(is_guarded_jump || variance.may_part(blocks[head]))) {
      continue;
    }
    marked[join] = true;
    prepend(blocks[opening_of(function, dominators, head, join)], region_opening(architecture));
    // Before Maxwell, a flag on another instruction closes the region.
    if (architecture >= kMaxwell) prepend(blocks[join], {Unit::branch});
  }
}

// Every kernel sets its stack pointer. Volta's then make their warp converge, and from Ampere on
// they load the descriptor of global memory.
void add_prologue(Function& kernel, unsigned architecture) {
  const bool has_second =
      (architecture >= kVolta && architecture < kTuring) || architecture >= kAmpere;
  if (architecture < kFermi) return;
  prepend(kernel.blocks.front(), std::vector<Unit>(has_second ? 2 : 1, Unit::integer));
}

}  // namespace simtlm::lower

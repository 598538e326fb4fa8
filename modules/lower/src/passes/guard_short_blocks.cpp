#include <algorithm>

#include "passes/passes.hpp"

namespace simtlm::lower {
namespace {

// About the longest that ptxas guards.
constexpr std::size_t kLongestGuarded = 14;

bool ends_in_branch(const Block& block) {
  return !block.targets.empty() && block.code.back().op.perform == isa::branch;
}

// Whether the block follows only `head`, and can run under a guard but for any final branch.
bool can_guard(const Block& block, std::uint32_t head, const Value& guard) {
  if (block.predecessors != std::vector{head} || block.successors.size() != 1) return false;
  if (!block.targets.empty() && !ends_in_branch(block)) return false;
  const auto end = block.code.end() - block.targets.size();
  return std::size_t(end - block.code.begin()) <= kLongestGuarded &&
         std::none_of(
             block.code.begin(), block.code.end(),
             [](const Instruction& instruction) { return instruction.guard.has_value(); }) &&
         std::none_of(block.code.begin(), end, [&](const Instruction& instruction) {
           const std::vector<Value>& results = instruction.results;
           return (instruction.order & order::kFence) != 0 ||
                  ((instruction.order & order::kSequenced) != 0 &&
                   instruction.shape != Shape::access) ||
                  std::find(results.begin(), results.end(), guard) != results.end();
         });
}

void drop_branch(Block& block) {
  block.code.pop_back();
  block.targets.clear();
}

// The head branches round the block after it, to the one after that.
void guard_after(std::vector<Block>& blocks, std::uint32_t head) {
  const std::optional<Value> guard = blocks[head].code.back().guard;
  const bool inverted = blocks[head].code.back().guard_inverted;
  Block& skipped = blocks[head + 1];
  Block& other = blocks[head + 2];
  if (!guard || !can_guard(skipped, head, *guard)) return;

  const bool has_else = !skipped.targets.empty() && skipped.targets[0] == head + 3 &&
                        other.targets.empty() && can_guard(other, head, *guard);
  if (has_else) {
    drop_branch(skipped);
    other.guard = guard;
    other.guard_inverted = inverted;
  }
  // Any other branch that ends the block becomes the one at which lanes part.
  skipped.join = blocks[head].join;
  skipped.guard = guard;
  skipped.guard_inverted = !inverted;
  drop_branch(blocks[head]);
}

}  // namespace

void guard_short_blocks(Function& function) {
  std::vector<Block>& blocks = function.blocks;
  for (std::uint32_t head = 0; head + 2 < blocks.size(); ++head) {
    if (ends_in_branch(blocks[head]) && blocks[head].targets[0] == head + 2)
      guard_after(blocks, head);
  }
}

}  // namespace simtlm::lower

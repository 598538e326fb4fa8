// PTX does not say where a thread waits for another. A loop may, if it holds an atomic with a
// result, a volatile, relaxed or acquiring load, or a sleep.
#include <algorithm>

#include "passes/control_flow.hpp"
#include "passes/passes.hpp"

namespace simtlm::lower {
namespace {

bool polls(const Block& block, bool calls_poll) {
  return std::any_of(block.code.begin(), block.code.end(), [&](const Instruction& instruction) {
    return instruction.polls || (calls_poll && instruction.op.perform == isa::call);
  });
}

bool polls(const Function& function, bool calls_poll) {
  return std::any_of(function.blocks.begin(), function.blocks.end(),
                     [&](const Block& block) { return polls(block, calls_poll); });
}

void place_yields(Function& function, bool calls_poll) {
  std::vector<Block>& blocks = function.blocks;
  const std::vector<std::uint32_t> components = strong_components(graph_of(function));
  std::vector<std::uint32_t> seen(blocks.size(), kNone);
  // Searches back from the loop's last block to its first.
  const auto loop_polls = [&](std::uint32_t first, std::uint32_t last) {
    for (std::vector<std::uint32_t> work = {last}; !work.empty();) {
      const std::uint32_t b = work.back();
      work.pop_back();
      if (seen[b] == last || components[b] != components[first]) continue;
      seen[b] = last;
      if (polls(blocks[b], calls_poll)) return true;
      if (b == first) continue;
      work.insert(work.end(), blocks[b].predecessors.begin(), blocks[b].predecessors.end());
    }
    return false;
  };
  for (std::uint32_t b = 0; b < blocks.size(); ++b) {
    if (blocks[b].targets.empty() || blocks[b].code.back().op.perform != isa::branch) continue;
    const std::uint32_t target = blocks[b].targets[0];
    if (target <= b && loop_polls(target, b))
      blocks[b].code.back().op.perform = isa::yielding_branch;
  }
}

}  // namespace

void place_yields(std::vector<Function>& functions) {
  const bool calls_poll = std::any_of(functions.begin() + 1, functions.end(),
                                      [](const Function& callee) { return polls(callee, false); });
  for (Function& function : functions) {
    if (polls(function, calls_poll)) place_yields(function, calls_poll);
  }
}

}  // namespace simtlm::lower

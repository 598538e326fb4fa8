#include <algorithm>

#include "liveness.hpp"
#include "passes/passes.hpp"

namespace simtlm::lower {
namespace {

// Each round follows dead values one block further back. What is left after these is harmless.
constexpr unsigned kMostRounds = 4;

void make_reduction(Instruction& atomic) {
  isa::MemoryMode mode = atomic.memory();
  mode.kind = static_cast<unsigned>(isa::AccessKind::reduction);
  atomic.op.mode = isa::pack(mode);
  atomic.results.clear();
  atomic.polls = false;
}

bool sweep(Block& block, LiveSet& live) {
  std::vector<Instruction> kept;
  kept.reserve(block.code.size());
  for (auto instruction = block.code.rbegin(); instruction != block.code.rend(); ++instruction) {
    bool wanted = false;
    for (Value& result : instruction->results) {
      if (result.is_register() && !live.holds(result.index)) result = Value::sink(result.width);
      wanted |= result.is_register();
    }
    if (!wanted && !instruction->has_effects()) continue;
    // An atomic that acquires stays one, so that the fence after it waits for its answer.
    const bool fenced = !kept.empty() && kept.back().op.perform == isa::fence;
    if (!wanted && !fenced && instruction->shape == Shape::access &&
        instruction->memory().access() == isa::AccessKind::atomic) {
      make_reduction(*instruction);
    }
    live.step_over(*instruction);
    kept.push_back(std::move(*instruction));
  }
  const bool changed = kept.size() != block.code.size();
  std::reverse(kept.begin(), kept.end());
  block.code = std::move(kept);
  return changed;
}

}  // namespace

void remove_dead_code(Function& function) {
  bool changed = true;
  for (unsigned round = 0; changed && round < kMostRounds; ++round) {
    changed = false;
    LiveSet live(function);
    for (std::uint32_t b = 0; b < function.blocks.size(); ++b) {
      live.start_at_end(b);
      changed |= sweep(function.blocks[b], live);
    }
  }
}

}  // namespace simtlm::lower

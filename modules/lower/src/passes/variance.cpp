#include "passes/variance.hpp"

#include "liveness.hpp"

namespace simtlm::lower {
namespace {

// Each round follows values round one more loop. What is missed after these only looks uniform.
constexpr unsigned kMostRounds = 6;

bool differs_by_lane(const Instruction& instruction) {
  if (instruction.shape != Shape::access) {
    return instruction.op.compute == nullptr && instruction.shape != Shape::block_index;
  }
  return instruction.space == Space::local || instruction.space == Space::generic ||
         instruction.has_effects();
}

}  // namespace

Variance::Variance(const Function& function) : Variance(function, differs_by_lane) {}

Variance::Variance(const Function& function, const std::function<bool(const Instruction&)>& varies)
    : varying_(function.registers.size()), divergent_(function.blocks.size()) {
  const std::vector<bool> single = find_single_assignments(function);
  bool changed = true;
  for (unsigned round = 0; changed && round < kMostRounds; ++round) {
    changed = false;
    for (std::uint32_t b = 0; b < function.blocks.size(); ++b) {
      for (const Instruction& instruction : function.blocks[b].code) {
        const bool differs = reads_varying(instruction) || varies(instruction);
        instruction.for_each_write([&](std::uint32_t reg) {
          if (varying_[reg] || !(differs || (divergent_[b] && !single[reg]))) return;
          varying_[reg] = changed = true;
        });
      }
      if (may_part(function.blocks[b])) mark_region(function, b);
    }
  }
}

bool Variance::reads_varying(const Instruction& instruction) const {
  bool varying = false;
  instruction.for_each_read([&](std::uint32_t reg) { varying |= is_varying(reg); });
  return varying;
}

bool Variance::may_part(const Block& block) const {
  if (block.targets.empty() || !reads_varying(block.code.back())) return false;
  const isa::Performer performer = block.code.back().op.perform;
  return performer == isa::branch || performer == isa::yielding_branch ||
         performer == isa::indexed_branch;
}

// The blocks between a branch and its join.
void Variance::mark_region(const Function& function, std::uint32_t head) {
  const std::uint32_t join = function.blocks[head].join;
  if (join == kNone) return;
  for (std::vector<std::uint32_t> work = function.blocks[head].successors; !work.empty();) {
    const std::uint32_t b = work.back();
    work.pop_back();
    if (b == join || divergent_[b]) continue;
    divergent_[b] = true;
    work.insert(work.end(), function.blocks[b].successors.begin(),
                function.blocks[b].successors.end());
  }
}

}  // namespace simtlm::lower

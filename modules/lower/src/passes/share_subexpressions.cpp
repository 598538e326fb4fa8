// Value numbering. NVIDIA's front end leaves little for it, but special registers are read again
// and again, and matrix fragments and unrolled loops repeat their address arithmetic.
#include <map>
#include <tuple>

#include "liveness.hpp"
#include "passes/control_flow.hpp"
#include "passes/definitions.hpp"
#include "passes/passes.hpp"

namespace simtlm::lower {
namespace {

// A value is kept for no more than so many dominators, since it holds a register meanwhile.
constexpr unsigned kFarthestDominator = 16;
constexpr std::size_t kMostSources = 3;

// A product of floats stays beside its sum, to be fused with it.
bool is_candidate(const Instruction& instruction) {
  return instruction.operation != 0 && instruction.order == order::kPure && !instruction.guard &&
         instruction.results.size() == 1 && instruction.results[0].is_register() &&
         instruction.sources.size() <= kMostSources && instruction.feeders.empty() &&
         instruction.shape != Shape::move && instruction.shape != Shape::float_multiply;
}

class Numbering {
 public:
  Numbering(Function& function, Builder& builder)
      : function_(function),
        builder_(builder),
        single_(find_single_assignments(function)),
        dominators_(immediate_dominators(graph_of(function), 0)),
        written_(function.registers.size()) {
    for (std::uint32_t reg = 0; reg < written_.size(); ++reg) originals_.push_back(reg);
  }

  void run() {
    for (std::uint32_t b = 0; b < function_.blocks.size(); ++b) {
      block_start_ = ++position_;
      for (Instruction& instruction : function_.blocks[b].code) {
        if (is_candidate(instruction) && single_[instruction.results[0].index]) {
          number(instruction, b);
        }
        ++position_;
        instruction.for_each_write([&](std::uint32_t reg) { written_[reg] = position_; });
      }
    }
  }

 private:
  using Key = std::array<std::uint64_t, 1 + kMostSources>;
  struct Known {
    std::uint32_t block;
    std::uint32_t reg;
    isa::Handler compute;  // the forms of one spelling may differ in their operands
  };

  Key key_of(const Instruction& instruction) const {
    Key key = {std::uint64_t{instruction.operation} << 32 | instruction.op.mode};
    for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
      const Value& source = instruction.sources[i];
      const bool changes = source.is_register() && !single_[source.index];
      const std::uint64_t version = changes ? std::max(written_[source.index], block_start_) : 0;
      const std::uint32_t index = source.is_register() ? originals_[source.index] : source.index;
      key[i + 1] = version << 32 | index << 2 | unsigned(source.kind);
    }
    return key;
  }

  bool dominates(std::uint32_t above, std::uint32_t block) const {
    for (unsigned n = 0; n < kFarthestDominator && block != kNone;
         ++n, block = dominators_[block]) {
      if (block == above) return true;
    }
    return false;
  }

  void number(Instruction& instruction, std::uint32_t block) {
    const Value result = instruction.results[0];
    const Known own = {block, result.index, instruction.op.compute};
    const auto [entry, is_new] = known_.try_emplace(key_of(instruction), own);
    Known& known = entry->second;
    if (is_new || !dominates(known.block, block) || known.compute != instruction.op.compute) {
      known = own;
      return;
    }
    originals_[result.index] = known.reg;
    replace(instruction, builder_.move(result, function_.register_at(known.reg)));
  }

  Function& function_;
  Builder& builder_;
  std::vector<bool> single_;
  std::vector<std::uint32_t> dominators_;
  std::vector<std::uint32_t> written_;  // the position of each register's last write
  std::vector<std::uint32_t> originals_;
  std::map<Key, Known> known_;
  std::uint32_t position_ = 0;
  std::uint32_t block_start_ = 0;
};

}  // namespace

void share_subexpressions(Function& function, Builder& builder) {
  Numbering(function, builder).run();
}

}  // namespace simtlm::lower

#include <algorithm>

#include "liveness.hpp"
#include "passes/passes.hpp"
#include "simtlm/base/bits.hpp"

namespace simtlm::lower {
namespace {

constexpr std::size_t kLargestFamily = 64;  // so that a set of its members fits a word

bool is_copy(const Instruction& instruction) {
  return instruction.shape == Shape::move && instruction.results[0].is_register() &&
         instruction.sources[0].is_register();
}

// Only registers that moves link, a family, need to know whether they interfere.
class Coalescer {
 public:
  explicit Coalescer(Function& function)
      : function_(function), registers_(function.registers.size()), families_(registers_.size()) {
    for (std::uint32_t reg = 0; reg < registers_.size(); ++reg) {
      registers_[reg].family = registers_[reg].leader = reg;
    }
  }

  void run() {
    for_each_copy([&](std::uint32_t to, std::uint32_t from) { unite_families(to, from); });
    find_conflicts();
    for_each_copy([&](std::uint32_t to, std::uint32_t from) { try_to_merge(to, from); });
    for (Block& block : function_.blocks) rename(block);
  }

 private:
  struct Register {
    std::uint32_t family = 0;
    std::uint32_t leader = 0;
    std::uint64_t members = 1;  // places in the family, of itself and those merged into it
    std::uint64_t conflicts = 0;
  };

  // Later moves first: a loop's come after those that enter it, and run more often.
  template <typename Visit>
  void for_each_copy(Visit visit) {
    for (auto block = function_.blocks.rbegin(); block != function_.blocks.rend(); ++block) {
      for (const Instruction& instruction : block->code) {
        if (is_copy(instruction)) visit(instruction.results[0].index, instruction.sources[0].index);
      }
    }
  }

  std::vector<std::uint32_t>& family_of(std::uint32_t reg) {
    std::vector<std::uint32_t>& family = families_[registers_[reg].family];
    if (family.empty()) family.push_back(reg);
    return family;
  }

  void unite_families(std::uint32_t a, std::uint32_t b) {
    std::vector<std::uint32_t>& into = family_of(a);
    std::vector<std::uint32_t>& from = family_of(b);
    if (&into == &from || into.size() + from.size() > kLargestFamily) return;
    for (std::uint32_t reg : from) {
      registers_[reg].family = registers_[a].family;
      registers_[reg].members = bit(into.size());
      into.push_back(reg);
    }
    from.clear();
  }

  void find_conflicts() {
    LiveSet live(function_);
    for (std::uint32_t b = 0; b < function_.blocks.size(); ++b) {
      live.start_at_end(b);
      const std::vector<Instruction>& code = function_.blocks[b].code;
      for (auto instruction = code.rbegin(); instruction != code.rend(); ++instruction) {
        const std::uint32_t copied = is_copy(*instruction) ? instruction->sources[0].index : kNone;
        instruction->for_each_write([&](std::uint32_t reg) {
          for (std::uint32_t other : families_[registers_[reg].family]) {
            if (other == reg || other == copied || !live.holds(other)) continue;
            registers_[reg].conflicts |= registers_[other].members;
            registers_[other].conflicts |= registers_[reg].members;
          }
        });
        live.step_over(*instruction);
      }
    }
  }

  std::uint32_t leader_of(std::uint32_t reg) const {
    while (registers_[reg].leader != reg) reg = registers_[reg].leader;
    return reg;
  }

  void try_to_merge(std::uint32_t a, std::uint32_t b) {
    Register& into = registers_[leader_of(a)];
    Register& from = registers_[leader_of(b)];
    if (into.family != from.family || (into.conflicts & from.members) != 0) return;
    into.members |= from.members;
    into.conflicts |= from.conflicts;
    from.leader = into.leader;
  }

  void rename(Block& block) const {
    const auto rename_value = [&](Value& value) {
      if (value.is_register()) value.index = leader_of(value.index);
    };
    for (Instruction& instruction : block.code) {
      std::for_each(instruction.results.begin(), instruction.results.end(), rename_value);
      std::for_each(instruction.sources.begin(), instruction.sources.end(), rename_value);
      if (instruction.guard) rename_value(*instruction.guard);
    }
    const auto is_idle = [](const Instruction& i) {
      return is_copy(i) && i.results[0] == i.sources[0];
    };
    block.code.erase(std::remove_if(block.code.begin(), block.code.end(), is_idle),
                     block.code.end());
  }

  Function& function_;
  std::vector<Register> registers_;
  std::vector<std::vector<std::uint32_t>> families_;
};

}  // namespace

void coalesce_moves(Function& function) { Coalescer(function).run(); }

}  // namespace simtlm::lower

// A machine instruction has room for one literal or constant, besides zero. A store has none.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "passes/passes.hpp"
#include "recipes.hpp"

namespace simtlm::lower {
namespace {

// ptxas would rather load a constant again than hold a register for long.
constexpr std::size_t kLongestReuse = 48;

// The numbers of the sources that have to be in registers.
std::vector<std::size_t> excess_constants(const Instruction& instruction, const Builder& builder) {
  const bool accesses = instruction.shape == Shape::access;
  std::vector<std::size_t> found;
  if (accesses ? instruction.memory().untimed != 0
               : instruction.op.compute == nullptr || !instruction.feeders.empty() ||
                     instruction.shape == Shape::shift_add || instruction.costs.size() > 2 ||
                     instruction.op.unit == Unit::uniform) {
    return found;
  }
  for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
    const Value& source = instruction.sources[i];
    const std::optional<std::uint64_t> bits = builder.literal_of(source);
    const bool is_offset = accesses && i == 0 && bits && instruction.space != Space::global;
    if (source.kind == Value::Kind::constant && source.width != Width::predicate && bits != 0U &&
        !is_offset) {
      found.push_back(i);
    }
  }
  if (!accesses && !found.empty()) found.pop_back();
  return found;
}

// From Hopper on, a parameter is no operand until an LDC or ULDC has loaded it.
void fetch_parameters(const Instruction& instruction, const Builder& builder,
                      std::unordered_set<std::uint32_t>& fetched, std::vector<Instruction>& code) {
  if (builder.architecture() < kHopper) return;
  for (const Value& source : instruction.sources) {
    if (source.kind == Value::Kind::constant && !builder.literal_of(source) &&
        instruction.shape != Shape::move && fetched.insert(source.index).second) {
      code.push_back(idle_step(Unit::integer, instruction.line));
    }
  }
}

}  // namespace

void load_constants(Function& function, Builder& builder) {
  struct Loaded {
    Value reg;
    std::size_t last_use;
  };
  std::unordered_set<std::uint32_t> fetched;
  for (Block& block : function.blocks) {
    std::unordered_map<std::uint32_t, Loaded> loaded;
    std::vector<Instruction> code;
    code.reserve(block.code.size());
    for (Instruction& instruction : block.code) {
      for (const std::size_t index : excess_constants(instruction, builder)) {
        Value& source = instruction.sources[index];
        const auto [entry, is_new] = loaded.try_emplace(source.index);
        if (is_new || code.size() - entry->second.last_use > kLongestReuse) {
          entry->second.reg = function.new_register(source.width);
          code.emplace_back(builder.move(entry->second.reg, source)).line = instruction.line;
        }
        entry->second.last_use = code.size();
        source = entry->second.reg;
      }
      fetch_parameters(instruction, builder, fetched, code);
      code.push_back(std::move(instruction));
    }
    block.code = std::move(code);
  }
}

}  // namespace simtlm::lower

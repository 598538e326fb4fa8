// The last micro-op of an expansion computes. Those before it pass on only their timing, through
// predicates that nothing really writes.
#include <algorithm>
#include <utility>

#include "passes/passes.hpp"
#include "passes/variance.hpp"

namespace simtlm::lower {
namespace {

// A branch ends a basic block of the real code, so nothing moves across it.
void set_cost(Instruction& instruction, const Cost& cost) {
  instruction.op.unit = cost.unit;
  instruction.op.passes = cost.passes;
  instruction.kind = cost.kind;
  if (cost.unit == Unit::branch) instruction.order = order::kFence;
}

void expand(Function& function, Instruction instruction, std::vector<Instruction>& code) {
  const std::vector<Cost> costs = std::move(instruction.costs);
  if (costs.size() > 1) {
    std::vector<Value> inputs;
    std::copy_if(instruction.sources.begin(), instruction.sources.end(), std::back_inserter(inputs),
                 [](const Value& source) { return source.is_register(); });
    std::vector<Value> outputs;  // of the micro-ops that have started since `inputs` were ready
    for (std::size_t i = 0; i < costs.size(); ++i) {
      if (i != 0 && costs[i].chained) inputs = std::exchange(outputs, {});
      if (i + 1 == costs.size()) break;
      Instruction& step = code.emplace_back(idle_step(costs[i].unit, instruction.line));
      step.order = instruction.order & order::kSequenced;
      set_cost(step, costs[i]);
      step.sources = inputs;
      if (costs[i].unit == Unit::branch && i != 0) step.guard = inputs.back();
      step.results = {function.new_register(Width::predicate)};
      outputs.push_back(step.results[0]);
    }
    instruction.sources.insert(instruction.sources.end(), inputs.begin(), inputs.end());
    // Nothing waits for micro-ops that run beside the last one.
    for (std::size_t i = 0; i < outputs.size(); ++i) code[code.size() - 1 - i].results.clear();
  }
  if (!costs.empty()) set_cost(instruction, costs.back());
  code.push_back(std::move(instruction));
}

bool branches(const Instruction& instruction) {
  return std::any_of(instruction.costs.begin(), instruction.costs.end(),
                     [](const Cost& cost) { return cost.unit == Unit::branch; });
}

}  // namespace

void expand_costs(Function& function, unsigned architecture) {
  const Variance variance(function);
  for (Block& block : function.blocks) {
    std::vector<Instruction> code;
    code.reserve(block.code.size());
    for (Instruction& instruction : block.code) {
      if (!branches(instruction) || !variance.reads_varying(instruction)) {
        expand(function, std::move(instruction), code);
        continue;
      }
      for (const Unit unit : region_opening(architecture)) {
        code.push_back(idle_step(unit, instruction.line));
      }
      Instruction closing = idle_step(Unit::branch, instruction.line);
      closing.order = order::kFence;
      closing.sources = instruction.results;
      expand(function, std::move(instruction), code);
      code.push_back(std::move(closing));
    }
    block.code = std::move(code);
  }
}

}  // namespace simtlm::lower

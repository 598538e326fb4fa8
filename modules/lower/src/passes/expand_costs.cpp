// The last micro-op of an expansion computes. Those before it pass on only their timing, through
// predicates that nothing really writes.
#include <utility>

#include "passes/passes.hpp"

namespace simtlm::lower {
namespace {

void expand(Function& function, Instruction instruction, std::vector<Instruction>& code) {
  const std::vector<isa::Cost> costs = std::move(instruction.costs);
  std::vector<Value> inputs = instruction.sources;
  std::vector<Value> outputs;  // of the micro-ops that have started since `inputs` were ready
  for (std::size_t i = 0; i < costs.size(); ++i) {
    if (i != 0 && costs[i].chained) inputs = std::exchange(outputs, {});
    if (i + 1 == costs.size()) break;
    Instruction& step = code.emplace_back();
    step.op.compute = isa::do_nothing;
    step.op.unit = costs[i].unit;
    step.sources = inputs;
    step.results = {function.new_register(Width::predicate)};
    step.line = instruction.line;
    outputs.push_back(step.results[0]);
  }
  if (costs.size() > 1) {
    instruction.sources.insert(instruction.sources.end(), inputs.begin(), inputs.end());
    instruction.op.unit = costs.back().unit;
    // Nothing waits for micro-ops that run beside the last one.
    for (std::size_t i = 0; i < outputs.size(); ++i) code[code.size() - 1 - i].results.clear();
  }
  code.push_back(std::move(instruction));
}

}  // namespace

void expand_costs(Function& function) {
  for (Block& block : function.blocks) {
    std::vector<Instruction> code;
    code.reserve(block.code.size());
    for (Instruction& instruction : block.code) expand(function, std::move(instruction), code);
    block.code = std::move(code);
  }
}

}  // namespace simtlm::lower

// Visits every symbol that a function or variable refers to, so that it can be renumbered.
#pragma once

#include "simtlm/ptx/syntax.hpp"

namespace simtlm::ptx {

template <typename Visit>
void for_each_symbol(Operand& operand, const Visit& visit) {
  if (operand.kind == Operand::Kind::symbol) visit(operand.symbol);
  for (Operand& element : operand.elements) for_each_symbol(element, visit);
}

template <typename Visit>
void for_each_symbol(Variable& variable, const Visit& visit) {
  for (Relocation& relocation : variable.relocations) visit(relocation.symbol);
}

// Guards, parameters and results are left out: they are always the function's own storage.
template <typename Visit>
void for_each_symbol(Function& function, const Visit& visit) {
  for (Instruction& instruction : function.body) {
    for (Operand& operand : instruction.operands) for_each_symbol(operand, visit);
  }
  for (TargetList& list : function.target_lists) {
    for (Symbol& target : list.targets) visit(target);
  }
}

template <typename Visit>
void for_each_symbol(Module& module, const Visit& visit) {
  for (Variable& variable : module.variables) for_each_symbol(variable, visit);
  for (Function& function : module.functions) for_each_symbol(function, visit);
}

}  // namespace simtlm::ptx

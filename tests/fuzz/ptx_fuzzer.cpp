// Any text is either refused, or parsed and linked into a module whose every index is in range.
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "simtlm/ptx/parser.hpp"

namespace simtlm::ptx {
namespace {

void check(const Module& module, const Function& function, Symbol symbol) {
  // In the order of Symbol::Kind.
  const std::size_t counts[] = {function.registers.size(),
                                function.variables.size(),
                                module.variables.size(),
                                module.functions.size(),
                                function.labels.size(),
                                function.target_lists.size(),
                                1};
  if (symbol.index >= counts[static_cast<int>(symbol.kind)]) std::abort();
}

void check(const Module& module, const Function& function, const Operand& operand) {
  if (operand.kind == Operand::Kind::symbol) check(module, function, operand.symbol);
  for (const Operand& element : operand.elements) check(module, function, element);
}

void check(const Module& module) {
  for (const Variable& variable : module.variables) {
    if (variable.initial.size() > variable.bytes) std::abort();
    for (const Relocation& relocation : variable.relocations) {
      if (relocation.offset + relocation.bytes > variable.bytes) std::abort();
      check(module, {}, relocation.symbol);
    }
  }
  for (const Function& function : module.functions) {
    for (const Symbol symbol : function.results) check(module, function, symbol);
    for (const Symbol symbol : function.parameters) check(module, function, symbol);
    for (const TargetList& list : function.target_lists) {
      for (const Symbol symbol : list.targets) check(module, function, symbol);
    }
    for (const Instruction& instruction : function.body) {
      if (instruction.guard) check(module, function, *instruction.guard);
      for (const Operand& operand : instruction.operands) check(module, function, operand);
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const Module module = parse({reinterpret_cast<const char*>(data), size}, "fuzz.ptx");
    check(module);
    check(link({module, module}));
  } catch (const InputError&) {
    // Refusing is a right answer.
  }
  return 0;
}

}  // namespace simtlm::ptx

// The functions that a kernel may reach.
#pragma once

#include <map>
#include <vector>

#include "simtlm/ptx/syntax.hpp"

namespace simtlm::lower {

// The operands of a call.
struct CallSite {
  // Nothing if the instruction is not a well-formed call.
  static std::optional<CallSite> of(const ptx::Instruction& instruction);

  const ptx::Operand* callee = nullptr;
  const ptx::Operand* targets = nullptr;    // for an indirect call
  std::vector<const ptx::Operand*> values;  // results, then arguments
  std::size_t results = 0;
};

class CallGraph {
 public:
  CallGraph(const ptx::Module& module, std::uint32_t kernel);

  // Numbers in the module. The kernel is first.
  const std::vector<std::uint32_t>& functions() const { return functions_; }
  bool is_recursive(std::uint32_t function) const { return nodes_.at(function).recursive; }
  bool may_reenter(std::uint32_t caller, const CallSite& site) const;

 private:
  struct Node {
    std::uint32_t index = 0;  // into functions_
    std::uint32_t component = 0;
    bool recursive = false;
  };

  std::vector<std::uint32_t> callees(const ptx::Function& caller, const CallSite& site) const;

  const ptx::Module& module_;
  // Those whose address the module takes; found at the first indirect call.
  mutable std::optional<std::vector<std::uint32_t>> pointees_;
  std::vector<std::uint32_t> functions_;
  std::map<std::uint32_t, Node> nodes_;
};

// Calls `visit` with each symbol that an operand names.
template <typename Visit>
void for_each_symbol(const ptx::Operand& operand, const Visit& visit) {
  if (operand.kind == ptx::Operand::Kind::symbol) visit(operand.symbol);
  for (const ptx::Operand& element : operand.elements) for_each_symbol(element, visit);
}

}  // namespace simtlm::lower

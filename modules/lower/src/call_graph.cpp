#include "call_graph.hpp"

#include <algorithm>
#include <set>

#include "graph.hpp"

namespace simtlm::lower {
namespace {

using Kind = ptx::Operand::Kind;

std::vector<std::uint32_t> find_pointees(const ptx::Module& module) {
  std::set<std::uint32_t> found;
  const auto note = [&](const ptx::Symbol& symbol) {
    if (symbol.kind == ptx::Symbol::Kind::function) found.insert(symbol.index);
  };
  const auto note_initialisers = [&](const std::vector<ptx::Variable>& variables) {
    for (const ptx::Variable& variable : variables) {
      for (const ptx::Relocation& relocation : variable.relocations) note(relocation.symbol);
    }
  };
  note_initialisers(module.variables);
  for (const ptx::Function& function : module.functions) {
    note_initialisers(function.variables);
    for (const ptx::Instruction& instruction : function.body) {
      if (instruction.opcode == "call") continue;
      for (const ptx::Operand& operand : instruction.operands) for_each_symbol(operand, note);
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

std::optional<CallSite> CallSite::of(const ptx::Instruction& instruction) {
  if (instruction.opcode != "call") return std::nullopt;
  CallSite site;
  auto operand = instruction.operands.begin();
  const auto next_is = [&](Kind kind) {
    return operand != instruction.operands.end() && operand->kind == kind;
  };
  const auto take_list = [&] {
    if (!next_is(Kind::list)) return;
    for (const ptx::Operand& value : operand->elements) site.values.push_back(&value);
    ++operand;
  };
  take_list();
  site.results = site.values.size();
  if (!next_is(Kind::symbol)) return std::nullopt;
  site.callee = &*operand++;
  take_list();
  if (next_is(Kind::symbol)) site.targets = &*operand++;
  if (operand != instruction.operands.end()) return std::nullopt;
  return site;
}

CallGraph::CallGraph(const ptx::Module& module, std::uint32_t kernel)
    : module_(module), functions_{kernel}, nodes_{{kernel, Node{}}} {
  Graph graph;
  while (graph.size() < functions_.size()) {
    const ptx::Function& caller = module.functions[functions_[graph.size()]];
    graph.emplace_back();
    for (const ptx::Instruction& instruction : caller.body) {
      const std::optional<CallSite> site = CallSite::of(instruction);
      if (!site) continue;
      for (std::uint32_t callee : callees(caller, *site)) {
        const auto [node, is_new] = nodes_.emplace(callee, Node{std::uint32_t(functions_.size())});
        if (is_new) functions_.push_back(callee);
        graph.back().push_back(node->second.index);
      }
    }
  }
  const std::vector<std::uint32_t> components = strong_components(graph);
  for (auto& [function, node] : nodes_) {
    node.component = components[node.index];
    for (std::uint32_t callee : graph[node.index]) {
      node.recursive |= components[callee] == node.component;
    }
  }
}

bool CallGraph::may_reenter(std::uint32_t caller, const CallSite& site) const {
  const std::vector<std::uint32_t> candidates = callees(module_.functions[caller], site);
  return std::any_of(candidates.begin(), candidates.end(), [&](std::uint32_t callee) {
    return nodes_.at(callee).component == nodes_.at(caller).component;
  });
}

std::vector<std::uint32_t> CallGraph::callees(const ptx::Function& caller,
                                              const CallSite& site) const {
  std::vector<std::uint32_t> found;
  if (site.callee->symbol.kind == ptx::Symbol::Kind::function) {
    found = {site.callee->symbol.index};
  } else if (site.targets != nullptr && site.targets->symbol.kind == ptx::Symbol::Kind::targets) {
    for (const ptx::Symbol& target : caller.target_lists[site.targets->symbol.index].targets) {
      if (target.kind == ptx::Symbol::Kind::function) found.push_back(target.index);
    }
  }
  if (found.empty()) {
    if (!pointees_) pointees_ = find_pointees(module_);
    found = *pointees_;
  }
  const auto cannot_be_called = [&](std::uint32_t number) {
    const ptx::Function& function = module_.functions[number];
    return !function.has_body || function.is_kernel || function.results.size() != site.results ||
           function.parameters.size() != site.values.size() - site.results;
  };
  found.erase(std::remove_if(found.begin(), found.end(), cannot_be_called), found.end());
  return found;
}

}  // namespace simtlm::lower

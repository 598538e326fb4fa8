#include "passes/control_flow.hpp"

#include <algorithm>

#include "passes/passes.hpp"

namespace simtlm::lower {

void link_blocks(Function& function) {
  std::vector<Block>& blocks = function.blocks;
  std::vector<bool> reached(blocks.size());
  reached[0] = true;
  for (std::vector<std::uint32_t> work = {0}; !work.empty();) {
    const std::uint32_t from = work.back();
    work.pop_back();
    std::vector<std::uint32_t>& successors = blocks[from].successors = blocks[from].targets;
    if (blocks[from].falls_through) successors.push_back(from + 1);
    std::sort(successors.begin(), successors.end());
    successors.erase(std::unique(successors.begin(), successors.end()), successors.end());
    for (std::uint32_t to : successors) {
      blocks[to].predecessors.push_back(from);
      if (!reached[to]) work.push_back(to);
      reached[to] = true;
    }
  }
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    if (!reached[b]) blocks[b] = {};
  }
}

bool only_ends(const Block& block) {
  if (block.code.empty() || !block.successors.empty()) return false;
  const isa::Performer last = block.code.back().op.perform;
  return last == isa::trap || (last == isa::exit_threads && block.code.size() == 1);
}

Graph graph_of(const Function& function) {
  Graph graph;
  for (const Block& block : function.blocks) graph.push_back(block.successors);
  return graph;
}

}  // namespace simtlm::lower

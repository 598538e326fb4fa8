// A branch's join is its immediate post-dominator, once side exits are left out. With them, one
// early return would put every join at the end of the kernel.
#include <algorithm>
#include <tuple>

#include "passes/control_flow.hpp"
#include "passes/passes.hpp"

namespace simtlm::lower {
namespace {

// What the dominator tree says about the code that each block leads to.
class Tails {
 public:
  Tails(const Function& function, const Graph& graph)
      : blocks_(function.blocks), parents_(immediate_dominators(graph, 0)), nodes_(graph.size()) {
    const std::vector<std::uint32_t> order = preorder();
    for (auto b = order.rbegin(); b != order.rend(); ++b) {
      if (*b != 0) nodes_[parents_[*b]].blocks += nodes_[*b].blocks;
    }
    for (auto b = order.rbegin(); b != order.rend(); ++b) summarise(*b);
  }

  // Whether threads that take the edge meet no others before they exit.
  bool is_side_exit(std::uint32_t from, std::uint32_t to) const {
    if (only_ends(blocks_[to])) return true;
    const std::vector<std::uint32_t>& entries = blocks_[to].predecessors;
    return nodes_[to].escapes_to >= nodes_[to].number && !dominates(to, from) &&
           std::all_of(entries.begin(), entries.end(),
                       [&](std::uint32_t entry) { return entry == from || dominates(to, entry); });
  }

  std::uint32_t instructions(std::uint32_t block) const { return nodes_[block].instructions; }

 private:
  struct Node {
    std::uint32_t number = 0;  // in preorder
    // These cover all that the block dominates.
    std::uint32_t blocks = 1;
    std::uint32_t instructions = 0;    // as written, so that unrolling moves no join
    std::uint32_t escapes_to = kNone;  // the lowest number that dominates both ends of an edge
  };

  std::vector<std::uint32_t> preorder() {
    Graph children(nodes_.size());
    for (std::uint32_t b = 0; b < nodes_.size(); ++b) {
      if (parents_[b] != kNone) children[parents_[b]].push_back(b);
    }
    std::vector<std::uint32_t> order;
    for (std::vector<std::uint32_t> work = {0}; !work.empty();) {
      const std::uint32_t b = work.back();
      work.pop_back();
      nodes_[b].number = order.size();
      order.push_back(b);
      work.insert(work.end(), children[b].begin(), children[b].end());
    }
    return order;
  }

  bool dominates(std::uint32_t a, std::uint32_t b) const {
    return nodes_[b].number - nodes_[a].number < nodes_[a].blocks;
  }

  void summarise(std::uint32_t b) {
    const Block& block = blocks_[b];
    Node& node = nodes_[b];
    if (!block.is_copy) node.instructions += block.ptx_instructions;
    if (!block.code.empty() && block.code.back().op.perform == isa::return_to_caller) {
      node.escapes_to = 0;
    }
    for (std::uint32_t to : block.successors) {
      if (only_ends(blocks_[to])) continue;
      const std::uint32_t common = dominates(to, b) ? to : parents_[to];
      node.escapes_to = std::min(node.escapes_to, nodes_[common].number);
    }
    if (b == 0) return;
    Node& parent = nodes_[parents_[b]];
    parent.instructions += node.instructions;
    parent.escapes_to = std::min(parent.escapes_to, node.escapes_to);
  }

  const std::vector<Block>& blocks_;
  std::vector<std::uint32_t> parents_;
  std::vector<Node> nodes_;
};

// Removes side exits, the shortest first, but leaves each block and loop one way on. `exits`
// counts the edges that leave each component.
void remove_side_exits(const Function& function, const std::vector<std::uint32_t>& components,
                       std::vector<std::uint32_t>& exits, Graph& graph) {
  const Tails tails(function, graph);
  std::vector<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> candidates;
  for (std::uint32_t from = 0; from < graph.size(); ++from) {
    for (std::uint32_t to : graph[from]) {
      if (components[from] == components[to]) continue;
      ++exits[components[from]];
      if (tails.is_side_exit(from, to)) candidates.emplace_back(tails.instructions(to), from, to);
    }
  }
  std::sort(candidates.begin(), candidates.end());
  for (const auto& [size, from, to] : candidates) {
    if (exits[components[from]] == 1) continue;
    --exits[components[from]];
    graph[from].erase(std::find(graph[from].begin(), graph[from].end(), to));
  }
}

}  // namespace

void place_joins(Function& function) {
  Graph graph = graph_of(function);
  const std::vector<std::uint32_t> components = strong_components(graph);
  std::vector<std::uint32_t> exits(graph.size());
  remove_side_exits(function, components, exits, graph);

  // The end follows every block with no way on, and the last block of every loop with none.
  const std::uint32_t end = graph.size();
  Graph reversed(end + 1);
  for (std::uint32_t from = end; from-- > 0;) {
    for (std::uint32_t to : graph[from]) reversed[to].push_back(from);
    if (exits[components[from]]++ == 0) reversed[end].push_back(from);
  }
  const std::vector<std::uint32_t> post_dominators = immediate_dominators(reversed, end);
  for (std::uint32_t b = 0; b < end; ++b) {
    // Lanes that take a side exit are not waited for.
    const bool lost_all_but_one = graph[b].size() == 1 && function.blocks[b].successors.size() > 1;
    if (!lost_all_but_one && post_dominators[b] != end)
      function.blocks[b].join = post_dominators[b];
  }
}

}  // namespace simtlm::lower

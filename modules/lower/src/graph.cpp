#include "graph.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dominator_tree.hpp>
#include <boost/graph/strong_components.hpp>

namespace simtlm::lower {
namespace {

using BoostGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;

// Only the edges that `root` reaches: the dominator algorithm mishandles others.
BoostGraph reached_from(const Graph& graph, std::uint32_t root) {
  BoostGraph converted(graph.size());
  std::vector<bool> seen(graph.size());
  seen[root] = true;
  for (std::vector<std::uint32_t> work = {root}; !work.empty();) {
    const std::uint32_t from = work.back();
    work.pop_back();
    for (std::uint32_t to : graph[from]) {
      boost::add_edge(from, to, converted);
      if (!seen[to]) work.push_back(to);
      seen[to] = true;
    }
  }
  return converted;
}

}  // namespace

std::vector<std::uint32_t> immediate_dominators(const Graph& graph, std::uint32_t root) {
  const BoostGraph converted = reached_from(graph, root);
  std::vector<std::size_t> dominators(graph.size(), BoostGraph::null_vertex());
  boost::lengauer_tarjan_dominator_tree(
      converted, root,
      boost::make_iterator_property_map(dominators.begin(), get(boost::vertex_index, converted)));
  return {dominators.begin(), dominators.end()};
}

std::vector<std::uint32_t> strong_components(const Graph& graph) {
  BoostGraph converted(graph.size());
  for (std::size_t from = 0; from < graph.size(); ++from) {
    for (std::uint32_t to : graph[from]) boost::add_edge(from, to, converted);
  }
  std::vector<std::uint32_t> components(graph.size());
  boost::strong_components(converted, boost::make_iterator_property_map(
                                          components.begin(), get(boost::vertex_index, converted)));
  return components;
}

}  // namespace simtlm::lower

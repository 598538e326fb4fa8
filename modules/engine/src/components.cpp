#include "components.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>

namespace simtlm::engine {

std::vector<unsigned> components_of(std::size_t vertices,
                                    const std::vector<std::pair<unsigned, unsigned>>& edges) {
  using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS>;
  const Graph graph(edges.begin(), edges.end(), vertices);
  std::vector<unsigned> component(vertices);
  boost::connected_components(graph, component.data());
  return component;
}

}  // namespace simtlm::engine

// The graph algorithms that lowering takes from Boost.Graph.
#pragma once

#include <cstdint>
#include <vector>

namespace simtlm::lower {

using Graph = std::vector<std::vector<std::uint32_t>>;  // each node's successors

// kNone for the root, and for what it does not reach.
std::vector<std::uint32_t> immediate_dominators(const Graph& graph, std::uint32_t root);

// The number of each node's strongly connected component, which is below the number of nodes.
std::vector<std::uint32_t> strong_components(const Graph& graph);

}  // namespace simtlm::lower

#pragma once

#include "graph.hpp"
#include "ir.hpp"

namespace simtlm::lower {

Graph graph_of(const Function& function);

// Whether lanes that enter the block have no further use for each other.
bool only_ends(const Block& block);

}  // namespace simtlm::lower

#pragma once

#include "graph.hpp"
#include "ir.hpp"

namespace simtlm::lower {

Graph graph_of(const Function& function);

}  // namespace simtlm::lower

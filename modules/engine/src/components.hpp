#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace simtlm::engine {

// Each vertex's connected component. Components are numbered in the order of their first vertex.
std::vector<unsigned> components_of(std::size_t vertices,
                                    const std::vector<std::pair<unsigned, unsigned>>& edges);

}  // namespace simtlm::engine

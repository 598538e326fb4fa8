#pragma once

#include <optional>
#include <vector>

#include "simtlm/platform/platform.hpp"
#include "simtlm/yaml/node.hpp"

namespace simtlm::platform {

// What linking needs to know of a spec, beyond the spec itself.
struct Layout {
  const yaml::Node* node = nullptr;
  unsigned first_instance = 0;
};

// Item `index` of `count` belongs to this one of `groups`: evenly, and in order.
inline unsigned spread(unsigned index, unsigned count, unsigned groups) {
  return std::uint64_t{index} * groups / count;
}

// Refuses a key that is neither reserved nor a block.
void check_top_level_keys(const yaml::Node& root);

// Fills the specs and instances of a platform that has its clocks. Returns each spec's layout.
std::vector<Layout> add_blocks(const yaml::Node& root, const engine::Registry& registry,
                               Platform& platform);

}  // namespace simtlm::platform

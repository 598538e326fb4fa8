#pragma once

#include "simtlm/platform/platform.hpp"

namespace simtlm::yaml {
struct Node;
}

namespace simtlm::platform {

// As load(), for a file in another format: `layer` is what it says, and its place names the file.
Platform load_layer(yaml::Node layer, const std::vector<std::string>& overrides,
                    engine::Registry& registry);

}  // namespace simtlm::platform

#pragma once

#include <functional>

#include "simtlm/platform/platform.hpp"

namespace simtlm::yaml {
struct Node;
}

namespace simtlm::platform {

// What a file says, as YAML would say it. The place of the result names the file.
using LayerReader = std::function<yaml::Node(const std::string& file, const Place& named_at)>;

// As load(), where the file or any of its bases may be in another format.
Platform load_layers(const std::string& source, const std::vector<std::string>& overrides,
                     engine::Registry& registry, const LayerReader& read);

}  // namespace simtlm::platform

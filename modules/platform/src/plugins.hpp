#pragma once

#include <string>
#include <vector>

#include "document.hpp"
#include "simtlm/engine/registry.hpp"

namespace simtlm::platform {

// Loads each library once, for the rest of the process, and lets it add to the registry. Returns
// their absolute paths.
std::vector<std::string> load_plugins(const std::vector<Plugin>& plugins,
                                      engine::Registry& registry);

}  // namespace simtlm::platform

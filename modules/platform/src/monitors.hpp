#pragma once

#include "simtlm/platform/platform.hpp"

namespace simtlm::platform {

// Gives each monitor an instance on every link that it names. They come after all other instances,
// so that no other block's number depends on them.
void place_monitors(Platform& platform);

}  // namespace simtlm::platform

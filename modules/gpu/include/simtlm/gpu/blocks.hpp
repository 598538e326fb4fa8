#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::gpu {

// Adds every block type and policy that simtlm ships, from all modules.
void register_blocks(engine::Registry& registry);

}  // namespace simtlm::gpu

#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::memory {

// Adds l1_cache, l2_slice and dram, with their replacement and scheduling policies.
void register_blocks(engine::Registry& registry);

}  // namespace simtlm::memory

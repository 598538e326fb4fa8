#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::noc {

// Adds junction and crossbar, with their arbitration and address-mapping policies.
void register_blocks(engine::Registry& registry);

}  // namespace simtlm::noc

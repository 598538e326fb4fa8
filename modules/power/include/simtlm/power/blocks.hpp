#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::power {

// power_model, and the monitors that stand in it.
void register_blocks(engine::Registry& registry);

}  // namespace simtlm::power

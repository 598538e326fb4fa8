#pragma once

#include <array>

#include "simtlm/engine/registry.hpp"
#include "simtlm/isa/micro_op.hpp"
#include "simtlm/sm/occupancy.hpp"

namespace simtlm::sm {

// Adds `sm`, `warp_scheduler`, `shared_memory` and the policies for scheduling and coalescing.
void register_blocks(engine::Registry& registry);

// These read the parameters of an `sm`.
Resources resources_of(const engine::Parameters& sm);
std::array<unsigned, isa::kUnits> unit_lanes_of(const engine::Parameters& sm);

}  // namespace simtlm::sm

#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::gpu {

engine::BlockType dispatcher_type();
engine::BlockType copy_engine_type();

void add_round_robin_dispatch(engine::Registry& registry);
void add_greedy_dispatch(engine::Registry& registry);

}  // namespace simtlm::gpu

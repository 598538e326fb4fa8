#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::sm {

engine::BlockType sm_type();
engine::BlockType warp_scheduler_type();
engine::BlockType shared_memory_type();

void add_loose_round_robin(engine::Registry& registry);
void add_greedy_then_oldest(engine::Registry& registry);
void add_two_level(engine::Registry& registry);

}  // namespace simtlm::sm

#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::sm {

engine::BlockType sm_type();
engine::BlockType warp_scheduler_type();
engine::BlockType shared_memory_type();

void add_loose_round_robin(engine::Registry& registry);
void add_greedy_then_oldest(engine::Registry& registry);
void add_two_level(engine::Registry& registry);
void add_strict_coalescing(engine::Registry& registry);
void add_segment_coalescing(engine::Registry& registry);
void add_line_coalescing(engine::Registry& registry);
void add_sector_coalescing(engine::Registry& registry);

}  // namespace simtlm::sm

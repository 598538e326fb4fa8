// What register_blocks() adds, each from a file of its own.
#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::memory {

void register_l1_cache(engine::Registry& registry);
void register_l2_slice(engine::Registry& registry);
void register_dram(engine::Registry& registry);
void register_host_memory(engine::Registry& registry);

void register_lru(engine::Registry& registry);
void register_fifo(engine::Registry& registry);
void register_random(engine::Registry& registry);
void register_frfcfs(engine::Registry& registry);
void register_fcfs(engine::Registry& registry);

}  // namespace simtlm::memory

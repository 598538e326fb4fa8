// What register_blocks() adds, each from a file of its own.
#pragma once

#include "simtlm/engine/registry.hpp"

namespace simtlm::noc {

void register_junction(engine::Registry& registry);
void register_crossbar(engine::Registry& registry);
void register_networks(engine::Registry& registry);
void register_host_link(engine::Registry& registry);

void register_round_robin(engine::Registry& registry);
void register_oldest(engine::Registry& registry);
void register_hashed(engine::Registry& registry);
void register_linear(engine::Registry& registry);

}  // namespace simtlm::noc

#include "simtlm/sm/blocks.hpp"

#include "block_types.hpp"

namespace simtlm::sm {

void register_blocks(engine::Registry& registry) {
  registry.add(sm_type());
  registry.add(warp_scheduler_type());
  registry.add(shared_memory_type());
  add_loose_round_robin(registry);
  add_greedy_then_oldest(registry);
  add_two_level(registry);
  add_strict_coalescing(registry);
  add_segment_coalescing(registry);
  add_line_coalescing(registry);
  add_sector_coalescing(registry);
}

}  // namespace simtlm::sm

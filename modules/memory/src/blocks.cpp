#include "simtlm/memory/blocks.hpp"

#include "catalogue.hpp"

namespace simtlm::memory {

void register_blocks(engine::Registry& registry) {
  for (const auto add :
       {register_lru, register_fifo, register_random, register_frfcfs, register_fcfs,
        register_l1_cache, register_l2_slice, register_dram, register_host_memory}) {
    add(registry);
  }
}

}  // namespace simtlm::memory

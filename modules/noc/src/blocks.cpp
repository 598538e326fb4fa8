#include "simtlm/noc/blocks.hpp"

#include "catalogue.hpp"

namespace simtlm::noc {

void register_blocks(engine::Registry& registry) {
  for (const auto add :
       {register_round_robin, register_oldest, register_hashed, register_linear, register_junction,
        register_crossbar, register_networks, register_host_link}) {
    add(registry);
  }
}

}  // namespace simtlm::noc

// Each round of blocks starts at a pseudo-random channel, which spreads every stride.
#include "catalogue.hpp"
#include "policies/interleaved_mapping.hpp"

namespace simtlm::noc {

void register_hashed(engine::Registry& registry) {
  registry.add_policy<AddressMapping>("hashed", [](unsigned channels, unsigned interleave) {
    return std::make_unique<InterleavedMapping<&Interleaver::hashed>>(channels, interleave);
  });
}

}  // namespace simtlm::noc

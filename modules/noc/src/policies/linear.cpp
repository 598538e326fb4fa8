// Block n goes to channel n modulo the count, so some strides keep to a few channels.
#include "catalogue.hpp"
#include "policies/interleaved_mapping.hpp"

namespace simtlm::noc {

void register_linear(engine::Registry& registry) {
  registry.add_policy<AddressMapping>("linear", [](unsigned channels, unsigned interleave) {
    return std::make_unique<InterleavedMapping<&Interleaver::linear>>(channels, interleave);
  });
}

}  // namespace simtlm::noc

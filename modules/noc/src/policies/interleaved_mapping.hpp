#pragma once

#include "simtlm/base/bits.hpp"
#include "simtlm/base/interleaver.hpp"
#include "simtlm/noc/address_mapping.hpp"

namespace simtlm::noc {

// Deals blocks of addresses out to the channels, in one of Interleaver's ways.
template <Interleaver::Seat (Interleaver::*deal)(std::uint64_t) const>
class InterleavedMapping final : public AddressMapping {
 public:
  InterleavedMapping(unsigned channels, unsigned interleave)
      : channels_(channels), shift_(lowest_bit(interleave)) {}

  Location locate(std::uint64_t address) const override {
    const auto [channel, block] = (channels_.*deal)(address >> shift_);
    return {channel, block << shift_ | (address & (bit(shift_) - 1))};
  }

 private:
  Interleaver channels_;
  unsigned shift_;
};

}  // namespace simtlm::noc

#pragma once

#include <cstdint>

#include "simtlm/isa/access.hpp"

namespace simtlm::sm {

// Counts the passes that an access takes through banks of 32-bit words.
class Banks {
 public:
  static constexpr unsigned kMaxBanks = 64;

  explicit Banks(unsigned count) : count_(count) {}

  // A pass serves one word of each bank, to all the lanes that name it. Atomics cannot share a
  // word. A pass returns at most 256 bytes to the registers, so the half-warps of a 128-bit access
  // go apart.
  unsigned wavefronts(const isa::OnChipAccess& access) const;

 private:
  unsigned passes(const isa::OnChipAccess& access, isa::LaneMask lanes) const;

  unsigned count_;
};

}  // namespace simtlm::sm

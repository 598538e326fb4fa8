#pragma once

#include <array>

#include "ir.hpp"

namespace simtlm::lower {

// Each width has a pool of slots of its own. Were they shared, one lane's 64 bits would overlap
// another's 32, and lanes on different paths would overwrite each other.
struct SlotAssignment {
  std::vector<std::uint32_t> slots;  // for each register, within its width's pool
  std::array<std::uint32_t, isa::kWidths> pool_sizes{};
};

SlotAssignment allocate_registers(const Function& function);

}  // namespace simtlm::lower

// Moves an access's values between registers and bytes.
#pragma once

#include "simtlm/isa/operations.hpp"

namespace simtlm::isa {

// Lane n's bytes are at memory + offsets[n]. `registers` has one operand for each element.
void gather(const Frame& frame, const Operand* registers, MemoryMode mode, const std::byte* memory,
            const std::uint32_t* offsets, LaneMask lanes);
void scatter(const Frame& frame, const Operand* registers, MemoryMode mode, std::byte* memory,
             const std::uint32_t* offsets, LaneMask lanes);

// The offsets of values that lie `stride` apart, which is a power of two up to kMaxLaneBytes.
const std::uint32_t* strided_offsets(unsigned stride);

// Whether elements fill their registers, and so need no conversion.
inline bool fills_registers(MemoryMode mode) {
  return mode.element_bytes == (mode.wide_values ? 8 : 4);
}

}  // namespace simtlm::isa

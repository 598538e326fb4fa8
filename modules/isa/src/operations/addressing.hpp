// Computes and checks the addresses of a memory operation. What returns false has failed the warp.
#pragma once

#include "lane_ops.hpp"
#include "simtlm/isa/operations.hpp"

namespace simtlm::isa {

// The size of the shared, local or constant space.
std::uint32_t size_of(const Warp& warp, Space space);

// The host's bytes at a generic address, or null if the thread may not read them.
const std::byte* find_bytes(const Warp& warp, unsigned lane, std::uint64_t address, unsigned bytes);

// Fills in access.address, given the rest of `access`, which has at least one lane.
Verdict locate(Warp& warp, Space space, const std::uint32_t* base, std::uint32_t offset,
               OnChipAccess& access);
Verdict locate(Warp& warp, Space space, const std::uint64_t* base, std::uint32_t offset,
               OnChipAccess& access);
// It also sets access.allocation. A cp.async may need fewer bytes than its size: `extents`.
bool locate(Warp& warp, const std::uint64_t* base, std::int64_t offset, GlobalAccess& access,
            const std::uint8_t* extents = nullptr);

}  // namespace simtlm::isa

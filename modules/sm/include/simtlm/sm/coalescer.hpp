// Splits a warp's access into requests for whole lines.
#pragma once

#include <array>
#include <cstdint>

#include "simtlm/isa/access.hpp"

namespace simtlm::sm {

constexpr unsigned kHalfWarp = isa::kWarpSize / 2;
constexpr std::array<isa::LaneMask, 2> kHalfWarps = {0x0000FFFF, 0xFFFF0000};

struct LineRequest {
  std::uint64_t line;  // its address
  isa::LaneMask lanes;
  std::uint8_t sectors;
  bool dense;  // the lanes are consecutive, and so are their bytes
};

// Each returns how many of `lines` it filled, in the order of their lowest lanes.
unsigned coalesce(const isa::GlobalAccess& access, isa::Lanes<LineRequest>& lines);

// The same for the active lanes of `part`, with a request for each aligned segment of a line.
unsigned coalesce_part(const isa::GlobalAccess& access, isa::LaneMask part, unsigned segment_bytes,
                       LineRequest* lines);

// Adds sectors until the request is made of aligned pieces of `bytes`, or is the whole line.
void widen(LineRequest& request, unsigned bytes);

// Local memory interleaves the threads' words, so word n of all 32 threads is line n. These lines
// are those of each lane's first word; a wider access goes on in the lines that follow.
unsigned coalesce_local(const isa::OnChipAccess& access, isa::Lanes<LineRequest>& lines);

// Constant memory broadcasts one address at a time.
unsigned serialise_constant(const isa::OnChipAccess& access, isa::Lanes<LineRequest>& lines);

}  // namespace simtlm::sm

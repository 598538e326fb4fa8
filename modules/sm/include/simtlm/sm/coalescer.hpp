// Splits a warp's access into requests for whole lines.
#pragma once

#include <cstdint>

#include "simtlm/isa/access.hpp"

namespace simtlm::sm {

struct LineRequest {
  std::uint64_t line;  // its address
  isa::LaneMask lanes;
  std::uint8_t sectors;
  bool dense;  // the lanes are consecutive, and so are their bytes
};

// Each returns how many of `lines` it filled, in the order of their lowest lanes.
unsigned coalesce(const isa::GlobalAccess& access, isa::Lanes<LineRequest>& lines);

// Local memory interleaves the threads' words, so word n of all 32 threads is line n. These lines
// are those of each lane's first word; a wider access goes on in the lines that follow.
unsigned coalesce_local(const isa::OnChipAccess& access, isa::Lanes<LineRequest>& lines);

// Constant memory broadcasts one address at a time.
unsigned serialise_constant(const isa::OnChipAccess& access, isa::Lanes<LineRequest>& lines);

}  // namespace simtlm::sm

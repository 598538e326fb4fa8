// The loops over 32 lanes that memory operations spend their time in.
#pragma once

#include <cstdint>

#include "simtlm/isa/program.hpp"

namespace simtlm::isa {

// Addresses are valid from `first` to `first + span`, if they have no bit of `misalignment`.
template <typename Address>
struct Bounds {
  Address first;
  Address span;  // below half of the type's range
  Address misalignment;
};

// What holds for all of the chosen lanes' addresses.
struct Verdict {
  bool valid;
  bool uniform;
  bool dense;  // all lanes are chosen, and each lies `misalignment + 1` beyond the one before
};

// Each comes in a form for every HostVectors. No source may overlap a result.
struct LaneOps {
  // out = base + offset, in every lane. `lanes` is not empty.
  Verdict (*address32)(const std::uint32_t* base, std::uint32_t offset,
                       const Bounds<std::uint32_t>& bounds, LaneMask lanes, std::uint32_t* out);
  Verdict (*address64)(const std::uint64_t* base, std::uint64_t offset,
                       const Bounds<std::uint64_t>& bounds, LaneMask lanes, std::uint64_t* out);
  // These change only the chosen lanes.
  void (*copy32)(std::uint32_t* out, const void* in, LaneMask lanes);
  void (*copy64)(std::uint64_t* out, const void* in, LaneMask lanes);
  void (*fill32)(std::uint32_t* out, std::uint32_t value, LaneMask lanes);
  void (*fill64)(std::uint64_t* out, std::uint64_t value, LaneMask lanes);
};

const LaneOps& lane_ops_for(HostVectors vectors);

inline void set_predicate(const Frame& frame, Operand result, LaneMask value, LaneMask lanes) {
  LaneMask& predicate = *frame.out<LaneMask>(result);
  predicate = (predicate & ~lanes) | (value & lanes);
}

}  // namespace simtlm::isa

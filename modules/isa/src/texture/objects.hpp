#pragma once

#include "simtlm/isa/texture_operations.hpp"
#include "simtlm/isa/thread_block.hpp"

namespace simtlm::isa {

// The object that a lane's handle names. Fails the warp, and returns null, if there is none.
const Texture* find_object(Warp& warp, unsigned lane, std::uint64_t handle, bool is_surface);

// Calls `visit(texture, lanes)` once for each object that the lanes name, until the warp fails.
// Returns whether it still runs.
template <typename Visit>
bool for_each_object(Warp& warp, Operand handle, bool is_surface, LaneMask lanes, Visit visit) {
  const auto* handles = warp.frame().in<std::uint64_t>(handle);
  while (lanes != 0 && warp.state() == Warp::State::running) {
    const unsigned first = lowest_bit(lanes);
    LaneMask same = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      same |= LaneMask(handles[lane] == handles[first]) << lane;
    }
    if (const Texture* texture = find_object(warp, first, handles[first], is_surface)) {
      visit(*texture, lanes & same);
    }
    lanes &= ~same;
  }
  return warp.state() == Warp::State::running;
}

inline std::uint64_t start_of_row(const Image& image, std::uint64_t row, std::uint64_t slice) {
  return image.address + (slice * image.size[1] + row) * image.row_pitch;
}

}  // namespace simtlm::isa

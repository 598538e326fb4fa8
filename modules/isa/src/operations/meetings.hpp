// What Warp::settle asks of the operations at which lanes and warps wait for each other.
#pragma once

#include "simtlm/isa/warp.hpp"

namespace simtlm::isa {

// Suspends the lanes that pass the guard; the others wait for them at the next micro-op.
Effects wait(Warp& warp, Step& step, LaneMask lanes, Paths::Wait reason);

// The operation will run again, with the whole warp, and is counted then.
inline Effects await_whole_warp(Warp& warp, Step& step, LaneMask lanes) {
  if (lanes != 0) step.active = 0;
  return wait(warp, step, lanes, Paths::Wait::whole_warp);
}

// Performs each .sync operation whose members have all arrived, and wakes them.
void complete_collectives(Warp& warp);

// Makes the warp arrive at a barrier, if all its lanes have.
Effects reach_barrier(Warp& warp, Step& step);

// Releases the barriers that waited only for a warp that has now exited.
Effects leave_barriers(Warp& warp, Step& step);

}  // namespace simtlm::isa

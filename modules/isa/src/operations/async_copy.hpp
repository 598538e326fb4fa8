#pragma once

#include "simtlm/isa/warp.hpp"

namespace simtlm::isa {

// Writes what a cp.async fetched to shared memory.
void finish_copy(Warp& warp, const GlobalAccess& access);

}  // namespace simtlm::isa

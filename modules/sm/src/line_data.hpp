// Moves bytes between a warp's access and the request for one of its lines.
#pragma once

#include "simtlm/engine/memory_payload.hpp"
#include "simtlm/sm/coalescer.hpp"

namespace simtlm::sm {

// Where lanes write the same byte, the highest lane wins.
void pack_store(const isa::GlobalAccess& access, const LineRequest& line,
                engine::MemoryPayload& request);
// The home reads its operands from the access, and leaves the old values there.
void pack_atomic(isa::GlobalAccess& access, const LineRequest& line,
                 engine::MemoryPayload& request);
void unpack_load(const engine::MemoryPayload& response, isa::LaneMask lanes, bool dense,
                 isa::GlobalAccess& access);

}  // namespace simtlm::sm

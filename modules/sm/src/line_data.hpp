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

// All that a load must remember to take its bytes out of responses.
struct LoadTarget {
  std::byte* values = nullptr;  // lane n's goes to n * bytes
  isa::LaneMask dense = 0;      // the lanes of dense requests
  std::uint8_t bytes = 0;
  isa::Lanes<std::uint8_t> offset;  // in its line; of a dense request, only the first lane's

  void expect(const isa::GlobalAccess& access, const LineRequest& line);
  void unpack(const engine::MemoryPayload& response, isa::LaneMask lanes) const;
};

}  // namespace simtlm::sm

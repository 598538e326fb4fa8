// What a memory instruction asks of the machine.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simtlm/base/atomic_function.hpp"
#include "simtlm/isa/address_space.hpp"
#include "simtlm/isa/micro_op.hpp"

namespace simtlm::isa {

constexpr unsigned kMaxLaneBytes = 16;

enum class AccessKind : std::uint8_t { load, store, atomic, reduction };

// An access to shared, local or constant memory. It is already done; this is for its timing.
struct OnChipAccess {
  alignas(64) Lanes<std::uint32_t> address;  // in the block's, the thread's or the module's space
  LaneMask lanes = 0;
  AccessKind kind = AccessKind::load;
  std::uint8_t bytes = 0;  // per lane
};

// An access to global memory, checked against the allocation table and naturally aligned. The
// machine moves the bytes, at once or later, and then calls Warp::complete.
struct GlobalAccess {
  enum class Caching : std::uint8_t {
    all_levels,
    home_only,  // volatile, relaxed, .cg and .cv
    texture,
    read_only,  // .nc and ldu
  };

  const MicroOp* op = nullptr;
  LaneMask lanes = 0;
  AccessKind kind = AccessKind::load;
  Caching caching = Caching::all_levels;
  std::uint8_t bytes = 0;  // per lane
  AtomicFunction atomic = nullptr;
  // The allocation that holds every lane's bytes, or null if they lie in several. It lasts as
  // AddressSpace::find's result does.
  const Allocation* allocation = nullptr;
  alignas(64) Lanes<std::uint64_t> address;
  // Lane n's value is at n * bytes; for atomics and reductions, at n * kAtomicValueBytes.
  alignas(64) std::array<std::byte, kWarpSize * kMaxLaneBytes> data;

  // What the warp needs to finish a cp.async, which the machine sees as a load.
  struct Copy {
    std::uint32_t group;
    Lanes<std::uint32_t> destination;
    Lanes<std::uint8_t> source_bytes;
  } copy;
  std::uint32_t footprint = 0;  // where the block collects the texels of a texture fetch
};

}  // namespace simtlm::isa

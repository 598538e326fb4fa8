#pragma once

#include "simtlm/isa/thread_block.hpp"
#include "unaligned.hpp"

namespace simtlm::isa {

inline std::uint32_t local_bytes(const Warp& warp) {
  return warp.block().launch().program().local_bytes;
}

inline std::byte* local_memory(const Warp& warp, unsigned lane) {
  return warp.local_memory() + std::size_t{lane} * local_bytes(warp);
}

}  // namespace simtlm::isa

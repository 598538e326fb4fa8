#pragma once

#include <cstring>

#include "simtlm/isa/thread_block.hpp"

namespace simtlm::isa {

inline std::uint32_t local_bytes(const Warp& warp) {
  return warp.block().launch().program().local_bytes;
}

inline std::byte* local_memory(const Warp& warp, unsigned lane) {
  return warp.local_memory() + std::size_t{lane} * local_bytes(warp);
}

template <typename T>
T read_as(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <typename T>
void write_as(std::byte* place, T value) {
  std::memcpy(place, &value, sizeof value);
}

}  // namespace simtlm::isa

// Values in raw memory, at any alignment.
#pragma once

#include <cstddef>
#include <cstring>

namespace simtlm::isa {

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

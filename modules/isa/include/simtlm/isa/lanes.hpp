#pragma once

#include <array>
#include <cstdint>

#include "simtlm/base/bits.hpp"

namespace simtlm::isa {

constexpr unsigned kWarpSize = 32;

using LaneMask = std::uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};

// Quick for a full warp, as most are.
constexpr unsigned count_lanes(LaneMask lanes) {
  return lanes == kAllLanes ? kWarpSize : count_bits(lanes);
}

template <typename T>
using Lanes = std::array<T, kWarpSize>;

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;

  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  // The coordinates of the nth point, with x running fastest.
  Dim3 point(std::uint64_t n) const {
    return {std::uint32_t(n % x), std::uint32_t(n / x % y), std::uint32_t(n / x / y)};
  }
};

}  // namespace simtlm::isa

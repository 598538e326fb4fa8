#pragma once

#include <cstdint>

namespace simtlm {

using Time = std::uint64_t;  // simulated picoseconds
using Cycle = std::uint64_t;

constexpr Time kNanosecond = 1000;
constexpr Time kMicrosecond = 1000 * kNanosecond;
constexpr Time kSecond = 1'000'000 * kMicrosecond;
constexpr std::uint64_t kNever = ~std::uint64_t{0};  // as a time or as a cycle

}  // namespace simtlm

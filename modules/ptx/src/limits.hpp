// Bounds on a module, far above what compilers produce. They keep the stack and memory finite.
#pragma once

#include <cstdint>

namespace simtlm::ptx {

constexpr std::uint64_t kMaxTextBytes = std::uint64_t{1} << 30;
constexpr std::uint64_t kMaxNameBytes = std::uint64_t{1} << 20;
constexpr unsigned kMaxNesting = 200;  // blocks, operands and expressions together
constexpr unsigned kMaxDimensions = 32;
constexpr std::uint64_t kMaxVariableBytes = std::uint64_t{1} << 40;
constexpr std::uint64_t kMaxAlignment = std::uint64_t{1} << 30;

// What a few characters can make the parser produce, summed over the module: initial values,
// the names of a range of variables, and the copies of aliased functions.
constexpr std::uint64_t kMaxExpandedBytes = std::uint64_t{1} << 29;

}  // namespace simtlm::ptx

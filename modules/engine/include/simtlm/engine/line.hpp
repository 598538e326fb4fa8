// The units in which memory is cached and moved.
#pragma once

namespace simtlm::engine {

constexpr unsigned kSectorBytes = 32;
constexpr unsigned kLineSectors = 4;
constexpr unsigned kLineBytes = kSectorBytes * kLineSectors;
constexpr unsigned kAllSectors = (1U << kLineSectors) - 1;

}  // namespace simtlm::engine

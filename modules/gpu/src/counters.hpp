#pragma once

#include <string>
#include <vector>

#include "simtlm/platform/platform.hpp"

namespace simtlm::gpu {

// No block counts this one. A scheduler that holds no warp of a kernel does not run, so these are
// the schedulers' cycles that the other counters leave.
constexpr const char* kIdleStalls = "stalls.idle";

// How many of the schedulers' cycles each count of a counter accounts for.
int scheduler_cycles_of(const std::string& counter);

// All that the platform's blocks count, sorted.
std::vector<std::string> counter_names(const platform::Platform& platform);

}  // namespace simtlm::gpu

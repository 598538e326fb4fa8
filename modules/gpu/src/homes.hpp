#pragma once

#include "simtlm/platform/platform.hpp"

namespace simtlm::gpu {

// Throws InputError unless each address has one home, to which one network gives it. Two homes
// would race for its bytes, and a request keeps its full address through only one network.
void check_homes(const platform::Platform& platform);

}  // namespace simtlm::gpu

#pragma once

#include <string>
#include <vector>

#include "simtlm/gpu/hardware.hpp"

namespace simtlm::gpu {

// The names of what a Sample holds, in its order.
struct SampleLayout {
  std::vector<std::string> components;  // none without power monitors
  std::vector<std::string> counters;
};

SampleLayout sample_layout(const Hardware& hardware);

}  // namespace simtlm::gpu

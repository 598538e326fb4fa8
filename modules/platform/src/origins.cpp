#include "simtlm/platform/platform.hpp"

namespace simtlm::platform {

std::vector<unsigned> origins_of(const Platform& platform, unsigned instance) {
  if (platform.instances[instance].widths.count("in") == 0) return {};
  std::vector<unsigned> origins;
  std::map<unsigned, unsigned> numbers;  // by outermost instance
  for (const Link& link : platform.links) {
    if (link.target.instance != instance || link.target.port != "in") continue;
    unsigned outermost = link.initiator.instance;
    while (const auto parent = platform.instances[outermost].parent) outermost = *parent;
    origins.push_back(numbers.emplace(outermost, numbers.size()).first->second);
  }
  return origins;
}

}  // namespace simtlm::platform

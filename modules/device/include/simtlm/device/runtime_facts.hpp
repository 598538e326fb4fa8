#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace simtlm::device {

// What only the host's CUDA runtime knows, and kernels may ask the device's. The numbers are
// CUDA's. An answer is absent if there is no such attribute or limit.
struct RuntimeFacts {
  int version = 0;
  std::function<std::optional<int>(int attribute)> attribute;
  std::function<std::optional<std::uint64_t>(int limit)> limit;
  std::function<int()> cache_config;
  std::function<std::string(int status)> status_name;
  std::function<std::string(int status)> status_description;
};

}  // namespace simtlm::device

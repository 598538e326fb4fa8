#pragma once

#include <cstdint>

namespace simtlm::device {

// What the device runtime returns to a kernel, with the numbers of cudaError_t. Throwing one ends
// the call.
enum class Status : std::int32_t {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  invalid_direction = 21,
  too_many_pending = 69,
  not_a_kernel = 98,
  invalid_device = 101,
  unsupported_limit = 215,
  invalid_handle = 400,
  out_of_resources = 701,
  not_supported = 801,
};

inline void require(bool condition, Status otherwise = Status::invalid_value) {
  if (!condition) throw Status{otherwise};
}

}  // namespace simtlm::device

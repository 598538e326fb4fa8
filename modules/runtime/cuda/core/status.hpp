// The core speaks the runtime API's status codes. The driver API's have the same numbers.
#pragma once

#include <driver_types.h>

#include <string>

namespace simtlm::cuda {

// Ends an API call with that status.
struct Failure {
  cudaError_t status;
};

[[noreturn]] void fail(cudaError_t status);

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) fail(otherwise);
}

// What a pointer from the program points to.
template <typename T>
T& given(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

template <typename T, typename Value>
void set_if_wanted(T* pointer, Value value) {
  if (pointer != nullptr) *pointer = value;
}

// Tells the user, and ends the call with cudaErrorNotSupported.
[[noreturn]] void unsupported(const std::string& what);

cudaError_t report_unimplemented(const char* function);  // and returns that status

// Each is null if there is no such status.
const char* runtime_name_of(int status);
const char* driver_name_of(int status);
const char* description_of(int status);

}  // namespace simtlm::cuda

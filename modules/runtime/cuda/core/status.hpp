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

struct StatusText {
  const char* runtime_name;
  const char* driver_name;  // null if only the runtime has this status
  const char* description;
};

const StatusText* text_of(int status);  // null for a status that simtlm never returns

}  // namespace simtlm::cuda

#include "runtime/api.hpp"

namespace {

thread_local cudaError_t last_error = cudaSuccess;

constexpr const char* kUnknownStatus = "unrecognized error code";

}  // namespace

cudaError_t simtlm::cuda::remember(cudaError_t status) {
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error = status;
  return status;
}

cudaError_t cudaPeekAtLastError() {
  return last_error != cudaSuccess ? last_error : sticky_status();
}

cudaError_t cudaGetLastError() {
  const cudaError_t status = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return status;
}

cudaError_t cudaDeviceReset() {
  last_error = cudaSuccess;
  return remember(reset_device());
}

const char* cudaGetErrorName(cudaError_t status) {
  const StatusText* text = text_of(status);
  return text != nullptr ? text->runtime_name : kUnknownStatus;
}

const char* cudaGetErrorString(cudaError_t status) {
  const StatusText* text = text_of(status);
  return text != nullptr ? text->description : kUnknownStatus;
}

#include "runtime/api.hpp"

namespace {

thread_local cudaError_t last_error = cudaSuccess;

const char* or_unknown(const char* text) {
  return text != nullptr ? text : "unrecognized error code";
}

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
  return remember(reset_device(current_device()));
}

const char* cudaGetErrorName(cudaError_t status) { return or_unknown(runtime_name_of(status)); }
const char* cudaGetErrorString(cudaError_t status) { return or_unknown(description_of(status)); }

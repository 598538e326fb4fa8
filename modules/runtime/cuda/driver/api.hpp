// What every file of the driver API needs.
#pragma once

#include <cuda.h>

#include "core/process.hpp"

namespace simtlm::cuda {

// The two APIs number their statuses alike, but the runtime has a few finer ones.
inline CUresult result_of(cudaError_t status) {
  if (status == cudaErrorInvalidDeviceFunction) return CUDA_ERROR_INVALID_HANDLE;
  const bool is_shared = driver_name_of(status) != nullptr;
  return is_shared ? static_cast<CUresult>(status) : CUDA_ERROR_INVALID_VALUE;
}

inline CUresult call(Body<Context> body) { return result_of(with_context(body)); }
inline CUresult ask(Body<const gpu::Limits> body) { return result_of(with_limits(body)); }

// Under the process's lock. Fails unless the context exists.
CUdevice device_of(CUcontext context);

}  // namespace simtlm::cuda

// The API's functions have to be global.
using namespace simtlm;
using namespace simtlm::cuda;

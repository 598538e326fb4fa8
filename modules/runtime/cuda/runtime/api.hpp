// What every file of the runtime API needs.
#pragma once

#include <cuda_runtime_api.h>

#include "core/process.hpp"

namespace simtlm::cuda {

// Keeps an error for cudaGetLastError, and returns it.
cudaError_t remember(cudaError_t status);

inline cudaError_t call(Body<Context> body) { return remember(with_context(body)); }
inline cudaError_t ask(Body<const gpu::Limits> body) { return remember(with_limits(body)); }

#if CUDART_VERSION >= 13000
using Location = cudaMemLocation;
#else
using Location = int;
#endif

inline isa::Dim3 dim3_of(dim3 size) { return {size.x, size.y, size.z}; }

// These describe work in the runtime's terms, and fail if it makes no sense.
device::Launch launch_of(Context& context, const cudaKernelNodeParams& parameters);
device::Copy copy_of(Context& context, const device::Copy& copy, cudaMemcpyKind kind);
device::Copy copy_of(Context& context, const cudaMemcpy3DParms& parameters);
device::Copy plain_copy(Context& context, void* to, const void* from, std::size_t bytes,
                        cudaMemcpyKind kind);
device::Copy copy_to_symbol(Context& context, const void* symbol, const void* from,
                            std::size_t bytes, std::size_t offset, cudaMemcpyKind kind);
device::Copy copy_from_symbol(Context& context, void* to, const void* symbol, std::size_t bytes,
                              std::size_t offset, cudaMemcpyKind kind);

}  // namespace simtlm::cuda

// The API's functions have to be global.
using namespace simtlm;
using namespace simtlm::cuda;

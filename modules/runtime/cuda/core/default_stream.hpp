// For the files that are compiled once for each kind of default stream.
#pragma once

#include "core/context.hpp"

namespace simtlm::cuda {

// What the program's stream handle means in this compilation.
static inline cudaStream_t actual(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == nullptr) return cudaStreamPerThread;
#endif
  return stream;
}

static inline When now() { return {actual(nullptr), true}; }
static inline When in(cudaStream_t stream) { return {actual(stream), false}; }

}  // namespace simtlm::cuda

// Every function of NVIDIA's library, as a weak symbol that a real definition replaces. This file
// must not see their declarations.
#include "core/status.hpp"

namespace simtlm::cuda {
cudaError_t remember(cudaError_t status);
}

#define SIMTLM_FUNCTION(name)                                                 \
  extern "C" __attribute__((weak)) cudaError_t name() {                       \
    return simtlm::cuda::remember(simtlm::cuda::report_unimplemented(#name)); \
  }
#include "functions.inc"

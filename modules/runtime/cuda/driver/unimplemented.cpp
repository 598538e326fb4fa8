// Every function of cuda.h, as a weak symbol that a real definition replaces.
#include "core/status.hpp"

#define SIMTLM_FUNCTION(name) \
  extern "C" __attribute__((weak)) int name() { return simtlm::cuda::report_unimplemented(#name); }
#include "functions.inc"

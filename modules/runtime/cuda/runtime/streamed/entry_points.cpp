// The runtime's way to the driver API, which libcu++ takes so as not to link with it.
#include <cuda.h>
#include <dlfcn.h>

#include "core/default_stream.hpp"
#include "runtime/api.hpp"

#if CUDART_VERSION >= 12050

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* outcome) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  void* find = driver != nullptr ? dlsym(driver, "cuGetProcAddress_v2") : nullptr;
  if (find == nullptr) return remember(cudaErrorInsufficientDriver);

  if (flags == cudaEnableDefault && actual(nullptr) == cudaStreamPerThread) {
    flags = cudaEnablePerThreadDefaultStream;
  }
  CUdriverProcAddressQueryResult found = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  const CUresult status =
      reinterpret_cast<decltype(&cuGetProcAddress)>(find)(name, function, version, flags, &found);
  set_if_wanted(outcome, static_cast<cudaDriverEntryPointQueryResult>(found));
  return remember(static_cast<cudaError_t>(status));
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* outcome) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, outcome);
}

#endif

// What the code that nvcc generates calls: before main(), and around each <<<>>>.
#include <array>

#include "runtime/api.hpp"

namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

// A launch's arguments may themselves launch kernels. This is no vector, because global
// destructors launch kernels after a thread's own objects have been destroyed.
thread_local std::array<Configuration, 16> configurations;
thread_local std::size_t depth = 0;

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  void** handle = nullptr;
  with_code([&](Code& code) { handle = handle_of<void**>(code.add_fatbin(wrapper)); });
  return handle;
}

// The library is loaded when it is first used, so there is nothing to finish.
void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

void __cudaUnregisterFatBinary(void** handle) { unregister_library(handle); }

void __cudaRegisterFunction(void** handle, const char* stub, char* /*device_function*/,
                            const char* name, int /*thread_limit*/, uint3* /*thread*/,
                            uint3* /*block*/, dim3* /*block_size*/, dim3* /*grid_size*/,
                            int* /*warp_size*/) {
  with_code([&](Code& code) { code.add_function(code.library(handle), name, stub); });
}

void __cudaRegisterVar(void** handle, char* shadow, char* /*device_address*/, const char* name,
                       int /*external*/, size_t /*bytes*/, int /*constant*/, int /*global*/) {
  with_code([&](Code& code) { code.add_variable(code.library(handle), name, shadow); });
}

void __cudaRegisterManagedVar(void** handle, void** host_pointer, char* /*device_address*/,
                              const char* name, int /*external*/, size_t /*bytes*/,
                              int /*constant*/, int /*global*/) {
  with_code([&](Code& code) { code.library(handle).managed.push_back({name, host_pointer}); });
}

// Comes before the host's first use of a managed variable.
char __cudaInitModule(void** handle) {
  return call([&](Context& context) {
           context.code.module(context.device, context.code.library(handle));
         }) == cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  return remember(
      with_code([&](Code& code) { given(kernel) = handle_of<cudaKernel_t>(code.function(stub)); }));
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  if (depth == configurations.size())
    return remember(report_unimplemented("deeper nesting of <<<>>>"));
  configurations[depth++] = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       void* stream) {
  if (depth == 0) return remember(cudaErrorMissingConfiguration);
  const Configuration& top = configurations[--depth];
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = top.stream;
  return cudaSuccess;
}

}  // extern "C"

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  return __cudaGetKernel(kernel, stub);
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* stub) {
  return __cudaGetKernel(reinterpret_cast<cudaKernel_t*>(function), stub);
}

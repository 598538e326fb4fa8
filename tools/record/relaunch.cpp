// Preloaded into a CUDA program, repeats its first launch for some seconds and ends the program.
// The row that it prints is for `simtlm calibrate watts`.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

using Launch = cudaError_t(const void*, dim3, dim3, void**, size_t, cudaStream_t);

template <typename... Arguments>
[[noreturn]] void relaunch(const char* entry_point, Arguments... arguments) {
  using Clock = std::chrono::steady_clock;
  constexpr double kSeconds = 4;
  constexpr int kBatch = 256;  // between waits, so that the GPU is seldom idle
  auto* const launch = reinterpret_cast<Launch*>(dlsym(RTLD_NEXT, entry_point));
  const auto run = [&](int launches) {
    for (int i = 0; i < launches; ++i) launch(arguments...);
    if (cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess) return;
    std::fputs("relaunch: the kernel failed\n", stderr);
    std::exit(1);
  };
  run(1);
  std::puts("benchmark,launch_s");
  std::fflush(stdout);
  const Clock::time_point start = Clock::now();
  double seconds = 0, launches = 0;
  for (; seconds < kSeconds; launches += kBatch) {
    run(kBatch);
    seconds = std::chrono::duration<double>(Clock::now() - start).count();
  }
  std::printf("%s,%.4g\n", program_invocation_short_name, seconds / launches);
  std::fflush(stdout);
  std::_Exit(0);
}

}  // namespace

// What <<<...>>> calls, before CUDA 13 and since.
extern "C" cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  relaunch(__func__, kernel, grid, block, arguments, shared_bytes, stream);
}

extern "C" cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block,
                                          void** arguments, size_t shared_bytes,
                                          cudaStream_t stream) {
  relaunch(__func__, kernel, grid, block, arguments, shared_bytes, stream);
}

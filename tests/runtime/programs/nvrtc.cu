// Compiles a kernel as it runs, and launches it through the driver API alone.
#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <string>

#include "scenarios.cuh"

// A toolkit need not have a driver library to link with, so functions are found as it runs.
void* entry_point(const char* name) {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  CHECK(library != nullptr);
  const auto find =
      reinterpret_cast<decltype(&cuGetProcAddress)>(dlsym(library, "cuGetProcAddress_v2"));
  void* function = nullptr;
  OK(find(name, &function, CUDA_VERSION, CU_GET_PROC_ADDRESS_DEFAULT, nullptr));
  return function;
}

constexpr const char* kSource = R"(
template <int kScale>
__global__ void sum(int* total) { atomicAdd(total, kScale * threadIdx.x); })";

int main() {
  nvrtcProgram program;
  const char* option = "-arch=compute_75";
  const char* name = nullptr;
  size_t bytes = 0;
  OK(nvrtcCreateProgram(&program, kSource, "sum.cu", 0, nullptr, nullptr));
  OK(nvrtcAddNameExpression(program, "sum<3>"));
  OK(nvrtcCompileProgram(program, 1, &option));
  OK(nvrtcGetLoweredName(program, "sum<3>", &name));
  OK(nvrtcGetPTXSize(program, &bytes));
  std::string ptx(bytes, '\0');
  OK(nvrtcGetPTX(program, ptx.data()));

  CUcontext context;
  CUmodule module;
  CUfunction sum;
  CUdeviceptr word;
  void* arguments[] = {&word};
  int total = 0;
  OK(DRIVER(cuInit)(0));
  OK(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
  OK(DRIVER(cuCtxSetCurrent)(context));
  OK(DRIVER(cuModuleLoadData)(&module, ptx.c_str()));
  OK(DRIVER(cuModuleGetFunction)(&sum, module, name));
  OK(DRIVER(cuMemAlloc)(&word, sizeof total));
  OK(DRIVER(cuMemsetD32)(word, 0, 1));
  OK(DRIVER(cuLaunchKernel)(sum, 1, 1, 1, 100, 1, 1, 0, nullptr, arguments, nullptr));
  OK(DRIVER(cuMemcpyDtoH)(&total, word, sizeof total));
  CHECK(total == 3 * 4950);
  OK(nvrtcDestroyProgram(&program));
}

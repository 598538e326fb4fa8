#include <cuda.h>

#include <cstring>

#include "scenarios.cuh"

void* entry_point(const char* name) {
  void* function = nullptr;
  OK(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
  return function;
}

namespace {

constexpr const char* kPtx = R"(.version 7.0
.target sm_75
.address_size 64
.global .u32 step = 3;
.entry add(.param .u8 unused, .param .u64 word) {
  .reg .b32 %r; .reg .b64 %d;
  ld.param.u64 %d, [word];
  ld.global.u32 %r, [step];
  red.global.add.u32 [%d], %r;
  ret;
}
.entry unknown() { frobnicate; })";

}  // namespace

// The two APIs share memory and streams.
void driver() {
  CUmodule module;
  CUfunction add;
  CUdeviceptr step;
  cudaStream_t stream;
  int* word = device_word();
  char unused = 0;
  void* arguments[] = {&unused, &word};
  CHECK(entry_point("cuNothing") == nullptr);
  const char* name = nullptr;
  OK(DRIVER(cuGetErrorName)(CUDA_ERROR_NO_DEVICE, &name));
  CHECK(std::strcmp(name, "CUDA_ERROR_NO_DEVICE") == 0);
  CHECK(std::strcmp(cudaGetErrorName(cudaErrorNoDevice), "cudaErrorNoDevice") == 0);
  OK(DRIVER(cuInit)(0));
  OK(DRIVER(cuModuleLoadData)(&module, kPtx));
  CHECK(DRIVER(cuModuleGetFunction)(&add, module, "sum") == CUDA_ERROR_NOT_FOUND);
  OK(DRIVER(cuModuleGetFunction)(&add, module, "add"));
  OK(DRIVER(cuModuleGetGlobal)(&step, nullptr, module, "step"));
  OK(cudaStreamCreate(&stream));
  OK(DRIVER(cuLaunchKernel)(add, 2, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
  OK(DRIVER(cuMemsetD32Async)(step, 100, 1, stream));
  OK(DRIVER(cuLaunchKernel)(add, 1, 1, 1, 4, 1, 1, 0, stream, arguments, nullptr));
  CHECK(DRIVER(cuLaunchKernel)(add, 0, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr) ==
        CUDA_ERROR_INVALID_VALUE);
  OK(DRIVER(cuModuleUnload)(module));
  CHECK(DRIVER(cuModuleUnload)(module) == CUDA_ERROR_INVALID_HANDLE);
  CHECK(value_of(word) == 406);
}

void bad_ptx() {
  CUmodule module;
  CUfunction unknown;
  CHECK(DRIVER(cuModuleLoadData)(&module, ".version seven") == CUDA_ERROR_INVALID_PTX);
  OK(DRIVER(cuModuleLoadData)(&module, kPtx));
  OK(DRIVER(cuModuleGetFunction)(&unknown, module, "unknown"));
  for (int twice = 0; twice < 2; ++twice) {
    CHECK(DRIVER(cuLaunchKernel)(unknown, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr) != 0);
  }
}

// For a platform with two GPUs.
void contexts_of_devices() {
  int count = 0, value = 7;
  OK(DRIVER(cuInit)(0));
  OK(DRIVER(cuDeviceGetCount)(&count));
  CHECK(count == 2);
  CUcontext contexts[2], context = nullptr;
  CUdeviceptr words[2];
  for (const CUdevice device : {0, 1}) {
    OK(DRIVER(cuDevicePrimaryCtxRetain)(&contexts[device], device));
    OK(DRIVER(cuCtxPushCurrent)(contexts[device]));
    OK(cudaGetDevice(&count));
    CHECK(count == device);
    OK(DRIVER(cuMemAlloc)(&words[device], sizeof value));
    OK(DRIVER(cuPointerGetAttribute)(&count, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, words[device]));
    CHECK(count == device);
  }
  OK(DRIVER(cuMemcpyHtoD)(words[1], &value, sizeof value));
  OK(DRIVER(cuCtxPopCurrent)(&context));
  OK(cudaGetDevice(&count));
  CHECK(context == contexts[1] && count == 0);
  OK(DRIVER(cuMemcpyPeer)(words[0], contexts[0], words[1], contexts[1], sizeof value));
  CHECK(value_of(reinterpret_cast<int*>(words[0])) == 7);

  OK(cudaSetDevice(1));
  OK(DRIVER(cuCtxGetCurrent)(&context));
  OK(DRIVER(cuCtxGetDevice)(&count));
  CHECK(context == contexts[1] && count == 1);
  CHECK(DRIVER(cuCtxEnablePeerAccess)(contexts[0], 0) == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
}

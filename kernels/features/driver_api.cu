// nvcc: -lcuda
// Loads hand-written PTX through the driver API and computes out = factor * in + bias.
// Stresses contexts, module loading, module globals and both ways of passing kernel arguments.
#include <cuda.h>

#include "../check.cuh"

#define DRIVER_CHECK(call)                                                                       \
  do {                                                                                           \
    const CUresult status_ = (call);                                                             \
    if (status_ != CUDA_SUCCESS) fail("line %d: %s returned %d", __LINE__, #call, int(status_)); \
  } while (0)

static const char kPtx[] = R"(
.version 7.0
.target sm_75
.address_size 64

.visible .global .align 4 .u32 bias = 11;

.visible .entry affine(.param .u32 count, .param .u64 source, .param .u64 result, .param .u32 factor)
{
  .reg .pred %outside;
  .reg .u32 %i, %block, %width, %n, %value, %scale, %shift;
  .reg .u64 %offset, %from, %to;

  mov.u32 %i, %tid.x;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mad.lo.u32 %i, %block, %width, %i;
  ld.param.u32 %n, [count];
  setp.ge.u32 %outside, %i, %n;
  @%outside bra DONE;

  ld.param.u64 %from, [source];
  ld.param.u64 %to, [result];
  ld.param.u32 %scale, [factor];
  mul.wide.u32 %offset, %i, 4;
  add.u64 %from, %from, %offset;
  add.u64 %to, %to, %offset;
  ld.u32 %value, [%from];
  ld.global.u32 %shift, [bias];
  mad.lo.u32 %value, %value, %scale, %shift;
  st.u32 [%to], %value;
DONE:
  ret;
}
)";

struct Arguments {
  uint32_t count;
  CUdeviceptr source, result;
  uint32_t factor;
};

int main() {
  const int n = 1000, block = 128, grid = ceil_div(n, block);
  const size_t bytes = n * sizeof(uint32_t);
  const std::vector<uint32_t> in = Rng().words(n);

  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction affine, missing;
  DRIVER_CHECK(cuInit(0));
  DRIVER_CHECK(cuDeviceGet(&device, 0));
  DRIVER_CHECK(cuDevicePrimaryCtxRetain(&context, device));
  DRIVER_CHECK(cuCtxSetCurrent(context));
  DRIVER_CHECK(cuModuleLoadData(&module, kPtx));
  DRIVER_CHECK(cuModuleGetFunction(&affine, module, "affine"));
  EXPECT(cuModuleGetFunction(&missing, module, "missing") == CUDA_ERROR_NOT_FOUND);

  Arguments arguments{n, 0, 0, 3};
  DRIVER_CHECK(cuMemAlloc(&arguments.source, bytes));
  DRIVER_CHECK(cuMemAlloc(&arguments.result, bytes));
  DRIVER_CHECK(cuMemcpyHtoD(arguments.source, in.data(), bytes));
  const auto launch_and_check = [&](const char* what, void** pointers, void** extra,
                                    uint32_t bias) {
    DRIVER_CHECK(cuMemsetD8(arguments.result, kPoisonByte, bytes));
    DRIVER_CHECK(cuLaunchKernel(affine, grid, 1, 1, block, 1, 1, 0, nullptr, pointers, extra));
    DRIVER_CHECK(cuCtxSynchronize());
    std::vector<uint32_t> got(n), want(n);
    DRIVER_CHECK(cuMemcpyDtoH(got.data(), arguments.result, bytes));
    for (int i = 0; i < n; ++i) want[i] = arguments.factor * in[i] + bias;
    expect_equal(what, got, want);
  };

  void* pointers[] = {&arguments.count, &arguments.source, &arguments.result, &arguments.factor};
  launch_and_check("argument pointers", pointers, nullptr, 11);

  const uint32_t bias = 1234567;
  CUdeviceptr d_bias;
  size_t bias_bytes = 0;
  DRIVER_CHECK(cuModuleGetGlobal(&d_bias, &bias_bytes, module, "bias"));
  EXPECT(bias_bytes == sizeof bias);
  DRIVER_CHECK(cuMemcpyHtoD(d_bias, &bias, sizeof bias));
  arguments.factor = 7;
  size_t size = offsetof(Arguments, factor) + sizeof arguments.factor;  // without tail padding
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &arguments, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  launch_and_check("argument buffer", nullptr, extra, bias);

  DRIVER_CHECK(cuMemFree(arguments.source));
  DRIVER_CHECK(cuMemFree(arguments.result));
  DRIVER_CHECK(cuModuleUnload(module));
  DRIVER_CHECK(cuDevicePrimaryCtxRelease(device));
  return pass();
}

#include "core/default_stream.hpp"
#include "runtime/api.hpp"

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __cudaLaunchKernel __cudaLaunchKernel_ptsz
#endif

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* function,
                                void** arguments) {
  return call([&](Context& context) {
    const cudaLaunchConfig_t& asked = given(configuration);
    device::Launch work = make_launch(context, function, dim3_of(asked.gridDim),
                                      dim3_of(asked.blockDim), asked.dynamicSmemBytes);
    set_arguments(work, arguments, nullptr);
    set_attributes(work, asked.attrs, asked.numAttrs);
    launch(context, std::move(work), actual(asked.stream));
  });
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  const cudaLaunchConfig_t configuration{grid, block, shared_bytes, stream, nullptr, 0};
  return cudaLaunchKernelExC(&configuration, function, arguments);
}

extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block,
                                          void** arguments, size_t shared_bytes,
                                          cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, size_t shared_bytes,
                                        cudaStream_t stream) {
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t configuration{grid, block, shared_bytes, stream, &cooperative, 1};
  return cudaLaunchKernelExC(&configuration, function, arguments);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call([&](Context& context) {
    call_on_host(context, HostCall{&given(function), data}, actual(stream));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return call([&](Context& context) {
    require(callback != nullptr && flags == 0);
    context.streams.uncaptured(actual(stream));
    call_on_host(
        context, [=] { callback(stream, cudaSuccess, data); }, actual(stream));
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call([&](Context& context) { launch_graph(context, executable, actual(stream)); });
}

// An executable graph needs no preparation.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return call([&](Context& context) {
    context.executables.at(executable, cudaErrorInvalidValue);
    context.streams.at(actual(stream));
  });
}

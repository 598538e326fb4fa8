#include "core/default_stream.hpp"
#include "driver/api.hpp"

namespace {

CUresult launch_kernel(CUfunction function, isa::Dim3 grid, isa::Dim3 block, unsigned shared_bytes,
                       CUstream stream, void** arguments, void** extra, bool cooperative) {
  return call([&](Context& context) {
    device::Launch work = make_launch(context, function, grid, block, shared_bytes);
    set_arguments(work, arguments, extra);
    work.cooperative = cooperative;
    launch(context, std::move(work), actual(stream));
  });
}

}  // namespace

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  return launch_kernel(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z},
                       shared_bytes, stream, arguments, extra, false);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void** arguments) {
  return launch_kernel(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z},
                       shared_bytes, stream, arguments, nullptr, true);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* configuration, CUfunction function,
                          void** arguments, void** extra) {
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
  return call([&](Context& context) {
    const CUlaunchConfig& asked = given(configuration);
    device::Launch work =
        make_launch(context, function, {asked.gridDimX, asked.gridDimY, asked.gridDimZ},
                    {asked.blockDimX, asked.blockDimY, asked.blockDimZ}, asked.sharedMemBytes);
    set_arguments(work, arguments, extra);
    set_attributes(work, reinterpret_cast<const cudaLaunchAttribute*>(asked.attrs), asked.numAttrs);
    launch(context, std::move(work), actual(asked.hStream));
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return call([&](Context& context) {
    call_on_host(context, HostCall{&given(function), data}, actual(stream));
  });
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data,
                             unsigned flags) {
  return call([&](Context& context) {
    require(callback != nullptr && flags == 0);
    context.streams.uncaptured(actual(stream));
    call_on_host(
        context, [=] { callback(stream, CUDA_SUCCESS, data); }, actual(stream));
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return call([&](Context& context) { launch_graph(context, executable, actual(stream)); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call([&](Context& context) { context.streams.synchronize(actual(stream)); });
}

CUresult cuStreamQuery(CUstream stream) {
  return call([&](Context& context) { context.streams.query(actual(stream)); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return call([&](Context& context) {
    context.streams.wait(actual(stream), event, flags == CU_EVENT_WAIT_EXTERNAL);
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call([&](Context& context) { context.streams.record(event, actual(stream), false); });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return call([&](Context& context) { given(flags) = context.streams.at(actual(stream)).flags(); });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* current) {
  const CUresult status = call([&](Context& context) { context.streams.at(actual(stream)); });
  return status != CUDA_SUCCESS ? status : cuCtxGetCurrent(current);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode /*mode*/) {
  return call([&](Context& context) { context.streams.begin_capture(actual(stream)); });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return call([&](Context& context) {
    given(graph) = nullptr;
    *graph = context.streams.end_capture(actual(stream));
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return call([&](Context& context) {
    given(status) =
        static_cast<CUstreamCaptureStatus>(context.streams.capture_status(actual(stream)));
  });
}

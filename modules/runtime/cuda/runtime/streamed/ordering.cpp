#include "core/default_stream.hpp"
#include "runtime/api.hpp"

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&](Context& context) { context.streams.synchronize(actual(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call([&](Context& context) { context.streams.query(actual(stream)); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call([&](Context& context) {
    require(flags <= cudaEventWaitExternal);
    context.streams.wait(actual(stream), event, flags == cudaEventWaitExternal);
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return call([&](Context& context) {
    require(flags <= cudaEventRecordExternal);
    context.streams.record(event, actual(stream), flags == cudaEventRecordExternal);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call([&](Context& context) {
    given(priority) = context.streams.at(actual(stream)).queue->priority;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call([&](Context& context) { given(flags) = context.streams.at(actual(stream)).flags(); });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call([&](Context& context) { given(id) = context.streams.at(actual(stream)).id; });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return call([&](Context& context) { context.streams.begin_capture(actual(stream)); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call([&](Context& context) {
    given(graph) = nullptr;
    *graph = context.streams.end_capture(actual(stream));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call(
      [&](Context& context) { given(status) = context.streams.capture_status(actual(stream)); });
}

#if CUDART_VERSION >= 13000

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call(
      [&](Context& context) { given(device) = context.streams.at(actual(stream)).device->gpu(); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edges, size_t* count) {
  return call([&](Context& context) {
    given(status) = context.streams.capture_status(actual(stream));
    if (*status != cudaStreamCaptureStatusActive) return;
    if (edges != nullptr) unsupported("a graph's edge data");
    const Stream& captured = context.streams.at(actual(stream));
    set_if_wanted(id, captured.capture->id);
    set_if_wanted(graph, handle_of<cudaGraph_t>(*captured.capture->graph));
    set_if_wanted(dependencies, reinterpret_cast<const cudaGraphNode_t*>(captured.frontier.data()));
    set_if_wanted(count, captured.frontier.size());
  });
}

#endif

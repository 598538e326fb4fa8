// The calls for streams and events that no default stream bears on.
#include <utility>

#include "runtime/api.hpp"

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call([&](Context& context) {
    require(stream != nullptr);
    *stream = context.streams.create(flags, priority);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, Streams::kLeastPriority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&](Context& context) { context.streams.destroy(stream); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call([&](Context& context) {
    require(event != nullptr);
    *event = context.streams.create_event(flags);
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&](Context& context) { context.streams.destroy_event(event); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&](Context& context) { context.streams.query_event(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&](Context& context) { context.streams.synchronize_event(event); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&](Context& context) {
    given(milliseconds) = context.streams.milliseconds_between(start, end);
  });
}

// Every capture behaves as a relaxed one, so the mode is only handed back.
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  thread_local cudaStreamCaptureMode current = cudaStreamCaptureModeGlobal;
  if (mode == nullptr) return remember(cudaErrorInvalidValue);
  std::swap(*mode, current);
  return cudaSuccess;
}

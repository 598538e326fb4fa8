// The calls for streams, events and graphs that no default stream bears on.
#include "driver/api.hpp"

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return call([&](Context& context) { given(stream) = context.streams.create(flags, priority); });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, Streams::kLeastPriority);
}

CUresult cuStreamDestroy(CUstream stream) {
  return call([&](Context& context) { context.streams.destroy(stream); });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return call([&](Context& context) { given(event) = context.streams.create_event(flags); });
}

CUresult cuEventDestroy(CUevent event) {
  return call([&](Context& context) { context.streams.destroy_event(event); });
}

CUresult cuEventQuery(CUevent event) {
  return call([&](Context& context) { context.streams.query_event(event); });
}

CUresult cuEventSynchronize(CUevent event) {
  return call([&](Context& context) { context.streams.synchronize_event(event); });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return call([&](Context& context) {
    given(milliseconds) = context.streams.milliseconds_between(start, end);
  });
}

CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  return call([&](Context& context) { given(executable) = instantiate(context, graph, flags); });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return call(
      [&](Context& context) { context.executables.remove(executable, cudaErrorInvalidValue); });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return call([&](Context& context) { destroy_graph(context, graph); });
}

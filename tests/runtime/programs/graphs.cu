#include "scenarios.cuh"

namespace {

cudaStream_t new_stream() {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  return stream;
}

cudaEvent_t recorded_in(cudaStream_t stream) {
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  OK(cudaEventRecord(event, stream));
  return event;
}

// Appends `first` in one stream, and then 2 in another.
cudaGraph_t capture_digits(int* word, int first) {
  const cudaStream_t trunk = new_stream(), branch = new_stream();
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, trunk>>>(word, first);
  OK(cudaStreamWaitEvent(branch, recorded_in(trunk)));
  append<<<1, 1, 0, branch>>>(word, 2);
  OK(cudaStreamWaitEvent(trunk, recorded_in(branch)));
  OK(cudaStreamEndCapture(trunk, &graph));
  return graph;
}

}  // namespace

void captured_graph() {
  int* word = device_word();
  cudaGraphExec_t executable;
  cudaGraphExecUpdateResultInfo update;
  OK(cudaGraphInstantiate(&executable, capture_digits(word, 1)));
  CHECK(value_of(word) == 0);
  OK(cudaGraphLaunch(executable, new_stream()));
  OK(cudaGraphExecUpdate(executable, capture_digits(word, 3), &update));
  OK(cudaGraphLaunch(executable, new_stream()));
  CHECK(value_of(word) == 1232);
}

void explicit_graph() {
  int* word = device_word();
  int digit = 7, result = 0;
  void* arguments[] = {&word, &digit};
  cudaKernelNodeParams launch{reinterpret_cast<void*>(append), 1, 1, 0, arguments, nullptr};
  const cudaMemsetParams nine{word, 0, 9, 4, 1, 1};
  cudaGraph_t graph;
  cudaGraphNode_t fill, child, kernel, copy;
  cudaGraphExec_t executable;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &nine));
  OK(cudaGraphAddChildGraphNode(&child, graph, &fill, 1, capture_digits(word, 1)));
  OK(cudaGraphAddKernelNode(&kernel, graph, &child, 1, &launch));
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, &result, word, 4, cudaMemcpyDefault));
  OK(cudaGraphInstantiate(&executable, graph));

  digit = 8;
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaDeviceSynchronize());
  CHECK(result == 9127);
  OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  CHECK(cudaGraphExecKernelNodeSetParams(executable, fill, &launch) == cudaErrorInvalidValue);
  OK(cudaGraphKernelNodeGetParams(kernel, &launch));
  CHECK(launch.func == reinterpret_cast<void*>(append));
  CHECK(*static_cast<int*>(launch.kernelParams[1]) == 7);
  OK(cudaGraphDestroy(graph));
  OK(cudaGraphLaunch(executable, nullptr));
  OK(cudaDeviceSynchronize());
  CHECK(result == 9128);
}

void spoilt_capture() {
  int* word = device_word();
  const cudaStream_t trunk = new_stream(), branch = new_stream();
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemset(word, 0, 4) == cudaErrorStreamCaptureImplicit);
  CHECK(cudaStreamEndCapture(trunk, &graph) == cudaErrorStreamCaptureInvalidated);

  OK(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
  OK(cudaStreamWaitEvent(branch, recorded_in(trunk)));
  append<<<1, 1, 0, branch>>>(word, 1);
  CHECK(cudaStreamEndCapture(trunk, &graph) == cudaErrorStreamCaptureUnjoined);
  CHECK(graph == nullptr && value_of(word) == 0);
}

// Kernels that launch kernels. It runs the scenario that its argument names.
#include <cassert>
#include <cstring>

#include "scenarios.cuh"

namespace {

constexpr int kSlow = 20'000;  // cycles: far longer than a launch takes

__global__ void late_append(int* word, int digit, int delay) {
  for (const long long start = clock64(); clock64() - start < delay;) continue;
  *word = 10 * *word + digit;
}

__global__ void count(int* word) { atomicAdd(word, 1); }

__global__ void middle(int* word) {
  late_append<<<1, 1, 0, cudaStreamFireAndForget>>>(word, 2, kSlow);
}

// Each wrong order lets a quick kernel overtake a slow one.
__global__ void ordered(int* word) {
  late_append<<<1, 1, 0, cudaStreamTailLaunch>>>(word, 5, kSlow);
  late_append<<<1, 1, 0, cudaStreamTailLaunch>>>(word, 6, 0);
  late_append<<<1, 1>>>(word, 1, 2 * kSlow);
  middle<<<1, 1>>>(word);
  late_append<<<1, 1>>>(word, 3, 0);
  cudaStream_t stream;
  cudaEvent_t event;
  assert(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  assert(cudaEventCreateWithFlags(&event, cudaEventDisableTiming) == cudaSuccess);
  assert(cudaEventRecord(event) == cudaSuccess);
  assert(cudaStreamWaitEvent(stream, event, 0) == cudaSuccess);
  late_append<<<1, 1, 0, stream>>>(word, 4, 0);
  assert(cudaEventDestroy(event) == cudaSuccess);
  assert(cudaStreamDestroy(stream) == cudaSuccess);
}

__global__ void await(volatile int* word) {
  while (*word == 0) continue;
}

// The null streams of two blocks are not one stream.
__global__ void two_blocks(int* word) {
  if (blockIdx.x == 0) return await<<<1, 1>>>(word);
  for (const long long start = clock64(); clock64() - start < kSlow;) continue;
  count<<<1, 1>>>(word);
}

__global__ void descend(int* word, int depth) {
  atomicAdd(word, 1);
  if (depth > 1) descend<<<1, 1, 0, cudaStreamTailLaunch>>>(word, depth - 1);
}

__global__ void flood(int* word) {
  count<<<1, 1, 0, cudaStreamTailLaunch>>>(word);
  const cudaError_t status = cudaGetLastError();
  assert(status == cudaSuccess || status == cudaErrorLaunchPendingCountExceeded);
}

__global__ void mistakes(int* word) {
  if (threadIdx.x == 0) count<<<1, 5000>>>(word);
  __syncthreads();
  const cudaError_t own = threadIdx.x == 0 ? cudaErrorInvalidConfiguration : cudaSuccess;
  assert(cudaPeekAtLastError() == own && cudaGetLastError() == own);
  assert(cudaGetLastError() == cudaSuccess);
  cudaStream_t stream;
  assert(cudaStreamCreateWithFlags(&stream, 0) == cudaErrorInvalidValue);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamDestroy(stream);
  count<<<1, 1, 0, stream>>>(word);
  assert(cudaGetLastError() == cudaErrorInvalidResourceHandle);
  assert(cudaMemcpyAsync(word, &stream, 4, cudaMemcpyDeviceToDevice) == cudaErrorInvalidValue);
  void* memory;
  assert(cudaMalloc(&memory, size_t{1} << 40) == cudaErrorMemoryAllocation);
}

__global__ void queries(int* word, int sms, int blocks) {
  int value = -1;
  size_t limit = 0;
  cudaFuncAttributes attributes;
  assert(cudaGetDevice(&value) == cudaSuccess && value == 0);
  cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0);
  assert(value == sms);
  cudaDeviceGetLimit(&limit, cudaLimitDevRuntimePendingLaunchCount);
  assert(limit == 2048);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&value, count, 256, 0);
  assert(value == blocks);
  cudaFuncGetAttributes(&attributes, count);
  assert(attributes.maxThreadsPerBlock == 1024);
  assert(cudaGetErrorName(cudaErrorInvalidValue)[9] == 'I');
  char* bytes;
  assert(cudaMalloc(&bytes, 4) == cudaSuccess);
  cudaMemsetAsync(bytes, 0, 4);
  cudaMemset2DAsync(bytes, 2, 1, 1, 2);
  cudaMemcpyAsync(word, bytes, 4, cudaMemcpyDeviceToDevice);
  assert(cudaGetLastError() == cudaSuccess);
}

__global__ void orphan() { count<<<1, 1>>>(nullptr); }

int* new_word() {
  int* word;
  OK(cudaMallocManaged(&word, sizeof *word));
  *word = 0;
  return word;
}

}  // namespace

int main(int, char** argv) {
  const auto is = [&](const char* name) { return std::strcmp(argv[1], name) == 0; };
  if (is("fault")) {
    orphan<<<1, 1>>>();
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    OK(cudaDeviceReset());
  }
  int* word = new_word();
  int expected = 0;
  if (is("order")) {
    ordered<<<1, 1>>>(word);
    late_append<<<1, 1>>>(word, 7, 0);
    expected = 1234567;
  } else if (is("blocks")) {
    two_blocks<<<2, 1>>>(word);
    expected = 1;
  } else if (is("depth") || is("fault")) {
    descend<<<1, 1>>>(word, expected = std::atoi(argv[2]));
  } else if (is("limit")) {
    OK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, expected = 40));
    flood<<<1, 64>>>(word);
  } else if (is("mistakes")) {
    mistakes<<<1, 2>>>(word);
  } else {
    CHECK(is("queries"));
    int sms, blocks;
    OK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 256, 0));
    queries<<<1, 1>>>(word, sms, blocks);
    expected = 0x00010001;
  }
  OK(cudaDeviceSynchronize());
  CHECK(*word == expected);
}

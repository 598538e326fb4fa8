// Misuses the runtime on purpose and checks the status codes that come back.
// Stresses error state: recoverable errors clear when read, an illegal address poisons the context.
#include "../check.cuh"

#define EXPECT_STATUS(call, expected)                                                             \
  do {                                                                                            \
    const cudaError_t status_ = (call);                                                           \
    if (status_ != (expected))                                                                    \
      fail("line %d: %s returned %d, expected %d", __LINE__, #call, int(status_), int(expected)); \
  } while (0)

// A recoverable error stays pending until cudaGetLastError has returned it once.
#define EXPECT_RECOVERABLE(call, expected)               \
  do {                                                   \
    EXPECT_STATUS(call, expected);                       \
    EXPECT_STATUS(cudaDeviceSynchronize(), cudaSuccess); \
    EXPECT_STATUS(cudaPeekAtLastError(), expected);      \
    EXPECT_STATUS(cudaGetLastError(), expected);         \
    EXPECT_STATUS(cudaGetLastError(), cudaSuccess);      \
  } while (0)

constexpr int kThreads = 32;

__global__ void increment(int* values) { atomicAdd(&values[threadIdx.x % kThreads], 1); }

static void expect_rejected_launch(dim3 grid, dim3 block, size_t shared_bytes, int* values) {
  increment<<<grid, block, shared_bytes>>>(values);
  // Which of these two codes a bad configuration gets depends on the CUDA release.
  const cudaError_t code = cudaPeekAtLastError();
  EXPECT(code == cudaErrorInvalidConfiguration || code == cudaErrorInvalidValue);
  EXPECT_RECOVERABLE(cudaPeekAtLastError(), code);
}

int main() {
  DeviceArray<int> d_values(kThreads, 0);
  expect_rejected_launch(1, 2048, 0, d_values);
  expect_rejected_launch(1, dim3(32, 32, 2), 0, d_values);
  expect_rejected_launch(0, kThreads, 0, d_values);
  expect_rejected_launch(dim3(1, 65536), kThreads, 0, d_values);
  expect_rejected_launch(1, kThreads, 1 << 20, d_values);

  void* pointer = nullptr;
  int devices = 0, value = 0;
  CUDA_CHECK(cudaGetDeviceCount(&devices));
  EXPECT_RECOVERABLE(cudaMalloc(&pointer, size_t(1) << 44), cudaErrorMemoryAllocation);
  EXPECT_RECOVERABLE(cudaSetDevice(devices), cudaErrorInvalidDevice);
  EXPECT_RECOVERABLE(cudaMemcpy(&value, d_values, sizeof value, cudaMemcpyKind(7)),
                     cudaErrorInvalidMemcpyDirection);
  EXPECT(std::strcmp(cudaGetErrorName(cudaErrorMemoryAllocation), "cudaErrorMemoryAllocation") ==
         0);
  EXPECT(std::strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);

  // The device still works, and none of the rejected launches ran.
  increment<<<1, kThreads>>>(d_values);
  CUDA_SYNC();
  expect_equal("values", d_values.to_host(), std::vector<int>(kThreads, 1));

  increment<<<1, kThreads>>>(nullptr);
  EXPECT_STATUS(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorIllegalAddress);
  EXPECT_STATUS(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT_STATUS(cudaMalloc(&pointer, 256), cudaErrorIllegalAddress);
  EXPECT_STATUS(cudaMemcpy(&value, d_values, sizeof value, cudaMemcpyDeviceToHost),
                cudaErrorIllegalAddress);
  return pass();
}

// The kernel that repeats a body under the SM's clock. Nearly every benchmark is one of these.
#pragma once

#include "../../check.cuh"

constexpr int kWarp = 32;
constexpr int kMostThreads = 1024;
constexpr int kLineBytes = 128;

// What a body is given. The compiler knows none of it, so it can fold nothing.
struct Arguments {
  char* data = nullptr;
  uint32_t mask = 0;    // the data's size less one
  uint32_t stride = 1;  // between lanes, in elements
  int lanes = kWarp;    // active in each warp
  int warming_iterations = 1;
  int iterations = 0;
  bool shares_data = true;  // a sweep's warps each come to all of it
  uint32_t one = 1;
  long long* cycles = nullptr;  // of the first block
  uint32_t* sink = nullptr;
};

// The base of a body, which adds a constructor from Arguments, `void iterate()`, and kWork: the
// operations or bytes of one thread in one iteration.
struct Body {
  static constexpr bool kMayIdleLanes = false;
  uint32_t value = 0;
  __device__ uint32_t result() const { return value; }
};

__device__ inline uint32_t lane() { return threadIdx.x % kWarp; }

// A first pass through the same instructions warms the caches.
template <typename B>
__global__ void __launch_bounds__(kMostThreads, 1) repeat(Arguments arguments) {
  if (B::kMayIdleLanes && lane() >= arguments.lanes) return;
  B body(arguments);
  long long start = 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    if (body.result() == 0x5EED5EED) *arguments.sink = 1;  // waits for the last load
    __syncthreads();
    start = clock64();
    __syncthreads();
#pragma unroll 1
    for (int i = pass == 0 ? arguments.warming_iterations : arguments.iterations; i != 0; --i) {
      body.iterate();
    }
  }
  if (body.result() == 0x5EED5EED) *arguments.sink = 1;
  __syncthreads();
  if (threadIdx.x == 0 && blockIdx.x == 0) *arguments.cycles = clock64() - start;
}

// A launch of `repeat`, but for its length.
struct Loop {
  void (*kernel)(Arguments);
  double work;
  int threads;
  int blocks = 1;
  Arguments arguments;

  double work_per_iteration() const { return work * threads * blocks * arguments.lanes / kWarp; }
};

template <typename B>
Loop loop_of(int warps, uint32_t stride = 1) {
  Loop loop{repeat<B>, B::kWork, warps * kWarp};
  loop.arguments.stride = stride;
  return loop;
}

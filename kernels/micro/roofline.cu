// Streams two arrays, with a chosen number of multiply-adds for each pair of elements.
// Usage: roofline [--float] [--elements N] [DEPTH...]. Each thread reads N elements of each array.
// Prints CSV, with one launch for each row.
#include <cstring>

#include "../check.cuh"
#include "event_timer.cuh"

constexpr int kThreads = 256;

template <typename T, int kDepth>
__global__ void roofline(const T* a, const T* b, T* sums, int elements) {
  const size_t first = size_t(blockIdx.x) * kThreads * elements + threadIdx.x;
  a += first;
  b += first;
  T sum = 0;
#pragma unroll 1
  for (int i = 0; i < elements * kThreads; i += 2 * kThreads) {
    const T a0 = a[i], b0 = b[i], a1 = a[i + kThreads], b1 = b[i + kThreads];
    T v0 = a0 - b0, v1 = a1 - b1;
#pragma unroll
    for (int step = 0; step < kDepth; ++step) {
      v0 = v0 * a0 - b0;
      v1 = v1 * a1 - b1;
    }
    sum += v0 + v1;
  }
  sums[blockIdx.x * kThreads + threadIdx.x] = sum;
}

// With a = 1 and b = 1/4, a pair adds 3/4 - depth/4, exactly.
template <typename T, int kDepth>
void measure(int elements) {
  int sms = 0, blocks_per_sm = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, roofline<T, kDepth>,
                                                           kThreads, 0));
  const int blocks = sms * blocks_per_sm;
  const size_t threads = size_t(blocks) * kThreads, pairs = threads * elements;
  DeviceArray<T> a(std::vector<T>(pairs, 1)), b(std::vector<T>(pairs, 0.25)), sums(threads);

  const double seconds = EventTimer().seconds(
      [&] { roofline<T, kDepth><<<blocks, kThreads>>>(a, b, sums, elements); });

  const std::vector<double> wanted(threads, (3.0 - kDepth) / 4 * elements);
  expect_close("sums", sums.to_host(), wanted, 0, 0);
  const double bytes = 2.0 * sizeof(T), flops = 2.0 + 2 * kDepth;
  const double rate = pairs / (seconds * 1e9);
  std::printf("%zu,%d,%d,%.3f,%.0f,%.0f\n", sizeof(T), blocks, kDepth, flops / bytes, bytes * rate,
              flops * rate);
}

template <int... kDepths>
void measure_one_of(int depth, bool single, int elements) {
  const auto run = [&](int known, void (*as_float)(int), void (*as_double)(int)) {
    if (known == depth) (single ? as_float : as_double)(elements);
    return known == depth;
  };
  if (!(run(kDepths, measure<float, kDepths>, measure<double, kDepths>) || ...)) {
    fail("the depth must be 0, 8, 32, 64 or 128");
  }
}

int main(int argc, char** argv) {
  bool single = false;
  int elements = 32;  // far beyond L2; a real card needs thousands for a steady reading
  std::vector<int> depths;
  for (int i = 1; i < argc; ++i) {
    if (std::strcmp(argv[i], "--float") == 0) {
      single = true;
      continue;
    }
    const bool is_count = std::strcmp(argv[i], "--elements") == 0 && i + 1 < argc;
    const char* word = argv[is_count ? ++i : i];
    char rest = 0;
    if (std::sscanf(word, "%9d%c", is_count ? &elements : &depths.emplace_back(), &rest) != 1) {
      fail("'%s' is not a number", word);
    }
  }
  if (elements < 2 || elements > 65536 || elements % 2 != 0) {
    fail("--elements must be even, from 2 to 65536");
  }
  if (depths.empty()) depths = {0, 8, 64};

  std::printf("element_bytes,blocks,fma_depth,flop_per_byte,gb_per_s,gflop_per_s\n");
  for (const int depth : depths) measure_one_of<0, 8, 32, 64, 128>(depth, single, elements);
  return pass();
}

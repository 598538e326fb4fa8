// Load latency against footprint: one thread follows pointers in a fixed random order.
#pragma once

#include "suite.cuh"

template <bool kThroughL1>
struct Chase : Body {
  static constexpr int kWork = 32;
  uintptr_t at;
  __device__ explicit Chase(const Arguments& arguments) : at(uintptr_t(arguments.data)) {}
  __device__ void iterate() {
#pragma unroll
    for (int i = 0; i < kWork; ++i) {
      if (kThroughL1) asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(at));
      if (!kThroughL1) asm volatile("ld.global.cg.u64 %0, [%0];" : "+l"(at));
    }
  }
  __device__ uint32_t result() const { return at; }
};

// The lines are staggered within their strides, so that they spread over the caches' sets.
__device__ inline char* node(char* data, size_t stride, size_t index) {
  return data + index * stride + (index * kLineBytes & stride - 1);
}

// Writes whole sectors, so that no cache has to fetch the rest.
__global__ void link_nodes(char* data, size_t stride, const uint32_t* successors, uint32_t nodes) {
  const uint32_t half = blockIdx.x * blockDim.x + threadIdx.x;
  if (half / 2 >= nodes) return;
  reinterpret_cast<ulonglong2*>(node(data, stride, half / 2))[half % 2] = {
      uintptr_t(node(data, stride, successors[half / 2])), 0};
}

// One cycle through a buffer, with a pointer in every `stride` bytes.
class Ring {
 public:
  Ring(size_t bytes, size_t stride) : nodes_(bytes / stride) {
    std::vector<uint32_t> successors(nodes_);
    Rng rng;
    for (int i = 1; i < nodes_; ++i) {  // Sattolo's shuffle
      successors[i] = i;
      std::swap(successors[i], successors[rng.between(0, i - 1)]);
    }
    CUDA_CHECK(cudaMalloc(&data_, bytes));
    const DeviceArray<uint32_t> on_device(successors);
    link_nodes<<<ceil_div(2 * nodes_, 256), 256>>>(data_, stride, on_device, nodes_);
    CUDA_SYNC();
  }
  Ring(const Ring&) = delete;
  ~Ring() { cudaFree(data_); }

  template <bool kThroughL1>
  double cycles_per_load(Suite& suite, bool after_a_lap = true) const {
    Loop loop = loop_of<Chase<kThroughL1>>(1);
    loop.threads = 1;
    loop.arguments.data = data_;
    const int lap = ceil_div(nodes_, loop.work);
    loop.arguments.warming_iterations = after_a_lap ? lap : 1;
    const int iterations = after_a_lap ? std::clamp(lap, 64, suite.pick(128, 1024)) : lap - 1;
    return suite.cycles(loop, iterations) / (iterations * loop.work);
  }

 private:
  int nodes_;
  char* data_ = nullptr;
};

inline void measure_footprints(Suite& suite) {
  const size_t most = suite.options.full ? 8 * std::max(suite.l2_bytes(), kMiB) : 4 * kMiB;
  for (size_t octave = 4 * kKiB; octave <= most; octave *= 2) {
    // Finely where an L1 or, on a real card, an L2 may end.
    const bool is_fine = octave <= 256 * kKiB || (suite.options.full && octave <= suite.l2_bytes());
    const size_t step = !is_fine ? octave : octave / (octave == 128 * kKiB ? 8 : 4);
    for (size_t bytes = octave; bytes < 2 * octave; bytes += step) {
      suite.report("chase", setting("KiB", bytes / kKiB),
                   Ring(bytes, kLineBytes).cycles_per_load<true>(suite), "cycles");
    }
  }
}

// So few lines that L2 holds them all: what grows with the span is the cost of translation.
inline void measure_pages(Suite& suite, const char* name, size_t stride) {
  const size_t most_nodes = suite.pick(512, 16384);
  for (size_t nodes = 4; nodes <= most_nodes; nodes *= 2) {
    if (nodes * stride > suite.device.totalGlobalMem / 2) break;
    suite.report(name, setting("KiB", nodes * stride / kKiB),
                 Ring(nodes * stride, stride).cycles_per_load<false>(suite), "cycles");
  }
}

inline void measure_latencies(Suite& suite) {
  if (suite.wants("l1.latency", 20)) {
    suite.report("l1.latency", "", Ring(4 * kKiB, kLineBytes).cycles_per_load<true>(suite),
                 "cycles");
  }
  if (suite.wants("l2.latency", 20)) {
    const Ring ring(std::min(kMiB, suite.l2_bytes() / 4), kLineBytes);
    suite.report("l2.latency", "", ring.cycles_per_load<false>(suite), "cycles");
  }
  if (suite.wants("dram.latency")) {
    const Ring ring(8 * kMiB, 8 * kLineBytes);
    suite.evict_l2();
    suite.report("dram.latency", "", ring.cycles_per_load<false>(suite, false), "cycles");
  }
  if (suite.wants("chase")) measure_footprints(suite);
  if (suite.wants("tlb.stride_64KiB")) measure_pages(suite, "tlb.stride_64KiB", 64 * kKiB);
  if (suite.wants("tlb.stride_2MiB")) measure_pages(suite, "tlb.stride_2MiB", 2 * kMiB);
}

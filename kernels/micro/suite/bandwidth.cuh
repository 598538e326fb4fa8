// Bandwidth of L1, L2 and DRAM.
#pragma once

#include "latency.cuh"

enum class Access { through_l1, past_l1, store };

// The warps of the grid take turns at chunks of a buffer, round and round.
template <Access kAccess, int kBytes>
struct Sweep : Body {
  static constexpr int kUnroll = 8, kWork = kUnroll * kBytes, kRowBytes = kWarp * kBytes;
  using Element = std::conditional_t<kBytes == 4, uint32_t, uint4>;
  char* data;
  uint32_t offset, step, mask;

  __device__ explicit Sweep(const Arguments& arguments)
      : data(arguments.data + lane() * arguments.stride * kBytes), mask(arguments.mask) {
    const uint32_t warps = blockDim.x / kWarp;
    offset = (blockIdx.x * warps + threadIdx.x / kWarp) * kUnroll * kRowBytes;
    // A power of two keeps each warp to chunks of its own, where no other has warmed a cache.
    const uint32_t turn = gridDim.x * warps;
    step = (arguments.shares_data ? turn | 1 : 1 << 32 - __clz(turn - 1)) * kUnroll * kRowBytes;
    value = (offset + threadIdx.x) * 0x9E3779B9u;
  }
  __device__ void iterate() {
    Element* chunk = reinterpret_cast<Element*>(data + (offset & mask));
#pragma unroll
    for (int row = 0; row < kUnroll; ++row) access(chunk + row * kWarp);
    offset += step;
  }
  __device__ void access(uint32_t* at) {
    value ^= kAccess == Access::past_l1 ? __ldcg(at) : __ldca(at);
  }
  __device__ void access(uint4* at) {
    if (kAccess == Access::store) return __stcg(at, uint4{value, ~value, offset, step});
    const uint4 loaded = kAccess == Access::past_l1 ? __ldcg(at) : __ldca(at);
    value ^= loaded.x ^ loaded.y ^ loaded.z ^ loaded.w;
  }
};

template <Access kAccess, int kBytes = 16>
Loop sweep_of(const Suite& suite, char* data, size_t bytes, int blocks = 1) {
  Loop loop = suite.fitted(loop_of<Sweep<kAccess, kBytes>>(kWarp));
  loop.blocks = blocks;
  loop.arguments.data = data;
  loop.arguments.mask = bytes - 1;
  return loop;
}

inline void measure_l1(Suite& suite) {
  constexpr size_t kFootprint = 8 * kKiB;
  const DeviceArray<char> data(2 * kFootprint);  // strided lanes reach further
  Loop words = sweep_of<Access::through_l1, 4>(suite, data, kFootprint);
  Loop vectors = sweep_of<Access::through_l1>(suite, data, kFootprint);
  words.arguments.warming_iterations = vectors.arguments.warming_iterations = 8;
  if (suite.wants("l1.load32", 20))
    suite.throughput_against_warps("l1.load32", words, "bytes/cycle");
  if (suite.wants("l1.load128", 20)) {
    suite.throughput_against_warps("l1.load128", vectors, "bytes/cycle");
  }
  if (suite.wants("l1.strided", 20)) {
    for (const int stride : {1, 2, 4, 8, 16, 32, 33}) {
      words.arguments.stride = stride;
      suite.throughput("l1.strided", setting("stride", stride), words, "bytes/cycle");
    }
  }
}

inline void measure_caches(Suite& suite) {
  measure_l1(suite);
  const size_t bytes = power_of_two_below(std::min(4 * kMiB, suite.l2_bytes() / 2));
  const DeviceArray<char> data(bytes);
  const std::pair<const char*, Loop> sweeps[] = {
      {"l2.read", sweep_of<Access::past_l1>(suite, data, bytes)},
      {"l2.write", sweep_of<Access::store>(suite, data, bytes)}};
  for (auto [name, loop] : sweeps) {
    if (!suite.wants(name, 20)) continue;
    suite.launch(loop, bytes / loop.work_per_iteration());
    for (const int sms : std::set{1, suite.pick(1, 2), suite.pick(1, 8), suite.sms()}) {
      loop.blocks = sms;
      suite.report(name, sms == suite.sms() ? "sms=all" : setting("sms", sms),
                   suite.work_per_cycle(loop, suite.pick(sms == 1 ? 8 : 2, 256)), "bytes/cycle");
    }
  }
}

// One double for each thread, as in the stream kernels of the literature.
struct Streams {
  double *a, *b, *c;
};

__device__ inline size_t element() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }
__global__ void stream_read(Streams x) {
  if (__double2hiint(x.b[element()]) == 123) x.a[element()] = x.c[element()];
}
__global__ void stream_write(Streams x) { x.a[element()] = 0.25; }
__global__ void stream_copy(Streams x) { x.a[element()] = x.b[element()]; }

// Unused shared memory keeps an SM to `blocks` blocks.
template <typename Kernel>
int shared_bytes_for(const Suite& suite, Kernel kernel, int blocks) {
  const int bytes = suite.device.sharedMemPerMultiprocessor / (blocks + 1) + kKiB;
  CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  return bytes;
}

inline void measure_stream(Suite& suite, const char* name, void (*kernel)(Streams), int arrays) {
  // Reads need only be cold. Writes reach DRAM once L2 is full, so a quick run has fewer of those.
  const bool writes = kernel != stream_read;
  const size_t bytes = suite.options.full ? std::max(16 * kMiB, 4 * suite.l2_bytes())
                       : writes           ? std::max(2 * kMiB, 2 * suite.l2_bytes() / arrays)
                                          : std::max(2 * kMiB, suite.sms() * 64 * kKiB);
  const DeviceArray<double> a(2 * bytes / sizeof(double)), b(2 * bytes / sizeof(double));
  const int shared_bytes = shared_bytes_for(suite, kernel, 2);
  const int most =
      std::min(suite.device.maxThreadsPerBlock, suite.device.maxThreadsPerMultiProcessor / 2);
  for (const int threads : std::set{32, 64, 128, 256, 384, 512, 768, most}) {
    const bool is_quick = threads == most || (!writes && (threads == 32 || threads % 256 == 0));
    if (threads > most || !(suite.options.full || is_quick)) continue;
    const int blocks =
        std::min<size_t>(bytes / sizeof(double) / threads, suite.device.maxGridSize[0] / 2);
    const double time = suite.extra([&](int times) {
      suite.evict_l2();
      return suite.seconds([&] {
        kernel<<<times * blocks, threads, shared_bytes>>>(Streams{a, b, b});
      });
    });
    suite.report(name, setting("warps", 2 * threads / kWarp),
                 double(blocks) * threads * sizeof(double) * arrays / time / 1e9, "GB/s");
  }
}

inline void measure_dram(Suite& suite) {
  if (suite.wants("dram.read")) measure_stream(suite, "dram.read", stream_read, 1);
  if (suite.wants("dram.write")) measure_stream(suite, "dram.write", stream_write, 1);
  if (suite.wants("dram.copy")) measure_stream(suite, "dram.copy", stream_copy, 2);
}

// Shared and constant memory: latency, bandwidth, and what lanes that differ cost.
#pragma once

#include "suite.cuh"

constexpr int kSharedWords = 2048;
constexpr int kStrides[] = {1, 2, 4, 8, 16, 32};

// The address of a lane's element in shared memory, where each word holds its own address.
__device__ inline uint32_t shared_element(const Arguments& arguments, int element_bytes) {
  __shared__ __align__(16) uint32_t words[kSharedWords];
  const uint32_t base = __cvta_generic_to_shared(words);
  for (int i = threadIdx.x; i < kSharedWords; i += blockDim.x) words[i] = base + i * 4;
  __syncthreads();
  return base + lane() * arguments.stride * element_bytes;
}

struct SharedChase : Body {
  static constexpr int kWork = 64;
  __device__ explicit SharedChase(const Arguments& arguments) {
    value = shared_element(arguments, 4);
  }
  __device__ void iterate() {
#pragma unroll
    for (int i = 0; i < kWork; ++i) asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(value));
  }
};

template <int kBytes>
struct SharedLoads : Body {
  static constexpr int kUnroll = 32, kWork = kUnroll * kBytes;
  uint32_t address;
  __device__ explicit SharedLoads(const Arguments& arguments)
      : address(shared_element(arguments, kBytes)) {}
  __device__ void iterate() {
#pragma unroll
    for (int i = 0; i < kUnroll; ++i) {
      const uint32_t at = address + i % 8 * 512;
      uint4 v{};
      if (kBytes == 4) asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(v.x) : "r"(at));
      if (kBytes == 8) {
        asm volatile("ld.volatile.shared.v2.u32 {%0,%1}, [%2];" : "=r"(v.x), "=r"(v.y) : "r"(at));
      }
      if (kBytes == 16) {
        asm volatile("ld.volatile.shared.v4.u32 {%0,%1,%2,%3}, [%4];"
                     : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                     : "r"(at));
      }
      value ^= v.x;
    }
  }
};

struct SharedStores : Body {
  static constexpr int kUnroll = 32, kWork = kUnroll * 4;
  uint32_t address;
  __device__ explicit SharedStores(const Arguments& arguments)
      : address(shared_element(arguments, 4)) {
    value = threadIdx.x * 0x9E3779B9u;
  }
  __device__ void iterate() {
#pragma unroll
    for (int i = 0; i < kUnroll; ++i) {
      asm volatile("st.volatile.shared.u32 [%0], %1;" ::"r"(address + i % 8 * 512), "r"(value));
    }
  }
};

inline void measure_shared_memory(Suite& suite) {
  if (suite.wants("shared.latency")) {
    for (const int stride : kStrides) {
      suite.latency("shared.latency", setting("stride", stride), loop_of<SharedChase>(1, stride));
    }
  }
  const std::pair<const char*, Loop> sweeps[] = {{"shared.load32", loop_of<SharedLoads<4>>(1)},
                                                 {"shared.load64", loop_of<SharedLoads<8>>(1)},
                                                 {"shared.load128", loop_of<SharedLoads<16>>(1)},
                                                 {"shared.store32", loop_of<SharedStores>(1)}};
  for (const auto& [name, loop] : sweeps) {
    if (suite.wants(name)) suite.throughput_against_warps(name, loop, "bytes/cycle");
  }
  if (suite.wants("shared.conflicts")) {
    for (const int stride : {0, 1, 2, 3, 4, 8, 16, 32}) {
      suite.throughput("shared.conflicts", setting("stride", stride),
                       suite.fitted(loop_of<SharedLoads<4>>(16, stride)), "bytes/cycle");
    }
  }
}

constexpr int kConstantBytes = 32 << 10;
__constant__ uint32_t constant_words[kConstantBytes / 4];

__device__ inline uint32_t constant_at(uint32_t offset) {
  return *reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(constant_words) + offset);
}

// The lanes of a warp follow `stride` different chains, and a thread `kChains` of them.
template <int kChains>
struct ConstantChase : Body {
  static constexpr int kWork = 64;
  uint32_t offsets[kChains];
  __device__ explicit ConstantChase(const Arguments& arguments) {
    for (int i = 0; i < kChains; ++i) offsets[i] = (lane() & arguments.stride - 1) * 4 + i * 128;
  }
  __device__ void iterate() {
#pragma unroll
    for (int i = 0; i < kWork; ++i) offsets[i % kChains] = constant_at(offsets[i % kChains]);
  }
  __device__ uint32_t result() const {
    uint32_t all = 0;
    for (const uint32_t offset : offsets) all ^= offset;
    return all;
  }
};

// Makes each word hold the offset of the one a line further on.
inline void link_constants(uint32_t bytes) {
  std::vector<uint32_t> words(bytes / 4);
  for (uint32_t i = 0; i < words.size(); ++i) words[i] = (i * 4 + kLineBytes) % bytes;
  CUDA_CHECK(cudaMemcpyToSymbol(constant_words, words.data(), bytes));
}

inline void measure_constant_memory(Suite& suite) {
  if (suite.wants("constant.latency")) {
    for (uint32_t bytes = kKiB; bytes <= kConstantBytes; bytes *= 2) {
      link_constants(bytes);
      Loop loop = loop_of<ConstantChase<1>>(1);
      loop.arguments.warming_iterations = ceil_div(bytes / kLineBytes, loop.work);
      suite.latency("constant.latency", setting("KiB", bytes / kKiB), loop);
    }
  }
  if (suite.wants("constant.throughput")) {
    link_constants(kKiB);
    for (const int addresses : {1, 2, 8, 32}) {
      suite.throughput("constant.throughput", setting("addresses", addresses),
                       suite.fitted(loop_of<ConstantChase<4>>(16, addresses)), "lanes/cycle");
    }
  }
}

// Atomic additions in shared and global memory. A stride of 0 puts every lane on one address.
#pragma once

#include "on_chip.cuh"

template <bool kDependent>
struct SharedAtomics : Body {
  static constexpr int kWork = 32;
  uint32_t address;
  __device__ explicit SharedAtomics(const Arguments& arguments)
      : address(shared_element(arguments, 4)) {
    value = threadIdx.x;
  }
  __device__ void iterate() {
#pragma unroll
    for (int i = 0; i < kWork; ++i) {
      if (kDependent)
        asm volatile("atom.shared.add.u32 %0, [%1], %0;" : "+r"(value) : "r"(address));
      if (!kDependent) asm volatile("red.shared.add.u32 [%0], %1;" ::"r"(address), "r"(value));
    }
  }
};

enum class Addition { dependent, integer, floating };

template <Addition kAddition>
struct GlobalAtomics : Body {
  static constexpr int kWork = 4;
  char* word;
  __device__ explicit GlobalAtomics(const Arguments& arguments) {
    const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    word = arguments.data + (thread * arguments.stride * 4 & arguments.mask);
    value = 0x3F800000 + threadIdx.x;
  }
  __device__ void iterate() {
#pragma unroll
    for (int i = 0; i < kWork; ++i) {
      if (kAddition == Addition::dependent) {
        asm volatile("atom.global.add.u32 %0, [%1], %0;" : "+r"(value) : "l"(word));
      } else if (kAddition == Addition::integer) {
        asm volatile("red.global.add.u32 [%0], %1;" ::"l"(word), "r"(value));
      } else {
        asm volatile("red.global.add.f32 [%0], %1;" ::"l"(word), "f"(__uint_as_float(value)));
      }
    }
  }
};

inline void measure_global_atomics(Suite& suite) {
  const DeviceArray<char> data(
      power_of_two_below(std::clamp(suite.l2_bytes() / 2, kMiB / 4, 4 * kMiB)), 0);
  const auto on_data = [&](Loop loop) {
    loop.arguments.data = data;
    loop.arguments.mask = data.bytes() - 1;
    return loop;
  };
  if (suite.wants("atomic.global.latency", 11)) {
    Loop loop = on_data(loop_of<GlobalAtomics<Addition::dependent>>(1));
    loop.threads = 1;
    suite.latency("atomic.global.latency", "", loop);
  }
  const std::tuple<const char*, int, Loop> kinds[] = {
      {"atomic.global.int", 11, on_data(loop_of<GlobalAtomics<Addition::integer>>(4))},
      {"atomic.global.fp32", 20, on_data(loop_of<GlobalAtomics<Addition::floating>>(4))}};
  for (auto [name, least_capability, loop] : kinds) {
    if (!suite.wants(name, least_capability)) continue;
    loop.blocks = suite.sms();
    for (const int stride : {0, 1, 8, 32}) {
      loop.arguments.stride = stride;
      suite.report(name, setting("stride", stride), suite.work_per_cycle(loop, suite.pick(2, 256)),
                   "lanes/cycle");
    }
  }
}

inline void measure_atomics(Suite& suite) {
  if (suite.wants("atomic.shared.latency", 12)) {
    for (const int stride : {0, 1}) {
      suite.latency("atomic.shared.latency", setting("stride", stride),
                    loop_of<SharedAtomics<true>>(1, stride));
    }
  }
  if (suite.wants("atomic.shared.int", 12)) {
    for (const int stride : {0, 1, 2, 32}) {
      suite.throughput("atomic.shared.int", setting("stride", stride),
                       suite.fitted(loop_of<SharedAtomics<false>>(16, stride)), "lanes/cycle");
    }
  }
  measure_global_atomics(suite);
}

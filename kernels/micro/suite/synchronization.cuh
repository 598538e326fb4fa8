// Barriers and fences.
#pragma once

#include "suite.cuh"

struct Barriers : Body {
  static constexpr int kWork = 64;
  __device__ explicit Barriers(const Arguments&) {}
  __device__ void iterate() {
#pragma unroll
    for (int i = 0; i < kWork; ++i) asm volatile("bar.sync 0;");
  }
};

enum class Scope { block, device, system };

// Each fence follows a store, unless the stride is 0.
template <Scope kScope>
struct Fences : Body {
  static constexpr int kWork = 1;
  volatile uint32_t* word;
  bool stores;
  __device__ explicit Fences(const Arguments& arguments)
      : word(reinterpret_cast<uint32_t*>(arguments.data) + threadIdx.x),
        stores(arguments.stride != 0) {}
  __device__ void iterate() {
    if (stores) *word = 1;
    if (kScope == Scope::block) __threadfence_block();
    if (kScope == Scope::device) __threadfence();
    if (kScope == Scope::system) __threadfence_system();
  }
};

inline void measure_synchronization(Suite& suite) {
  if (suite.wants("barrier")) {
    for (const int warps : kWarpCounts) {
      const Loop loop = loop_of<Barriers>(warps);
      if (suite.fits(loop)) suite.latency("barrier", setting("warps", warps), loop);
    }
  }
  const DeviceArray<char> data(kLineBytes);
  const std::tuple<const char*, int, Loop> fences[] = {
      {"fence.block", 10, loop_of<Fences<Scope::block>>(1)},
      {"fence.device", 10, loop_of<Fences<Scope::device>>(1)},
      {"fence.system", 20, loop_of<Fences<Scope::system>>(1)}};
  for (auto [name, least_capability, loop] : fences) {
    if (!suite.wants(name, least_capability)) continue;
    loop.arguments.data = data;
    for (const int stores : {0, 1}) {
      loop.arguments.stride = stores;
      suite.latency(name, setting("stores", stores), loop);
    }
  }
}

// What it costs to start kernels and blocks.
#pragma once

#include "bandwidth.cuh"

__global__ void nothing() {}

// The launches queue up behind a spinning kernel, so that the host's speed does not show.
inline double seconds_per_kernel(Suite& suite) {
  constexpr double kHostSecondsPerLaunch = 20e-6;
  const int launches = suite.pick(8, 128);
  nothing<<<1, kWarp>>>();
  return suite.extra([&](int times) {
    spin<<<1, 1>>>(times * launches * kHostSecondsPerLaunch * suite.hertz);
    return suite.seconds([&] {
      for (int i = 0; i < times * launches; ++i) nothing<<<1, kWarp>>>();
    });
  }) / launches;
}

inline double cycles_per_block(Suite& suite, int threads, int shared_bytes) {
  const int blocks =
      std::min(suite.sms() * suite.pick(64, 2048), (suite.device.maxGridSize[0] - 1) / 2);
  return suite.hertz / blocks * suite.extra_seconds([&](int times) {
    nothing<<<times * blocks + 1, threads, shared_bytes>>>();
  });
}

inline void measure_launches(Suite& suite) {
  if (suite.wants("launch.kernel")) {
    suite.report("launch.kernel", "", seconds_per_kernel(suite) * 1e6, "us");
  }
  if (suite.wants("launch.blocks")) {
    for (const int threads : {32, 128, 256, 512, 1024}) {
      if (threads > suite.device.maxThreadsPerBlock) break;
      suite.report("launch.blocks", setting("warps", threads / kWarp),
                   1 / cycles_per_block(suite, threads, 0), "blocks/cycle");
    }
  }
  // With room for one block in each SM: from one's start to the next one's.
  if (suite.wants("launch.turnover")) {
    const int shared_bytes = shared_bytes_for(suite, nothing, 1);
    for (const int threads : {32, 256}) {
      suite.report("launch.turnover", setting("warps", threads / kWarp),
                   cycles_per_block(suite, threads, shared_bytes) * suite.sms(), "cycles");
    }
  }
}

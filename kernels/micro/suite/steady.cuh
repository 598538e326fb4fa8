// Loops that each hold the GPU at one load while its watts are read. A row is printed as its loop
// ends, and gives the rate of its work.
#pragma once

#include <chrono>
#include <thread>

#include "arithmetic.cuh"
#include "bandwidth.cuh"
#include "on_chip.cuh"

// Resident warps that issue almost nothing.
struct Sleeps : Body {
  static constexpr int kWork = 1;
  __device__ explicit Sleeps(const Arguments&) {}
  __device__ void iterate() { __nanosleep(2000); }
};

// Moving equal words would switch few wires.
__global__ void scramble(uint32_t* words, size_t count) {
  for (size_t i = element(); i < count; i += size_t(gridDim.x) * blockDim.x) {
    const uint32_t mixed = uint32_t(i) * 0x9E3779B9u;
    words[i] = (mixed ^ mixed >> 15) * 0x85EBCA6Bu;
  }
}

inline double work_per_second(Suite& suite, const Loop& loop) {
  constexpr double kLaunchSeconds = 0.02;
  int iterations = 4;
  double total = 0, last = 0;
  do {
    if (total > 0 && last < kLaunchSeconds) iterations *= 2;
    last = suite.seconds([&] { suite.launch(loop, iterations); });
    total += last;
  } while (total < *suite.options.steady_seconds);
  return loop.work_per_iteration() * (iterations + loop.arguments.warming_iterations) / last;
}

// Three launches: one for the code, then a short one and a long one that start alike. The caches
// settle within the short one, so what the long one adds to its counters is the steady state's.
inline double simulated_work_per_second(Suite& suite, const Loop& loop) {
  const size_t settling_bytes = std::min<size_t>(loop.arguments.mask, suite.l2_bytes() / 2);
  const int iterations = std::max<int>(2, settling_bytes / loop.work_per_iteration());
  return loop.work_per_iteration() * iterations / suite.extra_seconds([&](int times) {
    if (settling_bytes != 0) suite.evict_l2();
    suite.launch(loop, times * iterations);
  });
}

inline void hold(Suite& suite, const std::string& name, Loop loop, int sms, const char* unit) {
  loop = suite.fitted(loop);
  loop.blocks = sms;
  const double rate = *suite.options.steady_seconds > 0 ? work_per_second(suite, loop)
                                                        : simulated_work_per_second(suite, loop);
  suite.report(name,
               setting("sms", sms) + ' ' + setting("warps", loop.threads / kWarp) + ' ' +
                   setting("lanes", loop.arguments.lanes),
               rate / 1e9, unit);
}

inline void hold_arithmetic(Suite& suite) {
  for (auto [name, least_capability, dependent, loop] : instruction_classes()) {
    if (!suite.wants(name, least_capability)) continue;
    hold(suite, name, loop, suite.sms(), "Glanes/s");
    if (name != "fp32.fma" && name != "int.logic") continue;
    hold(suite, name, dependent, suite.sms(), "Glanes/s");
    for (const int sms : std::set{1, ceil_div(suite.sms(), 4), ceil_div(suite.sms(), 2)}) {
      hold(suite, name, loop, sms, "Glanes/s");
    }
    for (const int lanes : {1, 8, 16}) {
      loop.arguments.lanes = lanes;
      hold(suite, name, loop, suite.sms(), "Glanes/s");
    }
  }
}

inline void hold_memory(Suite& suite) {
  const size_t in_l2 = power_of_two_below(std::min(8 * kMiB, suite.l2_bytes() / 2));
  const size_t in_dram = power_of_two_below(std::max(64 * kMiB, 32 * suite.l2_bytes()));
  const DeviceArray<char> data(in_dram);
  if (*suite.options.steady_seconds > 0) {
    scramble<<<suite.sms() * 4, 256>>>(reinterpret_cast<uint32_t*>(data.get()), in_dram / 4);
  }
  // Stores come last, since they overwrite the data.
  const std::tuple<const char*, int, Loop> loops[] = {
      {"shared.load32", 10, loop_of<SharedLoads<4>>(kWarp)},
      {"shared.store32", 10, loop_of<SharedStores>(kWarp)},
      {"l1.load32", 20, sweep_of<Access::through_l1, 4>(suite, data, 8 * kKiB)},
      {"l1.load128", 20, sweep_of<Access::through_l1>(suite, data, 8 * kKiB)},
      {"l2.read", 20, sweep_of<Access::past_l1>(suite, data, in_l2)},
      {"dram.read", 10, sweep_of<Access::past_l1>(suite, data, in_dram)},
      {"l2.write", 20, sweep_of<Access::store>(suite, data, in_l2)},
      {"dram.write", 10, sweep_of<Access::store>(suite, data, in_dram)}};
  for (auto [name, least_capability, loop] : loops) {
    if (!suite.wants(name, least_capability)) continue;
    loop.arguments.shares_data = loop.arguments.mask < suite.l2_bytes();
    for (const int sms : std::set{ceil_div(suite.sms(), 6), suite.sms()}) {
      hold(suite, name, loop, sms, "GB/s");
    }
  }
}

inline void run_steady_loops(Suite& suite) {
  if (suite.wants("idle")) {
    std::this_thread::sleep_for(std::chrono::duration<double>(*suite.options.steady_seconds));
    suite.report("idle", "sms=0", 0, "Glanes/s");
  }
  if (suite.wants("sleep", 70)) {
    for (const int sms : std::set{1, ceil_div(suite.sms(), 2), suite.sms()}) {
      hold(suite, "sleep", loop_of<Sleeps>(1), sms, "Glanes/s");
    }
  }
  hold_arithmetic(suite);
  hold_memory(suite);
}

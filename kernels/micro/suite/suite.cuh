// What the benchmarks share: the device, the choice of benchmarks, the stopwatches and the CSV.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "../event_timer.cuh"
#include "loop.cuh"

constexpr size_t kKiB = 1 << 10, kMiB = 1 << 20;
constexpr int kWarpCounts[] = {1, 2, 4, 8, 16, 32};

struct Options {
  bool full = false;
  std::optional<double> steady_seconds;
  std::vector<std::string> filters;
};

inline std::string setting(const char* name, size_t value) {
  return std::string(name) + '=' + std::to_string(value);
}

inline size_t power_of_two_below(size_t limit) {
  size_t power = 1;
  while (power * 2 <= limit) power *= 2;
  return power;
}

__global__ void spin(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

class Suite {
 public:
  explicit Suite(Options chosen) : options(std::move(chosen)) {
    const int spin_cycles = pick(200'000, 2'000'000);
    hertz = spin_cycles / extra_seconds([&](int times) { spin<<<1, 1>>>(times * spin_cycles); });
    describe_device();
  }

  int pick(int quick, int full) const { return options.full ? full : quick; }
  int capability() const { return device.major * 10 + device.minor; }
  int sms() const { return device.multiProcessorCount; }
  size_t l2_bytes() const { return device.l2CacheSize; }

  // Whether to run a benchmark. If the device is too old for it, says so.
  bool wants(const std::string& name, int least_capability = 10) {
    bool chosen = options.filters.empty();
    for (const std::string& filter : options.filters) {
      if (name.compare(0, filter.size(), filter) != 0) continue;
      used_filters_.insert(filter);
      chosen = true;
    }
    if (!chosen || capability() >= least_capability) return chosen;
    std::printf("# skipped: %s needs compute capability %.1f\n", name.c_str(),
                least_capability / 10.0);
    return false;
  }

  void refuse_unused_filters() const {
    for (const std::string& filter : options.filters) {
      if (used_filters_.count(filter) == 0) fail("no benchmark starts with '%s'", filter.c_str());
    }
  }

  static void report(const std::string& name, const std::string& setting, double value,
                     const char* unit) {
    std::printf(value >= 1e4 ? "%s,%s,%.0f,%s\n" : "%s,%s,%.4g,%s\n", name.c_str(), setting.c_str(),
                value, unit);
    std::fflush(stdout);
  }

  bool fits(const Loop& loop) const {
    if (loop.threads > device.maxThreadsPerBlock) return false;
    int blocks = 0;
    CUDA_CHECK(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, loop.kernel, loop.threads, 0));
    return blocks > 0;
  }

  // With as many warps as fit, up to the number it has.
  Loop fitted(Loop loop) const {
    while (loop.threads > kWarp && !fits(loop)) loop.threads /= 2;
    return loop;
  }

  void launch(Loop loop, int iterations) {
    loop.arguments.iterations = iterations;
    loop.arguments.cycles = cycles_;
    loop.arguments.sink = sink_;
    loop.kernel<<<loop.blocks, loop.threads>>>(loop.arguments);
  }

  // The buffer stays: after a cudaFree, an H100's next stream is a sixth slower. It is filled in
  // parts, since a platform passes only the end of a long fill through its L2.
  void evict_l2() {
    const size_t part = std::max(l2_bytes(), kMiB) / 2;
    if (!scratch_) scratch_.emplace(5 * part);
    for (size_t at = 0; at < scratch_->bytes(); at += part) {
      CUDA_CHECK(cudaMemset(scratch_->get() + at, 0, part));
    }
  }

  // By the SM's own clock.
  double cycles(const Loop& loop, int iterations) {
    launch(loop, iterations);
    CUDA_SYNC();
    return cycles_.to_host()[0];
  }

  // What `work` queues, by events.
  template <typename Work>
  double seconds(Work work) {
    return timer_.seconds(work);
  }

  // How much more `measure(2)` gives than `measure(1)`, which cancels every fixed cost.
  template <typename Measure>
  double extra(Measure measure) const {
    const auto median = [&](int times) {
      std::vector<double> values(pick(1, 5));
      for (double& value : values) value = measure(times);
      std::sort(values.begin(), values.end());
      return values[values.size() / 2];
    };
    const double once = median(1);
    return median(2) - once;
  }

  template <typename Work>
  double extra_seconds(Work work) {
    work(0);  // a real card loads a kernel at its first launch
    CUDA_SYNC();
    return extra([&](int times) { return seconds([&] { work(times); }); });
  }

  double cycles_per_iteration(const Loop& loop) {
    const int iterations = std::max(pick(4, 128), int(pick(64, 4096) / loop.work));
    return extra([&](int times) { return cycles(loop, times * iterations); }) / iterations;
  }

  // Of one operation in a thread's chain.
  void latency(const std::string& name, const std::string& setting, const Loop& loop) {
    report(name, setting, cycles_per_iteration(loop) / loop.work, "cycles");
  }

  // Of one SM.
  void throughput(const std::string& name, const std::string& setting, const Loop& loop,
                  const char* unit) {
    report(name, setting, loop.work_per_iteration() / cycles_per_iteration(loop), unit);
  }

  void throughput_against_warps(const std::string& name, Loop loop, const char* unit) {
    for (const int warps : kWarpCounts) {
      loop.threads = warps * kWarp;
      if (fits(loop)) throughput(name, setting("warps", warps), loop, unit);
    }
  }

  // Of the whole GPU, until its last store has landed.
  double work_per_cycle(const Loop& loop, int iterations) {
    const double time = extra_seconds([&](int times) { launch(loop, times * iterations); });
    return loop.work_per_iteration() * iterations / (time * hertz);
  }

  const Options options;
  const cudaDeviceProp device = first_device();
  double hertz = 0;  // as measured

 private:
  static cudaDeviceProp first_device() {
    cudaDeviceProp properties{};
    const cudaError_t status = cudaGetDeviceProperties(&properties, 0);
    if (status != cudaSuccess) fail("there is no GPU to run on: %s", cudaGetErrorString(status));
    return properties;
  }

  void describe_device() {
    int memory_khz = 0;
    CUDA_CHECK(cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, 0));
    std::printf("# format: 1\n# device: %s\nbenchmark,setting,value,unit\n", device.name);
    report("device.clock", "", hertz / 1e6, "MHz");
    if (options.steady_seconds) {
      std::printf("# pci: %04x:%02x:%02x.0\n", device.pciDomainID, device.pciBusID,
                  device.pciDeviceID);
      std::fflush(stdout);
      return;
    }
    used_filters_.insert("device");  // chooses these rows alone
    report("device.memory_clock", "", memory_khz / 1e3, "MHz");
    report("device.memory_bus", "", device.memoryBusWidth, "bits");
    report("device.memory", "", device.totalGlobalMem / kMiB, "MiB");
    report("device.capability", "", capability() / 10.0, "version");
    report("device.sms", "", sms(), "count");
    report("device.sm_warps", "", device.maxThreadsPerMultiProcessor / kWarp, "count");
    report("device.sm_blocks", "", device.maxBlocksPerMultiProcessor, "count");
    report("device.sm_registers", "", device.regsPerMultiprocessor, "count");
    report("device.sm_shared", "", device.sharedMemPerMultiprocessor / kKiB, "KiB");
    report("device.l2", "", l2_bytes() / kKiB, "KiB");
  }

  DeviceArray<long long> cycles_{1};
  DeviceArray<uint32_t> sink_{1};
  std::optional<DeviceArray<char>> scratch_;
  EventTimer timer_;
  std::set<std::string> used_filters_;
};

// A platform, with what software needs to know of it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "simtlm/base/time.hpp"
#include "simtlm/isa/program.hpp"
#include "simtlm/platform/platform.hpp"
#include "simtlm/sm/occupancy.hpp"

namespace simtlm::gpu {

constexpr unsigned kMaxGpus = 16;

struct Limits {
  unsigned gpus = 1;  // all alike; the rest describes one of them
  std::string device_name;
  unsigned compute_capability = 0;  // 70 for 7.0
  std::uint64_t memory_bytes = 0;
  std::uint64_t slack_bytes = 0;  // round each allocation
  Time api_call_time = 0;         // what each call costs the simulated host

  unsigned sm_count = 0;
  unsigned schedulers_per_sm = 0;
  sm::Resources sm;  // of each SM
  isa::Divergence divergence = isa::Divergence::independent;
  std::array<unsigned, isa::kUnits> unit_lanes{};  // of each SM; 0 where it lacks the unit
  bool global_atomics = true;
  bool shared_atomics = true;
  unsigned max_block_threads = 0;
  isa::Dim3 max_block;
  isa::Dim3 max_grid;
  std::uint64_t max_block_shared_bytes = 0;  // unless the kernel opts in to all of the SM's
  unsigned max_thread_registers = 0;

  std::uint64_t core_hertz = 0;
  std::uint64_t l2_bytes = 0;  // 0 if none caches global memory
  std::uint64_t dram_hertz = 0;
  unsigned dram_channels = 0;
  std::uint64_t dram_bytes_per_second = 0;  // the peak, over all channels
  std::uint64_t link_bytes_per_second = 0;  // to the host, each way
};

struct Hardware {
  engine::Registry registry;
  platform::Platform platform;
  Limits limits;
};

// `source` and `overrides` are as for platform::load. Throws InputError.
std::shared_ptr<const Hardware> load_hardware(const std::string& source,
                                              const std::vector<std::string>& overrides);

}  // namespace simtlm::gpu

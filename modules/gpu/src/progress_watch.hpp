#pragma once

#include <chrono>

#include "simtlm/gpu/run.hpp"

namespace simtlm::gpu {

// Tells the observer how a kernel is getting on, and warns once if it seems to spin. It looks at
// the host's clock, so nothing simulated may depend on it.
class ProgressWatch {
 public:
  explicit ProgressWatch(Observer& observer) : observer_(observer) {}

  // Cheap enough to ask after every window.
  bool due();
  // `finished` counts blocks of the oldest running kernel, which `serial` identifies.
  void report(const std::string& kernel, std::uint64_t serial, std::uint64_t finished,
              std::uint64_t blocks, Cycle now);

 private:
  using HostClock = std::chrono::steady_clock;

  Observer& observer_;
  unsigned windows_ = 0;
  HostClock::time_point last_report_ = HostClock::now();
  std::pair<std::uint64_t, std::uint64_t> seen_;  // the serial and its finished blocks
  Cycle seen_cycle_ = 0;
  HostClock::time_point seen_time_;
  std::uint64_t warned_serial_ = 0;
};

}  // namespace simtlm::gpu

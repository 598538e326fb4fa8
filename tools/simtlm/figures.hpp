// The counters of one launch or of several, and the ratios that follow from them.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "simtlm/gpu/hardware.hpp"
#include "simtlm/gpu/run.hpp"

namespace simtlm::cli {

struct Figures {
  std::uint64_t launches = 0;
  Cycle cycles = 0;
  Time duration = 0;
  std::map<std::string, std::uint64_t> counters;
  std::map<std::string, double> energy_by_component;  // in joules; empty without monitors
  double peak_watts = 0;
  Time own_time = 0;
  bool is_whole_run = false;  // then its watts are the board's, and overlapping time counts once

  void add(const gpu::KernelResult& result);
  std::uint64_t count(const std::string& name) const;  // 0 if there is no such counter
  Figures without_timing() const;  // only the counters that a functional run has

  // A ratio is 0 where its denominator is.
  double seconds() const { return double(duration) / kSecond; }
  double ipc() const;
  double thread_ipc() const;
  double active_lanes() const;
  double occupancy(const gpu::Limits& limits) const;
  double utilization(unsigned unit, const gpu::Limits& limits) const;

  bool has_energy() const { return !energy_by_component.empty(); }
  double joules() const;
  double watts_of(double joules) const;
  double watts() const { return watts_of(joules()); }
  double energy_delay() const { return joules() * seconds(); }
};

// Of several launches. Cycles and the ratios that need them make sense only over the timed ones.
struct Tally {
  Figures all;
  Figures timed;
  std::uint64_t unfinished = 0;

  Tally() { all.is_whole_run = timed.is_whole_run = true; }
  void add(const gpu::KernelResult& result);
};

double ratio(double part, double whole);

// Whether a counter serves only to derive a ratio, and so stays out of the results.
bool is_helper_counter(const std::string& name);

}  // namespace simtlm::cli

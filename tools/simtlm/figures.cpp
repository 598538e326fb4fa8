#include "figures.hpp"

#include <algorithm>

namespace simtlm::cli {
namespace {

constexpr const char* kThreadInstructions = "thread_instructions";
constexpr const char* kResidentWarpCycles = "resident_warp_cycles";
constexpr const char* kActiveSmCycles = "active_sm_cycles";
constexpr const char* kBusyLaneCycles = "busy_lane_cycles.";

}  // namespace

void Figures::add(const gpu::KernelResult& result) {
  ++launches;
  cycles += result.cycles;
  duration += result.duration;
  own_time += result.own_time;
  for (const auto& [name, value] : result.counters) counters[name] += value;
  for (const auto& [name, joules] : result.energy_by_component) energy_by_component[name] += joules;
  peak_watts = std::max(peak_watts, result.peak_watts);
}

void Tally::add(const gpu::KernelResult& result) {
  all.add(result);
  if (result.timed) timed.add(result);
  if (result.unfinished) ++unfinished;
}

std::uint64_t Figures::count(const std::string& name) const {
  const auto found = counters.find(name);
  return found == counters.end() ? 0 : found->second;
}

Figures Figures::without_timing() const {
  Figures figures;
  figures.launches = launches;
  for (const char* name : {"ptx_warp_instructions", "ptx_thread_instructions", "warp_instructions",
                           kThreadInstructions, "shared.requests"}) {
    figures.counters[name] = count(name);
  }
  return figures;
}

double Figures::ipc() const { return ratio(count("warp_instructions"), cycles); }

double Figures::thread_ipc() const { return ratio(count("ptx_thread_instructions"), cycles); }

double Figures::active_lanes() const {
  return ratio(count(kThreadInstructions), count("warp_instructions"));
}

double Figures::occupancy(const gpu::Limits& limits) const {
  return ratio(count(kResidentWarpCycles), double(count(kActiveSmCycles)) * limits.sm.warps);
}

double Figures::utilization(unsigned unit, const gpu::Limits& limits) const {
  return ratio(count(std::string(kBusyLaneCycles) + isa::kUnitNames[unit]),
               double(cycles) * limits.unit_lanes[unit] * limits.sm_count);
}

double Figures::joules() const {
  double sum = 0;
  for (const auto& [name, joules] : energy_by_component) sum += joules;
  return sum;
}

double Figures::watts_of(double joules) const {
  return ratio(joules, double(is_whole_run ? own_time : duration) / kSecond);
}

double ratio(double part, double whole) { return whole == 0 ? 0 : part / whole; }

bool is_helper_counter(const std::string& name) {
  return name == kThreadInstructions || name == kResidentWarpCycles || name == kActiveSmCycles ||
         name.rfind(kBusyLaneCycles, 0) == 0;
}

}  // namespace simtlm::cli

#include "rules.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace simtlm::calibrate {
namespace {

std::optional<Reading> best_of(const Readings& readings, const std::string& benchmark) {
  std::optional<Reading> best;
  for (const Reading& row : readings.rows) {
    if (row.benchmark == benchmark && (!best || row.value > best->value)) best = row;
  }
  return best;
}

// Footprints that L2 holds with ease show two plateaus, unless loads pass the L1 by.
std::optional<Reading> knee_of(const Readings& readings, const std::string& benchmark) {
  const Reading* l2 = readings.find("device.l2", "");
  std::map<double, double> latencies;
  for (const Reading& row : readings.rows) {
    if (row.benchmark != benchmark || l2 == nullptr) continue;
    const double kib = std::strtod(row.setting.c_str() + (row.setting.find('=') + 1), nullptr);
    if (kib <= l2->value / 4) latencies[kib] = row.value;
  }
  if (latencies.empty()) return std::nullopt;
  const double hit = latencies.begin()->second, miss = latencies.rbegin()->second;
  if (hit <= 0 || miss < 1.5 * hit) return std::nullopt;

  const double middle = (hit + miss) / 2;
  const auto above = std::find_if(latencies.begin(), latencies.end(),
                                  [&](const auto& point) { return point.second > middle; });
  const auto below = std::prev(above);
  const double share = (middle - below->second) / (above->second - below->second);
  return Reading{benchmark, "with half its loads in L1",
                 below->first + share * (above->first - below->first), "KiB"};
}

std::optional<Reading> peak_of(const Readings& readings, const std::string& benchmark) {
  const Reading* clock = readings.find(benchmark + "_clock", "");
  const Reading* bus = readings.find(benchmark + "_bus", "");
  if (clock == nullptr || bus == nullptr) return std::nullopt;
  return Reading{benchmark, "clock times bus", 2 * clock->value * bus->value / 8 / 1000, "GB/s"};
}

}  // namespace

const std::vector<Rule>& rules() {
  static const std::vector<Rule> all = {
      {"clocks.core", "device.clock", Law::reported, "", 1e6},
      {"clocks.dram", "device.memory", Law::proportional, kPeak, 1e6},
      {"device.memory", "device.memory", Law::reported, "", 1 << 20},
      {"sm.count", "device.sms", Law::reported},
      {"sm.warps", "device.sm_warps", Law::reported},
      {"sm.blocks", "device.sm_blocks", Law::reported},
      {"sm.registers", "device.sm_registers", Law::reported},
      {"sm.shared_size", "device.sm_shared", Law::reported, "", 1 << 10},
      {"l2.size", "device.l2", Law::reported, "", 1 << 10},

      {"sm.fp32.lanes", "fp32.fma.throughput", Law::lanes, kBest},
      {"sm.int.lanes", "int.logic.throughput", Law::lanes, kBest},
      {"sm.fp64.lanes", "fp64.fma.throughput", Law::lanes, kBest},
      {"sm.half.lanes", "half.fma.throughput", Law::lanes, kBest},
      {"sm.sfu.lanes", "sfu.rsqrt.throughput", Law::lanes, kBest},
      {"sm.convert.lanes", "convert.to_int.throughput", Law::lanes, kBest},
      {"sm.tensor.lanes", "tensor.wmma.throughput", Law::lanes, kBest},

      {"sm.fp32.latency", "fp32.fma.latency", Law::offset},
      {"sm.int.latency", "int.logic.latency", Law::offset},
      {"sm.fp64.latency", "fp64.fma.latency", Law::offset},
      {"sm.half.latency", "half.fma.latency", Law::offset},
      {"sm.sfu.latency", "sfu.rsqrt.latency", Law::offset},
      {"sm.convert.latency", "convert.to_int.latency", Law::offset},
      {"sm.tensor.latency", "tensor.wmma.latency", Law::offset},
      {"sm.branch.latency", "branch.loop.latency", Law::offset},
      {"sm.barrier_latency", "barrier", Law::offset, "warps=4"},
      {"sm.shared.latency", "shared.latency", Law::offset, "stride=1"},
      {"sm.ccache.latency", "constant.latency", Law::offset, "KiB=1"},

      {"sm.l1.latency", "l1.latency", Law::offset},
      {"l2.latency", "l2.latency", Law::offset},
      // For a card whose L2 is nearer than the base's network is long. A short one slows the
      // engine.
      {"crossbar.latency", "l2.latency", Law::offset, "", 1, 2, 20},
      {"dram.latency", "dram.latency", Law::offset},
      {"sm.l1.size", "chase", Law::offset, kKnee, 1 << 10},
      {"l2.bytes_per_cycle", "l2.read", Law::proportional, "sms=all"},
      {"sm.fence_latency", "fence.device", Law::offset, "stores=0"},
      {"dispatcher.latency", "launch.turnover", Law::offset, "warps=1", 1, 2},
      {"dispatcher.launch_latency", "launch.kernel", Law::offset, "", 1e4, 0.01},
  };
  return all;
}

std::optional<Reading> figure_of(const Rule& rule, const Readings& readings) {
  if (rule.point == kBest) return best_of(readings, rule.benchmark);
  if (rule.point == kKnee) return knee_of(readings, rule.benchmark);
  if (rule.point == kPeak) return peak_of(readings, rule.benchmark);
  const Reading* row = readings.find(rule.benchmark, rule.point);
  return row != nullptr ? std::optional(*row) : std::nullopt;
}

}  // namespace simtlm::calibrate

#include "summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "terminal.hpp"

namespace simtlm::cli {
namespace {

constexpr std::size_t kMaxRows = 20;
constexpr std::size_t kNameWidth = 40;

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string duration_text(double seconds) {
  if (seconds >= 1) return fmt::format("{:.3f}s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.3f}ms", seconds * 1e3);
  return fmt::format("{:.3f}us", seconds * 1e6);
}

std::string hit_rate(const Figures& figures, const std::string& cache) {
  const std::uint64_t reads = figures.count(cache + ".read_sectors");
  return reads == 0 ? "-" : percent(1 - ratio(figures.count(cache + ".read_misses"), reads));
}

Row timed_cells(const Figures& figures, const Figures& total, const gpu::Limits& limits) {
  const std::uint64_t moved = figures.count("dram.read_bytes") + figures.count("dram.write_bytes");
  return {percent(ratio(figures.duration, total.duration)),
          duration_text(figures.seconds()),
          std::to_string(figures.launches),
          std::to_string(figures.cycles),
          fmt::format("{:.2f}", figures.ipc()),
          percent(figures.occupancy(limits)),
          hit_rate(figures, "l1"),
          hit_rate(figures, "l2"),
          fmt::format("{:.1f}", ratio(moved, figures.seconds()) / 1e9)};
}

Row functional_cells(const Figures& figures) {
  return {std::to_string(figures.launches), std::to_string(figures.count("ptx_warp_instructions")),
          std::to_string(figures.count("ptx_thread_instructions"))};
}

}  // namespace

void Summary::add(const gpu::KernelResult& result) {
  kernels_[result.name].add(result);
  total_.add(result);
}

std::string Summary::text(double wall_seconds) const {
  std::string title =
      fmt::format("simtlm: {} kernel launch{} on {} ({}), simulated in {:.2f}s\n", launches(),
                  launches() == 1 ? "" : "es", printable(hardware_.platform.name),
                  timed_ ? "timing" : "functional", wall_seconds);
  if (kernels_.empty()) return title;

  std::vector<const std::pair<const std::string, Figures>*> ranked;
  ranked.reserve(kernels_.size());
  for (const auto& kernel : kernels_) ranked.push_back(&kernel);
  const auto cost = [this](const Figures& figures) {
    return timed_ ? figures.duration : figures.count("ptx_warp_instructions");
  };
  std::stable_sort(ranked.begin(), ranked.end(), [&](const auto* left, const auto* right) {
    return cost(left->second) > cost(right->second);
  });
  ranked.resize(std::min(ranked.size(), kMaxRows));

  std::vector<Row> rows{timed_ ? Row{"Time(%)", "Time", "Calls", "Cycles", "IPC", "Occupancy",
                                     "L1 hits", "L2 hits", "DRAM GB/s", "Name"}
                               : Row{"Calls", "PTX warp instr.", "PTX thread instr.", "Name"}};
  const auto add_row = [&](const Figures& figures, std::string name) {
    rows.push_back(timed_ ? timed_cells(figures, total_, hardware_.limits)
                          : functional_cells(figures));
    rows.back().push_back(std::move(name));
  };
  for (const auto* kernel : ranked) add_row(kernel->second, shorten(kernel->first, kNameWidth));
  if (kernels_.size() > 1) {
    const std::size_t hidden = kernels_.size() - ranked.size();
    add_row(total_, hidden == 0 ? "(total)" : fmt::format("(total, with {} more kernels)", hidden));
  }
  return title + tabulate(rows, std::string(rows[0].size() - 1, '>') + '<');
}

}  // namespace simtlm::cli

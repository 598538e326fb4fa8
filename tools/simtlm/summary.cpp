#include "summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "terminal.hpp"

namespace simtlm::cli {
namespace {

constexpr std::size_t kMaxRows = 20;
constexpr std::size_t kNameWidth = 40;
constexpr std::size_t kComponentsInRow = 3;

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string prefixed(double value, const char* unit) {
  if (value >= 1) return fmt::format("{:.3f}{}", value, unit);
  if (value >= 1e-3) return fmt::format("{:.3f}m{}", value * 1e3, unit);
  return fmt::format("{:.3f}u{}", value * 1e6, unit);
}

// At most `most` of them, from the largest down, and none that would print as zero.
std::string component_watts(const Figures& figures, std::size_t most) {
  std::multimap<double, std::string, std::greater<>> ranked;
  for (const auto& [name, joules] : figures.energy_by_component) {
    ranked.emplace(figures.watts_of(joules), name);
  }
  std::string text;
  for (const auto& [watts, name] : ranked) {
    if (most-- == 0 || watts < 0.05) break;
    text += fmt::format("{}{} {:.1f}", text.empty() ? "" : ", ", name, watts);
  }
  return text;
}

std::string hit_rate(const Figures& figures, const std::string& cache) {
  const std::uint64_t reads = figures.count(cache + ".read_sectors");
  return reads == 0 ? "-" : percent(1 - ratio(figures.count(cache + ".read_misses"), reads));
}

Row timed_cells(const Figures& figures, const Figures& total, const gpu::Limits& limits) {
  const std::uint64_t moved = figures.count("dram.read_bytes") + figures.count("dram.write_bytes");
  return {percent(ratio(figures.duration, total.duration)),
          prefixed(figures.seconds(), "s"),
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
  const bool timed = request_.options.timed;
  const std::string mode = !timed ? "functional"
                           : request_.options.timed_kernels.empty()
                               ? "timing"
                               : fmt::format("timing {} of them", total_.timed.launches);
  return fmt::format("simtlm: {} kernel launch{} on {} ({}), simulated in {:.2f}s\n", launches(),
                     launches() == 1 ? "" : "es", printable(hardware_.platform.name), mode,
                     wall_seconds) +
         table(timed) + energy_table() + notes();
}

// The costliest kernels, and then their total if there are several.
std::vector<Summary::Entry> Summary::entries(bool timed) const {
  std::vector<Entry> ranked;
  for (const auto& [name, tally] : kernels_) {
    const Figures& figures = timed ? tally.timed : tally.all;
    if (figures.launches != 0) ranked.emplace_back(shorten(name, kNameWidth), &figures);
  }
  const auto cost = [timed](const Figures& figures) {
    return timed ? figures.duration : figures.count("ptx_warp_instructions");
  };
  std::stable_sort(ranked.begin(), ranked.end(), [&](const Entry& left, const Entry& right) {
    return cost(*left.second) > cost(*right.second);
  });
  if (ranked.size() < 2) return ranked;
  const std::size_t hidden = ranked.size() - std::min(ranked.size(), kMaxRows);
  ranked.resize(ranked.size() - hidden);
  ranked.emplace_back(
      hidden == 0 ? "(total)" : fmt::format("(total, with {} more kernels)", hidden),
      timed ? &total_.timed : &total_.all);
  return ranked;
}

std::string Summary::table(bool timed) const {
  std::vector<Row> rows{timed ? Row{"Time(%)", "Time", "Calls", "Cycles", "IPC", "Occupancy",
                                    "L1 hits", "L2 hits", "DRAM GB/s", "Name"}
                              : Row{"Calls", "PTX warp instr.", "PTX thread instr.", "Name"}};
  for (const auto& [name, figures] : entries(timed)) {
    rows.push_back(timed ? timed_cells(*figures, total_.timed, hardware_.limits)
                         : functional_cells(*figures));
    rows.back().push_back(name);
  }
  if (rows.size() == 1) return {};
  return tabulate(rows, std::string(rows[0].size() - 1, '>') + '<');
}

std::string Summary::energy_table() const {
  const Figures& total = total_.timed;
  if (!total.has_energy()) return {};
  std::vector<Row> rows{{"Energy", "Mean W", "Peak W", "Energy x delay", "Most watts", "Name"}};
  for (const auto& [name, figures] : entries(true)) {
    rows.push_back({prefixed(figures->joules(), "J"), fmt::format("{:.1f}", figures->watts()),
                    fmt::format("{:.1f}", figures->peak_watts),
                    fmt::format("{:.2e} Js", figures->energy_delay()),
                    component_watts(*figures, kComponentsInRow), name});
  }
  return tabulate(rows, ">>>><<") +
         fmt::format("simtlm: mean watts: {}\n",
                     printable(component_watts(total, total.energy_by_component.size())));
}

// What a reader must know, so as not to misread the table or the program's output.
std::string Summary::notes() const {
  const gpu::RunOptions& options = request_.options;
  const std::uint64_t untimed = options.timed ? launches() - total_.timed.launches : 0;
  std::string text;
  if (untimed != 0 && total_.timed.launches == 0) {
    text += "simtlm: warning: --time-kernels chose no launch, so all ran functionally\n";
  } else if (untimed != 0) {
    const std::uint64_t all = total_.all.count("ptx_warp_instructions");
    text += fmt::format(
        "simtlm: the table leaves out the {} that ran functionally, with {} of all PTX warp "
        "instructions\n",
        untimed, percent(ratio(all - total_.timed.count("ptx_warp_instructions"), all)));
  }
  if (total_.unfinished != 0) {
    text += fmt::format("simtlm: {} of the launches had not finished\n", total_.unfinished);
  }
  if (!request_.program.empty() && launches() != 0) {
    text += options.simulated_host_clock
                ? "simtlm: the program's clocks showed simulated time\n"
                : "simtlm: the program's clocks showed real time, which measures the simulator; "
                  "see --host-clock\n";
  }
  return text;
}

}  // namespace simtlm::cli

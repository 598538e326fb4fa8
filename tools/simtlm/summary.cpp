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
          figures.has_occupancy() ? percent(figures.occupancy(limits)) : "-",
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
         table(timed) + notes();
}

std::string Summary::table(bool timed) const {
  using Entry = std::pair<const std::string*, const Figures*>;
  std::vector<Entry> ranked;
  for (const auto& [name, tally] : kernels_) {
    const Figures& figures = timed ? tally.timed : tally.all;
    if (figures.launches != 0) ranked.emplace_back(&name, &figures);
  }
  const std::size_t kernels = ranked.size();
  if (kernels == 0) return {};
  const auto cost = [timed](const Figures& figures) {
    return timed ? figures.duration : figures.count("ptx_warp_instructions");
  };
  std::stable_sort(ranked.begin(), ranked.end(), [&](Entry left, Entry right) {
    return cost(*left.second) > cost(*right.second);
  });
  ranked.resize(std::min(kernels, kMaxRows));

  const Figures& total = timed ? total_.timed : total_.all;
  std::vector<Row> rows{timed ? Row{"Time(%)", "Time", "Calls", "Cycles", "IPC", "Occupancy",
                                    "L1 hits", "L2 hits", "DRAM GB/s", "Name"}
                              : Row{"Calls", "PTX warp instr.", "PTX thread instr.", "Name"}};
  const auto add_row = [&](const Figures& figures, std::string name) {
    rows.push_back(timed ? timed_cells(figures, total, hardware_.limits)
                         : functional_cells(figures));
    rows.back().push_back(std::move(name));
  };
  for (const auto& [name, figures] : ranked) add_row(*figures, shorten(*name, kNameWidth));
  if (kernels > 1) {
    const std::size_t hidden = kernels - ranked.size();
    add_row(total, hidden == 0 ? "(total)" : fmt::format("(total, with {} more kernels)", hidden));
  }
  return tabulate(rows, std::string(rows[0].size() - 1, '>') + '<');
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

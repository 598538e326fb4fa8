// A row has its counts in columns of its own, names a --stats file that has them, or is a loop of
// `calibrate watts`.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "launches.hpp"
#include "simtlm/base/text.hpp"
#include "simtlm/calibrate/power.hpp"
#include "simtlm/table/reader.hpp"
#include "steady.hpp"

namespace simtlm::calibrate {
namespace {

using table::Record;
using table::Table;

// By its number, or by its name with or without parameters. An empty choice takes all.
bool is_chosen(const Launch& launch, std::size_t number, const std::string& choice) {
  return choice.empty() || choice == std::to_string(number) || choice == launch.kernel ||
         choice == launch.kernel.substr(0, launch.kernel.find('('));
}

class Reader {
 public:
  Reader(const std::string& file, const power::Model& model)
      : file_(file),
        text_(read_file(file)),
        model_(model),
        table_(table::read_table(text_, file, {"watts"})) {
    check_header();
    check_names();
  }

  void add_all(std::vector<power::Observation>& observations, const gpu::RunOptions& options) {
    if (table_.records.empty()) throw InputError({file_}, "it has no rows");
    if (!has_counts_) {
      loops_ = count_steady_loops(parse_readings(text_, file_), options, model_.counters());
    }
    for (const Record& row : table_.records) observations.push_back(read(row));
  }

 private:
  // Other columns are ignored, but a misspelt counter must not pass for zero.
  void check_header() {
    const std::vector<std::string>& counters = model_.counters();
    const std::string prefix = counters.front().substr(0, counters.front().find('.') + 1);
    has_counts_ = table_.find_column("stats").has_value();
    for (const std::string& name : table_.names) {
      if (lowercase(name).rfind(lowercase(prefix), 0) != 0) continue;
      if (std::none_of(counters.begin(), counters.end(), [&](const std::string& counter) {
            return lowercase(counter) == lowercase(name);
          })) {
        throw InputError(table_.header_place, fmt::format("no coefficient prices '{}'{}", name,
                                                          suggest(name, counters)));
      }
      has_counts_ = true;
    }
    if (has_counts_ || (table_.find_column("setting") && table_.find_column("value"))) return;
    throw InputError(
        table_.header_place,
        fmt::format("it needs the column 'stats', or counters such as '{}'", counters.back()));
  }

  // Nor must a misspelt clock pass for the platform's, or a second column be dropped.
  void check_names() const {
    for (const std::string& name : table_.names) {
      table_.find_column(name);
      for (const char* clock : {"core_mhz", "memory_mhz"}) {
        const std::string hint = suggest(name, {clock});
        if (table_.find_column(clock) || hint.find("did you mean") == std::string::npos) continue;
        throw InputError(table_.header_place, fmt::format("unknown column '{}'{}", name, hint));
      }
    }
  }

  std::string text(const Record& row, std::string_view name) const {
    const auto column = table_.find_column(name);
    return column ? row.cell(*column) : "";
  }

  // Empty if the cell is.
  std::optional<double> number(const Record& row, const std::string& name, double least,
                               double most) const {
    const std::string cell = text(row, name);
    if (cell.empty()) return std::nullopt;
    const double value = table_.number(row, table_.column(name));
    if (value >= least && value <= most) return value;
    throw InputError(
        row.place, fmt::format("{} is {}, but must be from {:g} to {:g}", name, cell, least, most));
  }

  power::Observation read(const Record& row) {
    power::Observation seen;
    seen.benchmark = text(row, "benchmark");
    if (seen.benchmark.empty()) seen.benchmark = row.place.text();
    seen.point = model_.nominal_point();
    seen.counts.resize(model_.counters().size());
    if (!has_counts_) add_loop_counts(loops_[&row - table_.records.data()], seen);
    if (!text(row, "stats").empty()) add_saved_counts(row, seen);
    for (std::size_t i = 0; i < seen.counts.size(); ++i) {
      seen.counts[i] = number(row, model_.counters()[i], 0, 1e24).value_or(seen.counts[i]);
    }
    seen.watts = number(row, "watts", 1e-3, 1e5).value_or(0);
    seen.weight = number(row, "weight", 1e-6, 1e6).value_or(1);
    seen.seconds = number(row, "time_s", 1e-12, 1e9).value_or(seen.seconds);
    for (const auto& [name, hertz] : {std::pair("core_mhz", &seen.point.core_hertz),
                                      std::pair("memory_mhz", &seen.point.dram_hertz)}) {
      if (const auto mhz = number(row, name, 1, 1e5)) *hertz = std::llround(*mhz * 1e6);
    }
    if (seen.watts == 0) throw InputError(row.place, "the row has no watts");
    if (!(seen.seconds > 0)) throw InputError(row.place, "the row needs 'time_s' or 'stats'");
    return seen;
  }

  void add_loop_counts(Launch loop, power::Observation& seen) const {
    seen.seconds = loop.seconds;
    for (std::size_t i = 0; i < seen.counts.size(); ++i) {
      seen.counts[i] = loop.counters[model_.counters()[i]];
    }
  }

  void add_saved_counts(const Record& row, power::Observation& seen) {
    const std::string path = std::filesystem::path(file_).parent_path() / text(row, "stats");
    try {
      if (saved_.count(path) == 0) saved_[path] = read_stats(path, model_.counters());
    } catch (const InputError& error) {
      throw InputError(row.place, error.what());
    }
    const std::vector<Launch>& launches = saved_[path];
    const std::string choice = text(row, "kernel");
    for (std::size_t number = 0; number < launches.size(); ++number) {
      const Launch& launch = launches[number];
      if (!is_chosen(launch, number, choice) || launch.seconds == 0) continue;
      seen.seconds += launch.seconds;
      seen.point.core_hertz = launch.core_hertz;
      for (std::size_t i = 0; i < seen.counts.size(); ++i) {
        const auto count = launch.counters.find(model_.counters()[i]);
        if (count == launch.counters.end()) {
          throw InputError(row.place, fmt::format("{} lacks {}: its platform had other monitors",
                                                  path, model_.counters()[i]));
        }
        seen.counts[i] += count->second;
      }
    }
    if (seen.seconds != 0) return;
    throw InputError(row.place, fmt::format("{} has no timed launch{}", path,
                                            choice.empty() ? "" : " '" + choice + "'"));
  }

  const std::string& file_;
  std::string text_;
  const power::Model& model_;
  Table table_;
  bool has_counts_ = false;
  std::vector<Launch> loops_;                         // by row, if it has none
  std::map<std::string, std::vector<Launch>> saved_;  // by file
};

}  // namespace

std::vector<power::Observation> read_observations(const std::vector<std::string>& files,
                                                  const power::Model& model,
                                                  const gpu::RunOptions& options) {
  if (files.empty()) throw InputError("expected a CSV file of measured watts");
  std::vector<power::Observation> observations;
  for (const std::string& file : files) Reader(file, model).add_all(observations, options);
  return observations;
}

}  // namespace simtlm::calibrate

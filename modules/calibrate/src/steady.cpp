#include "steady.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "simtlm/base/error.hpp"
#include "simtlm/calibrate/microbench.hpp"

namespace simtlm::calibrate {
namespace {

// kernels/micro/suite/steady.cuh ends each loop's launches with a short one and a long one.
constexpr std::size_t kLaunchesPerLoop = 3;
constexpr const char* kLoopKernel = "repeat<";
constexpr const char* kIdle = "idle";  // has no launches

class TemporaryFile {
 public:
  TemporaryFile() {
    std::error_code ignored;
    path_ = std::filesystem::temp_directory_path(ignored) / "simtlm-XXXXXX";
    const int descriptor = mkstemp(path_.data());
    if (descriptor < 0) throw InputError({path_}, "cannot make a temporary file");
    close(descriptor);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

Launch difference(Launch longer, const Launch& shorter) {
  longer.seconds -= shorter.seconds;
  for (auto& [name, count] : longer.counters) {
    count = std::max(0.0, count - shorter.counters.at(name));
  }
  return longer;
}

// In the order of the rows.
std::vector<Launch> stretches_of(const Readings& loops, std::vector<Launch> launches) {
  const auto is_other = [](const Launch& launch) {
    return launch.kernel.find(kLoopKernel) == std::string::npos;
  };
  launches.erase(std::remove_if(launches.begin(), launches.end(), is_other), launches.end());
  std::vector<Launch> stretches(loops.rows.size());
  std::size_t end = 0;
  for (std::size_t i = 0; i < loops.rows.size(); ++i) {
    const std::string& name = loops.rows[i].benchmark;
    if (name == kIdle || name.rfind("device.", 0) == 0) continue;
    end += kLaunchesPerLoop;
    stretches[i] = difference(launches.at(end - 1), launches.at(end - 2));
  }
  return stretches;
}

}  // namespace

std::vector<Launch> count_steady_loops(const Readings& card, const gpu::RunOptions& options,
                                       const std::vector<std::string>& counters) {
  std::vector<std::string> arguments = {"--steady", "0"};
  for (const Reading& row : card.rows) {
    // Which also keeps it from passing for one of the program's options.
    if (row.benchmark[0] < 'a' || row.benchmark[0] > 'z') {
      throw InputError(row.place, fmt::format("no steady loop is called '{}'", row.benchmark));
    }
    arguments.push_back(row.benchmark);
  }
  const TemporaryFile stats;
  const Readings loops =
      parse_readings(run_on_platform(options, arguments, stats.path()), options.platform);
  require_same_units(card, loops);
  const std::vector<Launch> stretches = stretches_of(loops, read_stats(stats.path(), counters));

  std::vector<Launch> counted;
  for (const Reading& row : card.rows) {
    const Reading* loop = loops.find(row.benchmark, row.setting);
    if (loop == nullptr) {
      throw InputError(
          row.place,
          fmt::format("{} runs no {} with {}; if that is as recorded, it needs the card's "
                      "number of SMs and generation, which 'calibrate overlay' gives it",
                      options.platform, row.benchmark, row.setting));
    }
    Launch& stretch = counted.emplace_back(stretches[loop - loops.rows.data()]);
    if (row.benchmark == kIdle) {
      stretch.seconds = 1;
    } else if (row.value > 0 && std::isfinite(loop->value / row.value)) {
      stretch.seconds *= loop->value / row.value;
    } else {
      throw InputError(row.place, fmt::format("{} needs a rate above 0", row.benchmark));
    }
  }
  return counted;
}

}  // namespace simtlm::calibrate

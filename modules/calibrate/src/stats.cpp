// The launches of a --stats file.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "launches.hpp"
#include "simtlm/base/text.hpp"
#include "simtlm/engine/parameters.hpp"

namespace simtlm::calibrate {
namespace {

using Json = nlohmann::json;

Launch launch_of(const Json& kernel, double core_hertz) {
  const std::array<std::uint64_t, 3> grid = kernel.at("grid");
  Launch launch{kernel.at("name"), fmt::format("({}, {}, {})", grid[0], grid[1], grid[2]), {}};
  for (const Counter& counter : counters()) {
    std::string path = std::string("/") + counter.name;
    std::replace(path.begin(), path.end(), '.', '/');
    const Json::json_pointer field(path);
    if (kernel.contains(field)) launch.counters[counter.name] = kernel.at(field);
  }
  // The card's elapsed cycles include the launch, as time_s does.
  if (kernel.contains("time_s")) {
    launch.counters["elapsed_cycles"] = kernel.at("time_s").get<double>() * core_hertz;
  }
  return launch;
}

}  // namespace

std::vector<Launch> read_stats(const std::string& file) {
  try {
    const Json stats = Json::parse(read_file(file));
    if (stats.at("format") != 1) {
      throw InputError({file}, fmt::format("its format is {}, and this simtlm reads 1",
                                           stats.at("format").dump()));
    }
    const std::string clock = stats.at("resolved_platform").at("clocks.core");
    const auto hertz =
        engine::parse_quantity(engine::Quantity::frequency, clock, "clocks.core", {file});
    std::vector<Launch> launches;
    for (const Json& kernel : stats.at("kernels")) launches.push_back(launch_of(kernel, hertz));
    return launches;
  } catch (const Json::exception& error) {
    throw InputError({file}, fmt::format("not the results of --stats: {}", error.what()));
  }
}

}  // namespace simtlm::calibrate

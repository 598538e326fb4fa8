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

Launch launch_of(const Json& kernel, std::uint64_t core_hertz,
                 const std::vector<std::string>& names) {
  const std::array<std::uint64_t, 3> grid = kernel.at("grid");
  Launch launch{kernel.at("name"), fmt::format("({}, {}, {})", grid[0], grid[1], grid[2]), {}};
  for (const std::string& name : names) {
    std::string path = '/' + name;
    std::replace(path.begin(), path.end(), '.', '/');
    const Json::json_pointer field(path);
    if (kernel.contains(field)) launch.counters[name] = kernel.at(field);
  }
  // The card's elapsed cycles include the launch, as time_s does.
  if (kernel.contains("time_s")) {
    launch.seconds = kernel.at("time_s");
    launch.counters["elapsed_cycles"] = launch.seconds * double(core_hertz);
  }
  launch.core_hertz = core_hertz;
  return launch;
}

}  // namespace

std::vector<Launch> read_stats(const std::string& file, std::vector<std::string> more) {
  for (const Counter& counter : counters()) more.emplace_back(counter.name);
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
    for (const Json& kernel : stats.at("kernels")) {
      launches.push_back(launch_of(kernel, hertz, more));
    }
    return launches;
  } catch (const Json::exception& error) {
    throw InputError({file}, fmt::format("not the results of --stats: {}", error.what()));
  }
}

}  // namespace simtlm::calibrate

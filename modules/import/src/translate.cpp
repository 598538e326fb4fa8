#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>

#include "mapper.hpp"
#include "simtlm/base/text.hpp"
#include "simtlm/platform/layer.hpp"
#include "simtlm/yaml/node.hpp"
#include "simtlm/yaml/source.hpp"

namespace simtlm::importer {
namespace {

namespace fs = std::filesystem;

struct Generation {
  unsigned capability;  // the least, times ten
  const char* platform;
};

constexpr Generation kGenerations[] = {
    {90, "h100"},   {86, "rtx3070"},   {80, "a100"},   {75, "rtx2060"},
    {70, "v100"},   {60, "gtx1080ti"}, {50, "gtx980"}, {30, "k10"},
    {20, "gtx480"}, {12, "fx5800"},    {10, "fx5600"},
};

// Files older than version 4 say it only by the PTX that they accept.
std::pair<Option, unsigned> capability_of(Options& options) {
  const Option major = options.take("-gpgpu_compute_capability_major", "7");
  const Option minor = options.take("-gpgpu_compute_capability_minor", "0");
  if (minor.number() > 9) minor.refuse("must be one digit");
  const Option accepted = options.peek("-gpgpu_ptx_force_max_capability", "0");
  if (major.given() || accepted.number() == 0)
    return {major, 10 * major.number(1) + minor.number()};
  return {options.take(accepted.name), accepted.number(10)};
}

void map_clocks(Mapper& mapper) {
  constexpr const char* kClocks[] = {"core", "network", "l2", "dram"};
  const Option option = mapper.options.take("-gpgpu_clock_domains", "500:2000:2000:2000");
  const std::vector<std::string> parts = split(option.value, ":");
  if (parts.size() != std::size(kClocks)) option.refuse("must be CORE:NETWORK:L2:DRAM, in MHz");
  for (std::size_t clock = 0; clock < parts.size(); ++clock) {
    const double hertz = engine::parse_quantity(engine::Quantity::frequency, parts[clock] + "MHz",
                                                "a clock of " + option.name, option.place);
    if (hertz < 1e6) option.refuse("each clock must reach 1 MHz");
    mapper.megahertz[kClocks[clock]] = hertz / 1e6;
    mapper.set(fmt::format("clocks.{}", kClocks[clock]),
               fmt::format("{}MHz", hertz * (clock == 0 ? mapper.ratio : 1) / 1e6), {option});
  }
  if (const Option launch = mapper.options.take("-gpgpu_kernel_launch_latency"); launch.given()) {
    const double nanoseconds = 1e3 * launch.number() / mapper.megahertz.at("core");
    mapper.set("dispatcher.launch_latency", fmt::format("{}ns", std::llround(nanoseconds)),
               {launch});
  }
}

// GPGPU-Sim's files all have one name, and their folders tell them apart.
std::string name_of(const std::string& file) {
  const fs::path path = fs::absolute(file).lexically_normal();
  std::string name = path.stem();
  if (name == "gpgpusim" && path.parent_path().has_filename()) name = path.parent_path().filename();
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char letter) { return letter > 127 || (!std::isalnum(letter) && letter != '-'); },
      '_');
  return name;
}

yaml::Node node_of(const Setting& setting) {
  yaml::Node node{yaml::Node::Kind::list, setting.path, setting.place, "", {}};
  for (const std::string& value : setting.values) {
    node.children.push_back({yaml::Node::Kind::scalar, setting.path, setting.place, value, {}});
  }
  return setting.is_list ? node : node.children.front();
}

yaml::Node layer_of(const Translation& translation) {
  const Place place{translation.file};
  yaml::Node layer{yaml::Node::Kind::mapping, "", place, "", {}};
  layer.children = {node_of({"name", {translation.name}, false, "", place}),
                    node_of({"extends", {translation.base}, false, "", place})};
  for (const Setting& setting : translation.settings) layer.children.push_back(node_of(setting));
  return layer;
}

}  // namespace

bool is_config_name(const std::string& path) {
  return lowercase(fs::path(path).extension().string()) == ".config";
}

Translation translate(const std::string& file, engine::Registry& registry) {
  Options options = Options::read_config(file);
  const auto [version, capability] = capability_of(options);
  const Generation* generation = kGenerations;
  while (generation->capability > capability) ++generation;
  Mapper mapper(options, platform::load(generation->platform, {}, registry));
  const std::string name = name_of(file);

  map_clocks(mapper);
  mapper.set("device.name", name + " from GPGPU-Sim", {version});
  mapper.set("device.compute_capability", fmt::format("{}.{}", capability / 10, capability % 10),
             {version});
  mapper.adjust("device.gpus", 1, {version});
  if (capability >= 32) mapper.adjust("sm.thread_registers", 255, {version});
  const Counts counts{
      options.take("-gpgpu_n_clusters", "10"), options.take("-gpgpu_n_cores_per_cluster", "3"),
      options.take("-gpgpu_n_mem", "8"), options.take("-gpgpu_n_sub_partition_per_mchannel", "1")};
  for (const auto map : {map_cores, map_caches, map_dram, map_network}) map(mapper, counts);
  if (!options.any_taken()) throw InputError({file}, "no option in this file describes a GPU");
  return {file, name, generation->platform, std::move(mapper.settings), options.leftovers()};
}

platform::Platform load(const std::string& source, const std::vector<std::string>& overrides,
                        engine::Registry& registry) {
  const auto read = [&](const std::string& file, const Place& named_at) {
    if (!is_config_name(file)) return yaml::load(file, named_at);
    yaml::read_source(file, named_at);  // so that a missing one is refused where it is named
    return layer_of(translate(file, registry));
  };
  return platform::load_layers(source, overrides, registry, read);
}

}  // namespace simtlm::importer

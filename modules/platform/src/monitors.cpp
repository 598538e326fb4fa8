#include "monitors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "simtlm/base/text.hpp"

namespace simtlm::platform {
namespace {

const BlockSpec& spec_at(const Platform& platform, const Endpoint& end) {
  return platform.specs[platform.instances[end.instance].spec];
}

std::string path_of(const Platform& platform, const Endpoint& end) {
  return spec_at(platform, end).path + '.' + end.port;
}

const std::string& protocol_of(const Platform& platform, const Endpoint& end) {
  const std::vector<engine::PortSpec>& ports = spec_at(platform, end).type->ports;
  return std::find_if(ports.begin(), ports.end(),
                      [&](const engine::PortSpec& port) { return port.name == end.port; })
      ->protocol;
}

// `name` is either port of the link, or both with an arrow between them, and has no spaces.
bool is_named(const Platform& platform, const Link& link, std::string_view name) {
  const auto is_port = [&](const Endpoint& end, std::string_view text) {
    const std::size_t dot = text.rfind('.');
    return text.substr(dot + 1) == end.port && text.substr(0, dot) == spec_at(platform, end).path;
  };
  const std::size_t arrow = name.find("->");
  if (arrow == name.npos) return is_port(link.initiator, name) || is_port(link.target, name);
  return is_port(link.initiator, name.substr(0, arrow)) &&
         is_port(link.target, name.substr(arrow + 2));
}

[[noreturn]] void refuse_unknown(const Platform& platform, const BlockSpec& monitor) {
  const std::string& name = monitor.parameters.text("link");
  std::set<std::string> names;
  for (const Link& link : platform.links) {
    const std::string from = path_of(platform, link.initiator);
    const std::string to = path_of(platform, link.target);
    if (name.find("->") == name.npos) {
      names.insert({from, to});
    } else {
      names.insert(fmt::format("{} -> {}", from, to));
    }
  }
  monitor.parameters.refuse("link",
                            "there is no such link" + suggest(name, {names.begin(), names.end()}));
}

void place(Platform& platform, unsigned number) {
  BlockSpec& monitor = platform.specs[number];
  std::string name = monitor.parameters.text("link");
  name.erase(std::remove(name.begin(), name.end(), ' '), name.end());
  // SystemC knows it as power_l1_17, and its counters go by its whole path.
  std::string stem = monitor.name = monitor.path;
  std::replace(stem.begin(), stem.end(), '.', '_');
  const std::string& protocol = monitor.type->ports.front().protocol;
  for (Link& link : platform.links) {
    if (!is_named(platform, link, name)) continue;
    if (protocol_of(platform, link.target) != protocol) {
      monitor.parameters.refuse("link",
                                fmt::format("that link speaks the {} protocol, and this monitor {}",
                                            protocol_of(platform, link.target), protocol));
    }
    link.monitors.push_back(platform.instances.size());
    const unsigned index = monitor.instances++;
    platform.instances.push_back({number, index, fmt::format("{}_{}", stem, index), {}, {}});
  }
  if (monitor.instances == 0) refuse_unknown(platform, monitor);
}

}  // namespace

void place_monitors(Platform& platform) {
  for (unsigned spec = 0; spec < platform.specs.size(); ++spec) {
    if (platform.specs[spec].type->monitor) place(platform, spec);
  }
}

}  // namespace simtlm::platform

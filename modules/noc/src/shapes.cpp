#include "shapes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simtlm/base/text.hpp"

namespace simtlm::noc {
namespace {

using engine::Parameters;
using engine::Quantity;
using Origins = std::vector<unsigned>;

void add_link(Topology& topology, unsigned from, unsigned to, const Parameters& parameters) {
  topology.links.push_back({from, to, unsigned(parameters.number("hop_latency")),
                            unsigned(parameters.number("link_bytes"))});
}

Topology numbered(unsigned routers) {
  Topology topology;
  for (unsigned router = 0; router < routers; ++router) {
    topology.routers.push_back(std::to_string(router));
  }
  return topology;
}

// Each item is a router, a range such as 4-7, or `all`.
Topology::Side read_side(const Topology& topology, const std::vector<Parameters::Item>& items) {
  const std::vector<std::string>& names = topology.routers;
  Topology::Side side;
  for (const Parameters::Item& item : items) {
    const auto number_of = [&](const std::string& name) -> unsigned {
      const auto found = std::find(names.begin(), names.end(), name);
      if (found != names.end()) return found - names.begin();
      const std::string hint =
          names.front() == "0" && names.back() == std::to_string(names.size() - 1)
              ? "; they go from 0 to " + names.back()
              : suggest(name, names);
      throw InputError(item.place, fmt::format("there is no router '{}'{}", name, hint));
    };
    const bool all = item.text == "all";
    const std::size_t dash = item.text.find('-');
    const unsigned first = all ? 0 : number_of(item.text.substr(0, dash));
    const unsigned last = all                         ? names.size() - 1
                          : dash == std::string::npos ? first
                                                      : number_of(item.text.substr(dash + 1));
    if (last < first) throw InputError(item.place, "the range '" + item.text + "' runs backwards");
    for (unsigned router = first; router <= last; ++router) side.routers.push_back(router);
  }
  return side;
}

Topology with_sides(Topology topology, const Parameters& parameters) {
  topology.requesters = read_side(topology, parameters.items("requesters"));
  topology.channels = read_side(topology, parameters.items("channels"));
  return topology;
}

Topology two_level(const Parameters& parameters, const Origins& origins) {
  const unsigned hub = origins.empty() ? 1 : *std::max_element(origins.begin(), origins.end()) + 1;
  Topology topology = numbered(hub);
  topology.routers.emplace_back("hub");
  for (unsigned router = 0; router < hub; ++router) {
    add_link(topology, router, hub, parameters);
    add_link(topology, hub, router, parameters);
  }
  topology.requesters.routers = origins.empty() ? Origins{0} : origins;
  topology.channels.routers = {hub};
  return topology;
}

Topology ring(const Parameters& parameters, const Origins&) {
  const unsigned routers = parameters.number("routers");
  Topology topology = numbered(routers);
  for (unsigned router = 0; router < routers; ++router) {
    add_link(topology, router, (router + 1) % routers, parameters);
  }
  for (unsigned router = 0; routers > 2 && router < routers; ++router) {
    add_link(topology, (router + 1) % routers, router, parameters);
  }
  return with_sides(std::move(topology), parameters);
}

// The links within rows come first, so routes go along a row and then along a column.
Topology mesh(const Parameters& parameters, const Origins&) {
  const unsigned columns = parameters.number("columns");
  const unsigned routers = columns * parameters.number("rows");
  if (routers > kMaxRouters) {
    parameters.refuse("columns", fmt::format("a network has at most {} routers", kMaxRouters));
  }
  Topology topology = numbered(routers);
  const auto join = [&](unsigned one, unsigned other) {
    add_link(topology, one, other, parameters);
    add_link(topology, other, one, parameters);
  };
  for (unsigned router = 0; router < routers; ++router) {
    if ((router + 1) % columns != 0) join(router, router + 1);
  }
  for (unsigned router = 0; router + columns < routers; ++router) join(router, router + columns);
  return with_sides(std::move(topology), parameters);
}

Topology graph(const Parameters& parameters, const Origins&) {
  return with_sides(read_edges(parameters), parameters);
}

std::vector<Shape> make_shapes() {
  const engine::ParameterSpec requesters{
      "requesters", Quantity::list, "all", 0, 0, "the routers over which requesters are spread"};
  const engine::ParameterSpec channels{
      "channels", Quantity::list, "all", 0, 0, "the routers over which channels are spread"};
  return {
      {"two_level",
       "routers for the groups of requesters, and a hub for the channels",
       {},
       two_level},
      {"ring",
       "routers in a ring, with links both ways",
       {{"routers", Quantity::count, "8", 2, kMaxRouters, "numbered from 0"}, requesters, channels},
       ring},
      {"mesh",
       "routers in a grid, numbered row by row",
       {{"columns", Quantity::count, "4", 1, kMaxRouters, "routers in a row"},
        {"rows", Quantity::count, "4", 1, kMaxRouters, "routers in a column"},
        requesters,
        channels},
       mesh},
      {"graph",
       "routers joined in any way",
       {{"edges", Quantity::list, "", 0, 0, "such as 'a -- b' or 'a -> b latency=4 bytes=64'"},
        requesters,
        channels},
       graph},
  };
}

}  // namespace

const std::vector<Shape>& shapes() {
  static const std::vector<Shape> all = make_shapes();
  return all;
}

std::optional<Topology> topology_of(const std::string& type, const Parameters& parameters,
                                    const Origins& origins) {
  for (const Shape& shape : shapes()) {
    if (shape.type == type) return shape.build(parameters, origins);
  }
  return std::nullopt;
}

}  // namespace simtlm::noc

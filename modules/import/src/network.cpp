// GPGPU-Sim's own crossbar, or the BookSim network that an .icnt file describes.
#include <algorithm>
#include <filesystem>

#include "mapper.hpp"

namespace simtlm::importer {
namespace {

using Nodes = std::vector<unsigned>;

constexpr unsigned kMaxRouters = 1024;

// A flit of 40 bytes is a sector and a header, which in simtlm travels beside the data.
unsigned map_flit(Mapper& mapper, const Option& flit) {
  constexpr unsigned kSector = 32;
  constexpr unsigned kHeader = 8;
  const unsigned size = flit.number(1);
  const unsigned bytes = size > kSector && size % kSector == kHeader ? size - kHeader : size;
  mapper.set("crossbar.flit_bytes", bytes, {flit});
  return bytes;
}

// The cores of a cluster share one port, which is a network of two levels.
void map_crossbar(Mapper& mapper, const Counts& counts, const Option& flit, const Option& queue) {
  const unsigned bytes = map_flit(mapper, flit);
  mapper.set("crossbar.queue", queue.number(1), {queue});
  if (counts.cores.number() == 1) return;
  mapper.set("crossbar.type", "two_level", {counts.cores});
  mapper.set("crossbar.link_bytes", bytes, {flit});
  mapper.set("crossbar.hop_latency", 1, {counts.cores});
}

// Lower dimensions come first, which makes the routes dimension-ordered.
std::vector<std::string> edges_of(unsigned side, unsigned nodes, bool wraps) {
  std::vector<std::string> edges;
  for (unsigned stride = 1; stride < nodes; stride *= side) {
    for (unsigned node = 0; node < nodes; ++node) {
      const bool last = node / stride % side == side - 1;
      if (last && (!wraps || side == 2)) continue;
      edges.push_back(
          fmt::format("{} -- {}", node, last ? node - (side - 1) * stride : node + stride));
    }
  }
  return edges;
}

// Without a map, the slices follow the clusters. With one that is not given, they are spread
// evenly.
Nodes slice_nodes(Mapper& mapper, const Option& use_map, unsigned clusters, unsigned slices,
                  unsigned nodes) {
  Nodes places;
  const Option map = mapper.options.peek("memory_node_map");
  if (use_map.flag() && map.given()) {
    mapper.options.take(map.name);
    for (const std::string& node : split(map.value, "{},")) {
      const unsigned place = map.number_in(node);
      if (place >= nodes || std::count(places.begin(), places.end(), place) != 0) {
        map.refuse(fmt::format("must name different nodes below {}", nodes));
      }
      places.push_back(place);
    }
    if (places.size() != slices) map.refuse(fmt::format("must name {} nodes", slices));
    return places;
  }
  if (use_map.flag()) mapper.options.take(use_map.name, "", "its built-in placements");
  for (unsigned slice = 0; slice < slices; ++slice) {
    places.push_back(use_map.flag() ? (2 * slice + 1) * nodes / (2 * slices) : clusters + slice);
  }
  return places;
}

void map_placement(Mapper& mapper, const Counts& counts, const Option& side, unsigned nodes) {
  const unsigned clusters = counts.clusters.number();
  const std::uint64_t slices = std::uint64_t{counts.channels.number()} * counts.slices.number();
  if (clusters + slices > nodes) {
    side.refuse(
        fmt::format("{} nodes cannot hold {} clusters and {} slices", nodes, clusters, slices));
  }
  const Option use_map = mapper.options.take("use_map", "1");
  const Nodes taken = slice_nodes(mapper, use_map, clusters, slices, nodes);
  std::vector<std::string> channels;
  for (const unsigned node : taken) channels.push_back(std::to_string(node));
  std::vector<std::string> requesters;
  for (unsigned node = 0; requesters.size() < clusters; ++node) {
    if (std::count(taken.begin(), taken.end(), node) == 0)
      requesters.push_back(std::to_string(node));
  }
  mapper.set_list("crossbar.requesters", requesters, {use_map});
  mapper.set_list("crossbar.channels", channels, {use_map});
}

// A mesh or a torus, of k routers along each of n dimensions.
void map_grid(Mapper& mapper, const Counts& counts, const Option& topology) {
  constexpr unsigned kMostVirtualChannels = 16;
  Options& options = mapper.options;
  const Option k = options.take("k", "8");
  const Option n = options.take("n", "2");
  const unsigned side = k.number(2);
  std::uint64_t nodes = 1;
  for (unsigned dimension = 0; dimension < n.number(1); ++dimension) {
    if ((nodes *= side) > kMaxRouters) k.refuse("a network has at most 1024 routers");
  }
  const bool wraps = topology.value == "torus";
  if (n.number() == 2 && !wraps) {
    mapper.set("crossbar.type", "mesh", {topology});
    for (const char* path : {"crossbar.columns", "crossbar.rows"}) mapper.set(path, side, {k});
  } else {
    mapper.set("crossbar.type", "graph", {topology});
    mapper.set_list("crossbar.edges", edges_of(side, nodes, wraps), {k, n});
  }
  map_placement(mapper, counts, k, nodes);

  const Option flit = options.take("flit_size", "32");
  mapper.set("crossbar.link_bytes", map_flit(mapper, flit), {flit});
  const Option buffer = options.take("vc_buf_size", "8");
  mapper.set("crossbar.buffer", buffer.number(1), {buffer});
  // A route round a torus may cross a dateline in each dimension.
  const Option lanes = options.take("num_vcs", "16");
  const unsigned needed = wraps ? n.number() + 1 : 1;
  mapper.set("crossbar.virtual_channels", std::clamp(lanes.number(1), needed, kMostVirtualChannels),
             {lanes});
  std::vector<Option> delays;
  unsigned hop = 2;  // the switch and the wire
  for (const char* name : {"routing_delay", "vc_alloc_delay", "sw_alloc_delay"}) {
    hop += delays.emplace_back(options.take(name, "1")).number();
  }
  mapper.set("crossbar.hop_latency", hop, delays);
}

void map_booksim(Mapper& mapper, const Counts& counts) {
  Options& options = mapper.options;
  if (const Option file = options.take("-inter_config_file"); file.given()) {
    if (file.value.empty()) file.refuse("");
    options.read_icnt(std::filesystem::path(file.place.file).parent_path() / file.value,
                      file.place);
  }
  const Option topology = options.peek("topology");
  if (topology.value == "mesh" || topology.value == "torus") {
    return map_grid(mapper, counts, options.take("topology"));
  }
  // A butterfly of one stage is a crossbar. Any other topology is left over.
  if (topology.value == "fly" && options.peek("n", "2").number(1) == 1) {
    for (const char* name : {"topology", "k", "n"}) options.take(name);
  }
  map_crossbar(mapper, counts, options.take("flit_size", "32"), options.take("vc_buf_size", "8"));
}

}  // namespace

void map_network(Mapper& mapper, const Counts& counts) {
  Options& options = mapper.options;
  const Option mode = options.take("-network_mode", "1");
  if (mode.number(1) > 2) mode.refuse("must be 1 or 2");
  if (mode.number() == 1) {
    map_booksim(mapper, counts);
  } else {
    map_crossbar(mapper, counts, options.take("-icnt_flit_size", "32"),
                 options.take("-icnt_in_buffer_limit", "64"));
  }
  // Its arbiters, iSLIP among them, all take turns.
  mapper.set("crossbar.arbitration", "round_robin", {mode});
  // GPGPU-Sim charges the way to L2 and back as one delay before the slice.
  if (const Option trip = options.take("-gpgpu_l2_rop_latency"); trip.given()) {
    const std::uint64_t each_way = mapper.cycles_of("network", trip.number() / 2.0);
    mapper.set("crossbar.latency", std::max<std::uint64_t>(2, each_way), {trip});
  }
}

}  // namespace simtlm::importer

#include "routes.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <limits>

namespace simtlm::noc {
namespace {

using Numbers = std::vector<unsigned>;
using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property,
                                    boost::property<boost::edge_weight_t, unsigned>>;

constexpr unsigned kNone = std::numeric_limits<unsigned>::max();

Numbers distinct(Numbers numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

// Keeps the back edges of a search, and the cycle that the first one closes.
struct CycleFinder : boost::default_dfs_visitor {
  void discover_vertex(std::size_t vertex, const Graph&) { path.push_back(vertex); }
  void finish_vertex(std::size_t, const Graph&) { path.pop_back(); }
  void back_edge(Graph::edge_descriptor edge, const Graph& graph) {
    const unsigned to = boost::target(edge, graph);
    back_edges[path.back()].push_back(to);
    if (cycle.empty()) cycle.assign(std::find(path.begin(), path.end(), to), path.end());
  }

  std::vector<Numbers>& back_edges;
  Numbers& cycle;
  Numbers path = {};
};

}  // namespace

Routes::Routes(const Topology& topology, const Topology::Side& sources,
               const Topology::Side& targets)
    : next_(topology.routers.size()), datelines_(topology.links.size()) {
  const Numbers from = distinct(sources.routers);
  const Numbers to = distinct(targets.routers);
  find_paths(topology, to);
  for (const unsigned target : to) {
    for (const unsigned source : from) {
      if (source == target || next_link(source, target) != kNone) continue;
      unreachable_ = {source, target};
      return;
    }
  }
  // Visits each pair of consecutive links, with the count of datelines on the route so far.
  const auto for_each_turn = [&](auto visit) {
    for (const unsigned target : to) {
      for (const unsigned source : from) {
        unsigned crossed = 0;
        for (unsigned link = next_link(source, target), next = 0; link != kNone; link = next) {
          next = next_link(topology.links[link].to, target);
          if (next != kNone) visit(link, next, crossed += is_dateline(link, next) ? 1 : 0);
        }
      }
    }
  };
  std::vector<Numbers> turns(topology.links.size());
  for_each_turn([&](unsigned link, unsigned next, unsigned) {
    Numbers& known = turns[link];
    if (std::find(known.begin(), known.end(), next) == known.end()) known.push_back(next);
  });
  draw_datelines(topology, turns);
  if (cycle_.empty()) return;
  for_each_turn(
      [&](unsigned, unsigned, unsigned crossed) { classes_ = std::max(classes_, crossed + 1); });
}

void Routes::find_paths(const Topology& topology, const Numbers& targets) {
  const std::size_t routers = topology.routers.size();
  Graph reversed(routers);
  for (const Topology::Link& link : topology.links) {
    boost::add_edge(link.to, link.from, link.latency, reversed);
  }
  Numbers distance(routers);
  for (const unsigned target : targets) {
    boost::dijkstra_shortest_paths_no_color_map(reversed, target,
                                                boost::distance_map(distance.data()));
    next_[target].assign(routers, kNone);
    for (unsigned number = 0; number < topology.links.size(); ++number) {
      const Topology::Link& link = topology.links[number];
      if (distance[link.to] == kNone || distance[link.to] + link.latency != distance[link.from]) {
        continue;
      }
      next_[target][link.from] = std::min(next_[target][link.from], number);
    }
  }
}

void Routes::draw_datelines(const Topology& topology, const std::vector<Numbers>& turns) {
  Graph dependencies(turns.size());
  for (unsigned link = 0; link < turns.size(); ++link) {
    for (const unsigned next : turns[link]) boost::add_edge(link, next, dependencies);
  }
  Numbers links;
  std::vector<boost::default_color_type> colors(turns.size());
  boost::depth_first_search(dependencies, CycleFinder{{}, datelines_, links}, colors.data());
  for (const unsigned link : links) cycle_.push_back(topology.links[link].from);
  if (!links.empty()) cycle_.push_back(topology.links[links.back()].to);
}

}  // namespace simtlm::noc

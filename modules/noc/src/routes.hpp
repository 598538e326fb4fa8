#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "simtlm/noc/topology.hpp"

namespace simtlm::noc {

// The quickest routes from some routers to others, made free from deadlock.
//
// A packet holds one link's buffer while it waits for the next one's, so routes can deadlock only
// if these dependencies form a cycle. A depth-first search finds turns that break every cycle: the
// datelines. A packet that crosses one moves up to the next class of virtual channels. Within a
// class no cycle is left, and no packet ever moves down.
class Routes {
 public:
  Routes(const Topology& topology, const Topology::Side& sources, const Topology::Side& targets);

  // A source and a target that no route joins. If there is one, nothing else here is valid.
  std::optional<std::pair<unsigned, unsigned>> unreachable() const { return unreachable_; }
  // Of virtual channels, that each link needs.
  unsigned classes() const { return classes_; }
  // The routers round one cycle of dependencies, with the first repeated. Empty if there is none.
  const std::vector<unsigned>& cycle() const { return cycle_; }

  unsigned next_link(unsigned router, unsigned target) const { return next_[target][router]; }
  bool is_dateline(unsigned link, unsigned next) const {
    return std::find(datelines_[link].begin(), datelines_[link].end(), next) !=
           datelines_[link].end();
  }

 private:
  void find_paths(const Topology& topology, const std::vector<unsigned>& targets);
  void draw_datelines(const Topology& topology, const std::vector<std::vector<unsigned>>& turns);

  std::vector<std::vector<unsigned>> next_;       // by target, then by router
  std::vector<std::vector<unsigned>> datelines_;  // by link: the links that follow across one
  std::optional<std::pair<unsigned, unsigned>> unreachable_;
  std::vector<unsigned> cycle_;
  unsigned classes_ = 1;
};

}  // namespace simtlm::noc

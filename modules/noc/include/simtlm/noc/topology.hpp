// The shape of a routed network: its routers, their links, and where its ports attach.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "simtlm/engine/parameters.hpp"

namespace simtlm::noc {

struct Topology {
  // One way. Of equally short routes, a router takes the link that comes first.
  struct Link {
    unsigned from;
    unsigned to;
    unsigned latency;  // in cycles
    unsigned bytes;    // in a cycle
  };
  // The routers over which one side's sockets are spread, evenly and in order.
  struct Side {
    std::vector<unsigned> routers;

    unsigned router_of(unsigned socket, unsigned sockets) const {
      // An odd one out joins the last router, so that a copy engine does not shift the SMs.
      const std::uint64_t lead = sockets > routers.size() ? routers.size() - 1 : 0;
      return routers[(std::uint64_t{socket} * routers.size() + lead) / sockets];
    }
  };

  std::vector<std::string> routers;  // their names
  std::vector<Link> links;
  Side requesters;
  Side channels;
};

// Empty unless `type` is a routed network. `origins` is BlockContext's. Throws InputError.
std::optional<Topology> topology_of(const std::string& type, const engine::Parameters& parameters,
                                    const std::vector<unsigned>& origins);

}  // namespace simtlm::noc

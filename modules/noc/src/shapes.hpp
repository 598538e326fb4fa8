// The block types that are routed networks. They differ only in how they give a topology.
#pragma once

#include "simtlm/noc/topology.hpp"

namespace simtlm::noc {

constexpr unsigned kMaxRouters = 1024;
constexpr unsigned kMaxHopLatency = 10'000;
constexpr unsigned kMaxLinkBytes = 65'536;

struct Shape {
  std::string type;
  std::string help;
  std::vector<engine::ParameterSpec> parameters;  // beyond those that all have
  Topology (*build)(const engine::Parameters& parameters, const std::vector<unsigned>& origins);
};

const std::vector<Shape>& shapes();

// The routers and links of the parameter `edges`.
Topology read_edges(const engine::Parameters& parameters);

}  // namespace simtlm::noc

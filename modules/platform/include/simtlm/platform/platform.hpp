// A platform file, resolved and checked: clocks, block instances and the links between them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "simtlm/engine/registry.hpp"

namespace simtlm::platform {

// One entry of the file, which stands for all its instances.
struct BlockSpec {
  std::string path;  // "sm.l1"
  std::string name;  // "l1"
  const engine::BlockType* type = nullptr;
  engine::Parameters parameters;
  std::string clock;       // a key of Platform::clocks
  unsigned instances = 1;  // across the platform
  Place place;
};

struct Instance {
  unsigned spec = 0;
  unsigned index = 0;                      // among the spec's instances
  std::string name;                        // "sm17", "scheduler2", "l1": unique within its parent
  std::optional<unsigned> parent;          // an earlier instance
  std::map<std::string, unsigned> widths;  // the sockets of each port that has many
};

struct Endpoint {
  unsigned instance = 0;
  std::string port;
  unsigned socket = 0;
};

struct Link {
  Endpoint initiator;
  Endpoint target;
  std::vector<unsigned> monitors = {};  // instances that stand on it, from the initiator on
};

struct Platform {
  std::string name;
  std::string description;
  std::string file;                             // absolute
  std::vector<std::string> plugins;             // likewise
  std::map<std::string, std::uint64_t> clocks;  // in hertz
  std::vector<BlockSpec> specs;                 // in the file's order, but parents first
  std::vector<Instance> instances;              // in the order of their specs, but monitors last
  std::vector<Link> links;                      // every socket but a monitor's is in exactly one
};

// `source` is a shipped platform's name or a file, and each override is PATH=VALUE. The registry
// must outlive the result, and the platform's plug-ins add to it. Throws InputError.
Platform load(const std::string& source, const std::vector<std::string>& overrides,
              engine::Registry& registry);

// What BlockContext::origins holds for this instance. Empty unless its port `in` has many sockets.
std::vector<unsigned> origins_of(const Platform& platform, unsigned instance);

// The names of the shipped platforms, sorted.
std::vector<std::string> shipped_names();

}  // namespace simtlm::platform

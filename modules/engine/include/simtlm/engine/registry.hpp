// Block types and policies, by the names that platforms use.
#pragma once

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "simtlm/engine/parameters.hpp"

namespace sc_core {
class sc_module_name;
}

namespace simtlm::engine {

class Block;
struct BlockContext;

struct PortSpec {
  enum class Side : std::uint8_t { initiator, target };
  std::string name;
  Side side;
  std::string protocol;  // a payload type's kProtocol
  bool many = false;     // has as many sockets as links reach it
};

struct CounterSpec {
  std::string name;  // its path in the results; "{}" stands for the block's name
  std::string help;
};

struct BlockType {
  using Factory = std::unique_ptr<Block> (*)(const sc_core::sc_module_name&, const BlockContext&);

  std::string name;
  std::string help;
  Factory make = nullptr;  // make_block<T>
  std::vector<ParameterSpec> parameters = {};
  std::vector<PortSpec> ports = {};
  std::vector<CounterSpec> counters = {};
  // Refuses values that contradict each other. `instances` counts this block across the platform.
  void (*check)(const Parameters& parameters, unsigned instances) = nullptr;
  // A monitor has the ports `in` and `out`, and stands on the links that its parameter `link`
  // names.
  bool monitor = false;
};

class Registry {
 public:
  void add(BlockType type);
  const BlockType* find(const std::string& name) const;  // null if there is none
  std::vector<std::string> block_names() const;

  // A policy interface names its kind in `kKind`, and the signature that makes one in `Factory`,
  // a std::function.
  template <typename Policy>
  void add_policy(const std::string& name, typename Policy::Factory factory) {
    policies_[Policy::kKind][name] = std::move(factory);
  }
  template <typename Policy>
  const typename Policy::Factory& policy(const std::string& name) const {
    return std::any_cast<const typename Policy::Factory&>(policies_.at(Policy::kKind).at(name));
  }
  std::vector<std::string> policy_names(const std::string& kind) const;

 private:
  std::map<std::string, BlockType> blocks_;
  std::map<std::string, std::map<std::string, std::any>> policies_;
};

}  // namespace simtlm::engine

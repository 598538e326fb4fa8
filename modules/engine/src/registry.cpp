#include "simtlm/engine/registry.hpp"

namespace simtlm::engine {
namespace {

template <typename Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

}  // namespace

void Registry::add(BlockType type) {
  const std::string name = type.name;
  if (!blocks_.emplace(name, std::move(type)).second) {
    throw InputError("there are two block types named '" + name + "'");
  }
}

const BlockType* Registry::find(const std::string& name) const {
  const auto found = blocks_.find(name);
  return found == blocks_.end() ? nullptr : &found->second;
}

std::vector<std::string> Registry::block_names() const { return keys_of(blocks_); }

std::vector<std::string> Registry::policy_names(const std::string& kind) const {
  return keys_of(policies_.at(kind));
}

}  // namespace simtlm::engine

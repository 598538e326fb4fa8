#include "simtlm/platform/platform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "blocks.hpp"
#include "document.hpp"
#include "links.hpp"
#include "monitors.hpp"
#include "plugins.hpp"
#include "simtlm/base/text.hpp"
#include "simtlm/platform/layer.hpp"

namespace simtlm::platform {
namespace {

using yaml::Node;

std::uint64_t read_hertz(const Node& clock) {
  constexpr std::uint64_t kSlowest = 1'000'000;
  constexpr std::uint64_t kFastest = 100'000'000'000;
  const std::string path = "clocks." + clock.key;
  const std::uint64_t hertz =
      engine::parse_quantity(engine::Quantity::frequency, clock.text(), path, clock.place);
  if (hertz < kSlowest || hertz > kFastest) {
    clock.refuse(fmt::format("{} is {}, but must be from 1MHz to 100GHz", path, clock.text()));
  }
  return hertz;
}

// A clock that a higher layer adds and no block uses is a misspelling, which would change nothing.
void refuse_stray_clocks(const Document& document, const Platform& platform) {
  const std::vector<std::string>& original = document.original_clocks;
  for (const Node& clock : document.root.at("clocks").entries()) {
    if (std::find(original.begin(), original.end(), clock.key) != original.end()) continue;
    if (std::none_of(platform.specs.begin(), platform.specs.end(),
                     [&](const BlockSpec& spec) { return spec.clock == clock.key; })) {
      clock.refuse(
          fmt::format("no block uses the clock '{}'{}", clock.key, suggest(clock.key, original)));
    }
  }
}

void imply_block(Node& root, const std::string& type) {
  Node* block = root.find(type);
  if (block == nullptr) {
    block = &root.children.emplace_back(Node{Node::Kind::mapping, type, root.place, "", {}});
  }
  if (block->kind != Node::Kind::mapping) {
    block->refuse(fmt::format("'{}' has keys of its own, so it cannot take a value", type));
  }
  if (block->find("type") != nullptr) return;
  block->children.push_back({Node::Kind::scalar, "type", block->place, type, {}});
}

}  // namespace

Platform load(const std::string& source, const std::vector<std::string>& overrides,
              engine::Registry& registry) {
  return load_layers(source, overrides, registry, yaml::load);
}

Platform load_layers(const std::string& source, const std::vector<std::string>& overrides,
                     engine::Registry& registry, const LayerReader& read) {
  Document document = read_document(source, overrides, read);
  for (const std::string& type : registry.implied()) imply_block(document.root, type);
  const Node& root = document.root;
  Platform platform;
  platform.file = document.file;
  platform.plugins = load_plugins(document.plugins, registry);
  registry.declare_policy_parameters();
  const Node* name = root.find("name");
  platform.name =
      name != nullptr ? name->text() : std::filesystem::path(document.file).stem().string();
  if (const Node* description = root.find("description"))
    platform.description = description->text();

  check_top_level_keys(root);
  const Node& clocks = root.at("clocks");
  platform.clocks["core"] = read_hertz(clocks.at("core"));
  for (const Node& clock : clocks.entries()) platform.clocks[clock.key] = read_hertz(clock);

  add_links(root, add_blocks(root, registry, platform), platform);
  place_monitors(platform);
  refuse_stray_clocks(document, platform);
  return platform;
}

}  // namespace simtlm::platform

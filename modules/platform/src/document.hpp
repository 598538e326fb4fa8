// The layers of a platform, merged into one tree: its bases, its file, then each --set.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "simtlm/platform/layer.hpp"
#include "simtlm/yaml/node.hpp"

namespace simtlm::platform {

struct Plugin {
  std::filesystem::path file;
  Place place;
};

struct Document {
  std::string file;
  yaml::Node root;
  std::vector<std::string> original_clocks;  // those of the lowest layer
  std::vector<Plugin> plugins;               // of all layers, from the lowest up
};

// The top-level keys that are not blocks.
std::vector<std::string> reserved_keys();

Document read_document(const std::string& source, const std::vector<std::string>& overrides,
                       const LayerReader& read);

}  // namespace simtlm::platform

#include "document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "locate.hpp"
#include "simtlm/base/text.hpp"

namespace simtlm::platform {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

constexpr unsigned kFormat = 1;
constexpr std::size_t kMaxLayers = 64;
constexpr std::ptrdiff_t kMaxDots = 16;

bool is_mapping(const Node& node) { return node.kind == Node::Kind::mapping; }

void remove(Node& mapping, const std::string& key) {
  if (const Node* entry = mapping.find(key)) {
    mapping.children.erase(mapping.children.begin() + (entry - mapping.children.data()));
  }
}

// Turns `a.b: 1` into `a: {b: 1}`.
Node nest(Node entry) {
  const std::string& key = entry.key;
  if (key.empty() || key.front() == '.' || key.back() == '.' ||
      key.find("..") != std::string::npos || std::count(key.begin(), key.end(), '.') > kMaxDots) {
    entry.refuse(fmt::format("'{}' is not a path such as l2.size", key));
  }
  for (std::size_t dot = 0; (dot = entry.key.rfind('.')) != std::string::npos;) {
    Node outer{Node::Kind::mapping, entry.key.substr(0, dot), entry.place, "", {}};
    entry.key.erase(0, dot + 1);
    outer.children.push_back(std::move(entry));
    entry = std::move(outer);
  }
  return entry;
}

// Adds an entry of the same file, in which dotted and nested keys may meet but not collide.
void insert(Node& mapping, Node entry) {
  entry = nest(std::move(entry));
  Node* known = mapping.find(entry.key);
  if (known != nullptr && !(is_mapping(*known) && is_mapping(entry))) {
    entry.refuse(fmt::format("'{}' was already given on line {}", entry.key, known->place.line));
  }
  std::vector<Node> inner;
  if (is_mapping(entry)) inner.swap(entry.children);
  if (known == nullptr) known = &mapping.children.emplace_back(std::move(entry));
  for (Node& child : inner) insert(*known, std::move(child));
}

// Lays an entry of a higher layer over a mapping.
void overlay(Node& mapping, Node entry) {
  Node* known = mapping.find(entry.key);
  if (entry.kind == Node::Kind::null) {
    if (known == nullptr) {
      entry.refuse(fmt::format("there is no '{}' to remove{}", entry.key,
                               suggest(entry.key, mapping.keys())));
    }
    remove(mapping, entry.key);
  } else if (known == nullptr) {
    mapping.children.push_back(std::move(entry));
  } else if (is_mapping(*known) && is_mapping(entry)) {
    for (Node& child : entry.children) overlay(*known, std::move(child));
  } else if (is_mapping(*known)) {
    entry.refuse(fmt::format("'{}' has keys of its own, so it cannot take a value", entry.key));
  } else {
    *known = std::move(entry);
  }
}

Node read_layer(Node layer) {
  yaml::check_format(layer, kFormat);
  std::vector<Node> entries;
  entries.swap(layer.children);
  for (Node& entry : entries) insert(layer, std::move(entry));
  return layer;
}

std::vector<Plugin> plugins_in(const Node& list, const fs::path& folder) {
  std::vector<Plugin> plugins;
  for (const Node* item : list.one_or_more())
    plugins.push_back({folder / item->text(), item->place});
  return plugins;
}

// A base needs its plug-ins whatever extends it, so they add up instead of replacing each other.
void take_plugins(Node& layer, const fs::path& file, std::vector<Plugin>& plugins) {
  const Node* list = layer.find("plugins");
  if (list == nullptr) return;
  const std::vector<Plugin> own = plugins_in(*list, file.parent_path());
  plugins.insert(plugins.begin(), own.begin(), own.end());
  remove(layer, "plugins");
}

// The file, then its base, and so on.
std::vector<Node> read_layers(const fs::path& top, const LayerReader& read,
                              std::vector<Plugin>& plugins) {
  std::vector<std::string> chain{top};
  std::vector<Node> layers;
  layers.push_back(read_layer(read(top, {})));
  take_plugins(layers.back(), chain.front(), plugins);
  while (const Node* extends = layers.back().find("extends")) {
    const fs::path base =
        locate(extends->text(), fs::path(chain.back()).parent_path(), extends->place);
    const bool seen = std::any_of(chain.begin(), chain.end(), [&](const std::string& file) {
      std::error_code missing;
      return fs::equivalent(file, base, missing);
    });
    chain.push_back(base);
    if (seen) extends->refuse(fmt::format("'extends' forms a cycle: {}", fmt::join(chain, " -> ")));
    if (chain.size() > kMaxLayers) extends->refuse("the chain of 'extends' is too long");
    layers.push_back(read_layer(read(base, extends->place)));
    take_plugins(layers.back(), base, plugins);
  }
  return layers;
}

Node parse_override(const std::string& text) {
  const Place place{"--set " + text};
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals + 1 == text.size()) {
    throw InputError(place, "expected PATH=VALUE, such as l2.size=4MiB");
  }
  const std::string value = text.substr(equals + 1);
  const Node::Kind kind = value == "null" ? Node::Kind::null : Node::Kind::scalar;
  Node entry = nest({kind, text.substr(0, equals), place, value, {}});
  if (entry.key == "extends" || entry.key == "format") {
    entry.refuse(fmt::format("only a file can give '{}'", entry.key));
  }
  return entry;
}

}  // namespace

std::vector<std::string> reserved_keys() {
  return {"format", "name", "description", "extends", "plugins", "clocks", "links"};
}

Document read_document(const std::string& source, const std::vector<std::string>& overrides,
                       const LayerReader& read) {
  const fs::path file = locate(source, {}, {});
  std::vector<Plugin> plugins;
  std::vector<Node> layers = read_layers(file, read, plugins);
  Document document{fs::absolute(file), std::move(layers.back()), {}, std::move(plugins)};
  if (const Node* clocks = document.root.find("clocks")) document.original_clocks = clocks->keys();
  for (layers.pop_back(); !layers.empty(); layers.pop_back()) {
    // A variant must not pass for its base.
    remove(document.root, "name");
    remove(document.root, "description");
    for (Node& entry : layers.back().children) overlay(document.root, std::move(entry));
  }
  for (const std::string& text : overrides) {
    Node entry = parse_override(text);
    if (entry.key == "plugins") {
      document.plugins.push_back({entry.text(), entry.place});
    } else {
      overlay(document.root, std::move(entry));
    }
  }
  return document;
}

}  // namespace simtlm::platform

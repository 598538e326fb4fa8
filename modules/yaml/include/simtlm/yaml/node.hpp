// A YAML document as a plain tree. Each node knows where it was written, even after trees from
// several files are merged, and every accessor throws InputError at that place.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "simtlm/base/error.hpp"

namespace simtlm::yaml {

struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, mapping };

  Kind kind = Kind::null;
  std::string key;  // an item of a list has the list's key
  Place place;
  std::string scalar;
  std::vector<Node> children;  // in the file's order

  const std::string& text() const;
  std::uint64_t integer(std::uint64_t min, std::uint64_t max) const;
  const std::vector<Node>& items() const;        // of a list
  const std::vector<Node>& entries() const;      // of a mapping
  std::vector<const Node*> one_or_more() const;  // a list's items, or else the node itself

  // These are for mappings.
  const Node* find(std::string_view name) const;  // null if it is absent
  Node* find(std::string_view name);
  const Node& at(std::string_view name) const;
  std::vector<std::string> keys() const;
  void allow_only(const std::vector<std::string>& names) const;

  [[noreturn]] void refuse(const std::string& message) const;
};

// Reads a file that holds one mapping. `named_at` is blamed if the file cannot be read.
Node load(const std::string& path, const Place& named_at = {});

// Refuses a document whose `format` is later than `latest`. One that gives none has format 1.
void check_format(const Node& document, unsigned latest);

}  // namespace simtlm::yaml

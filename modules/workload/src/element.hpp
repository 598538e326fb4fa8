// The types of a buffer's elements and of a kernel's arguments.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "simtlm/yaml/node.hpp"

namespace simtlm::workload {

// Holds a value of any element type exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

struct ElementType {
  enum class Kind : std::uint8_t { unsigned_integer, signed_integer, floating };

  std::string_view name;
  std::string_view numpy;  // empty if NumPy lacks it
  Kind kind;
  unsigned bytes;
  int fraction_bits = 0;

  bool is_float() const { return kind == Kind::floating; }
  Number lowest() const;
  Number highest() const;
  // A float holds what does not overflow, since it rounds; an integer, only whole numbers.
  bool holds(Number value) const;

  std::uint64_t encode(Number value) const;  // of a value that it holds; rounds to nearest even
  Number decode(std::uint64_t bits) const;
  std::string text(std::uint64_t bits) const;

  // Both throw InputError at the node, unless this type holds the number.
  Number read(const yaml::Node& node) const;
  void require(Number value, const yaml::Node& node) const;
};

const ElementType* find_type(std::string_view name);  // null if there is none
const ElementType* find_numpy_type(std::string_view code);
const ElementType& require_type(const std::string& name, const yaml::Node& node);

bool is_number(const std::string& text);
Number read_number(const yaml::Node& node);

}  // namespace simtlm::workload

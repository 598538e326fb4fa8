#include "expectation.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

namespace simtlm::workload {
namespace {

Number read_tolerance(const yaml::Node* node) {
  if (node == nullptr) return 0;
  const Number value = read_number(*node);
  if (!std::isfinite(value) || value < 0)
    node->refuse("a tolerance must be finite and not negative");
  return value;
}

}  // namespace

Expectation::Expectation(const yaml::Node& node, const Array& buffer)
    : buffer_(node.key), place_(node.place), expected_(read_array(node, "tolerance", &buffer)) {
  if (const yaml::Node* tolerance = node.find("tolerance")) {
    tolerance->allow_only({"absolute", "relative"});
    absolute_ = read_tolerance(tolerance->find("absolute"));
    relative_ = read_tolerance(tolerance->find("relative"));
  }
}

bool Expectation::accepts(std::uint64_t actual_bits, std::uint64_t expected_bits) const {
  if (actual_bits == expected_bits) return true;
  const Number actual = expected_.type->decode(actual_bits);
  const Number expected = expected_.type->decode(expected_bits);
  if (!std::isfinite(expected)) return std::isnan(expected) && std::isnan(actual);
  return std::abs(actual - expected) <= absolute_ + relative_ * std::abs(expected);
}

std::optional<std::string> Expectation::compare(const std::byte* actual) const {
  const ElementType& type = *expected_.type;
  const std::uint64_t count = expected_.count();
  std::string first;
  std::uint64_t wrong = 0;
  for (std::uint64_t index = 0; index < count; ++index) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, actual + index * type.bytes, type.bytes);
    const std::uint64_t expected = expected_.bits_at(index);
    if (accepts(bits, expected) || wrong++ != 0) continue;
    first = fmt::format("{}{} is {}, but should be {}", buffer_, expected_.subscript(index),
                        type.text(bits), type.text(expected));
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format("{}: {} ({} of {} elements wrong)", place_.text(), first, wrong, count);
}

}  // namespace simtlm::workload

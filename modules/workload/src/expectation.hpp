#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "array.hpp"

namespace simtlm::workload {

// What a buffer must hold after the last launch.
class Expectation {
 public:
  Expectation(const yaml::Node& node, const Array& buffer);

  const std::string& buffer() const { return buffer_; }
  // A message that names the first wrong element, if there is one.
  std::optional<std::string> compare(const std::byte* actual) const;

 private:
  bool accepts(std::uint64_t actual_bits, std::uint64_t expected_bits) const;

  std::string buffer_;
  Place place_;
  Array expected_;
  Number absolute_ = 0;
  Number relative_ = 0;
};

}  // namespace simtlm::workload

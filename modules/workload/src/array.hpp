// The contents of a buffer, or what they are expected to be.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "element.hpp"

namespace simtlm::workload {

struct Array {
  const ElementType* type = nullptr;
  std::vector<std::uint64_t> shape;  // the last index runs fastest
  // Computed on demand, so that a large array takes no memory. Empty if the file gave no source.
  std::function<std::uint64_t(std::uint64_t index)> bits_at;

  std::uint64_t count() const;
  std::uint64_t bytes() const { return count() * type->bytes; }
  std::string subscript(std::uint64_t index) const;  // "[3][17]"
};

// A path that the workload names, which is relative to the workload's own file.
std::string path_of(const yaml::Node& file);

// `extra_key` is the one key that the caller reads. An expected array takes its type and shape
// from `buffer`, and must have a source.
Array read_array(const yaml::Node& node, const std::string& extra_key,
                 const Array* buffer = nullptr);

}  // namespace simtlm::workload

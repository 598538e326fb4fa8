// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "element.hpp"

namespace simtlm::workload {

struct NpyArray {
  const ElementType* type = nullptr;
  std::vector<std::uint64_t> shape;  // {1} for a scalar
  std::size_t data_offset = 0;
};

bool is_npy(std::string_view bytes);

// Reads the header. Throws InputError at `file`, the node that names it.
NpyArray read_npy(std::string_view bytes, const yaml::Node& file);

}  // namespace simtlm::workload

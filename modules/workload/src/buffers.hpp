#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "array.hpp"

namespace simtlm::workload {

struct Buffer {
  std::string name;
  Array array;
  std::uint64_t address = 0;
};

// Throws InputError at `node` if there is none of that name.
const Buffer& find_buffer(const std::vector<Buffer>& buffers, const std::string& name,
                          const yaml::Node& node);

}  // namespace simtlm::workload

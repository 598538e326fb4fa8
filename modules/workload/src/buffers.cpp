#include "buffers.hpp"

#include "simtlm/base/text.hpp"

namespace simtlm::workload {

const Buffer& find_buffer(const std::vector<Buffer>& buffers, const std::string& name,
                          const yaml::Node& node) {
  std::vector<std::string> names;
  for (const Buffer& buffer : buffers) {
    if (buffer.name == name) return buffer;
    names.push_back(buffer.name);
  }
  node.refuse("unknown buffer '" + name + "'" + suggest(name, names));
}

}  // namespace simtlm::workload

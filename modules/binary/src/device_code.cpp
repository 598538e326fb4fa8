#include "simtlm/binary/device_code.hpp"

namespace simtlm::binary {

DeviceCode extract(const Fatbin& fatbin, unsigned architecture) {
  DeviceCode code;
  const auto add_ptx = [&](const Container& container) {
    const Entry* entry = container.choose(Entry::Kind::ptx, architecture);
    if (entry == nullptr) return;
    code.ptx.push_back({std::string(entry->source), entry->contents(), entry->architecture});
  };
  add_ptx(fatbin.image);
  if (code.ptx.empty()) {
    for (const Container& object : fatbin.objects) add_ptx(object);
  }
  if (const Entry* cubin = fatbin.image.choose(Entry::Kind::cubin, architecture)) {
    code.kernels = read_kernels(cubin->contents());
  }
  return code;
}

}  // namespace simtlm::binary

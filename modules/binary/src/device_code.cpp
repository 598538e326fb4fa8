#include "simtlm/binary/device_code.hpp"

#include <utility>

namespace simtlm::binary {
namespace {

// libcudadevrt is the only code that calls the driver's own entry point for a nested launch.
bool is_device_runtime(const std::string& ptx) {
  return ptx.find("__cuda_syscall_cnpv2LaunchDevice") != std::string::npos;
}

}  // namespace

DeviceCode extract(const Fatbin& fatbin, unsigned architecture) {
  DeviceCode code;
  const auto add_ptx = [&](const Container& container) {
    const Entry* entry = container.choose(Entry::Kind::ptx, architecture);
    if (entry == nullptr) return;
    PtxFile file{std::string(entry->source), entry->contents(), entry->architecture};
    if (&container == &fatbin.image || !is_device_runtime(file.text)) {
      code.ptx.push_back(std::move(file));
    }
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

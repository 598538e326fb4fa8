#include "nvml.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "simtlm/base/error.hpp"

namespace simtlm::calibrate {
namespace {

constexpr const char* kLibrary = "libnvidia-ml.so.1";
// From nvml.h, which building does not need.
constexpr int kSmClock = 1;
constexpr int kMemoryClock = 2;
constexpr int kDieSensor = 0;

template <typename Function>
Function* find(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

template <typename... Arguments>
void Nvml::call(const char* name, Arguments... arguments) const {
  const auto function = find<int(Arguments...)>(library_.get(), name);
  if (function == nullptr) throw InputError({kLibrary}, fmt::format("it lacks {}", name));
  const int status = function(arguments...);
  if (status == 0) return;
  const auto describe = find<const char*(int)>(library_.get(), "nvmlErrorString");
  throw InputError(fmt::format("cannot read the GPU's power: {} gave error {} ({})", name, status,
                               describe != nullptr ? describe(status) : "unknown"));
}

Nvml::Nvml() : library_(dlopen(kLibrary, RTLD_NOW), dlclose) {
  if (!library_) {
    throw InputError(
        fmt::format("recording watts needs a real GPU and its driver's NVML: {}", dlerror()));
  }
  call("nvmlInit_v2");
  call("nvmlDeviceGetHandleByIndex_v2", 0U, &device_);
}

Nvml::~Nvml() {
  if (const auto shut_down = find<int()>(library_.get(), "nvmlShutdown")) shut_down();
}

void Nvml::select(const std::string& pci_address) {
  call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device_);
}

CardState Nvml::read() const {
  const auto get = [&](const char* name, auto... which) {
    unsigned value = 0;
    call(name, device_, which..., &value);
    return double(value);
  };
  return {get("nvmlDeviceGetPowerUsage") / 1000, get("nvmlDeviceGetClockInfo", kSmClock),
          get("nvmlDeviceGetClockInfo", kMemoryClock), get("nvmlDeviceGetTemperature", kDieSensor)};
}

}  // namespace simtlm::calibrate

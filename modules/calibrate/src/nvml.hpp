// NVIDIA's management library, which comes with the driver and is loaded only when it is needed.
#pragma once

#include <memory>
#include <string>

namespace simtlm::calibrate {

struct CardState {
  double watts = 0;
  double core_mhz = 0;
  double memory_mhz = 0;
  double celsius = 0;
};

// It only reads, and changes no setting. All throw InputError.
class Nvml {
 public:
  // Starts with NVML's first GPU.
  Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  // CUDA numbers GPUs in another order, so they are named by their place on the bus.
  void select(const std::string& pci_address);
  CardState read() const;

 private:
  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const;

  std::unique_ptr<void, int (*)(void*)> library_;
  void* device_ = nullptr;
};

}  // namespace simtlm::calibrate

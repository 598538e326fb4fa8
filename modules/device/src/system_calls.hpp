#pragma once

#include <cstdint>
#include <optional>

#include "simtlm/device/memory.hpp"
#include "simtlm/isa/services.hpp"

namespace simtlm::device {

class DeviceRuntime;

// A kernel's printf, which goes to stdout, and its malloc and free.
class SystemCalls : public isa::Services {
 public:
  SystemCalls(Memory& memory, DeviceRuntime& runtime) : memory_(memory), runtime_(runtime) {}

  void print(std::string_view text) override;
  std::uint64_t heap_allocate(std::uint64_t bytes) override;
  bool heap_free(std::uint64_t address) override;
  void call_runtime(isa::RuntimeCall call, const isa::Caller& caller) override;

  void flush_output();

  std::uint64_t heap_bytes() const { return heap_bytes_; }
  void set_heap_bytes(std::uint64_t bytes);
  // Comes before a launch that may call malloc, since a running kernel cannot be given memory.
  void make_heap();
  void drop_heap();

 private:
  Memory& memory_;
  DeviceRuntime& runtime_;
  bool printed_ = false;
  std::uint64_t heap_bytes_ = 8 << 20;  // CUDA's default
  std::uint64_t heap_address_ = 0;
  std::optional<RangeAllocator> heap_;
};

}  // namespace simtlm::device

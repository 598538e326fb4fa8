#pragma once

#include <cstdint>
#include <string_view>

namespace simtlm::isa {

// What the device runtime's system calls need from outside the SM.
class Services {
 public:
  virtual ~Services() = default;
  virtual void print(std::string_view text) = 0;
  virtual std::uint64_t heap_allocate(std::uint64_t bytes) = 0;  // 0 when the heap is full
  virtual bool heap_free(std::uint64_t address) = 0;             // false for a bad address
};

}  // namespace simtlm::isa

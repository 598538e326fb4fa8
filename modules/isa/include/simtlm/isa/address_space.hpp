#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "simtlm/isa/texture.hpp"

namespace simtlm::isa {

// A range that kernels may touch. `address`, `physical` and `host` are congruent modulo 128, and
// every 128-byte line that the range overlaps is readable on the host.
struct Allocation {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  std::byte* host = nullptr;
  std::uint64_t physical = 0;  // the same in every run; caches and hashes use it
  bool in_host_memory = false;

  bool holds(std::uint64_t first, std::uint64_t size) const {
    return first - address < bytes && size <= bytes - (first - address);
  }
};

// The allocation table. It changes only at control points, so kernels read it without locks.
class AddressSpace {
 public:
  void map(const Allocation& allocation);  // must overlap no other
  void unmap(std::uint64_t address);
  // The allocation that holds `address`, or null. The pointer lasts until the next change.
  const Allocation* find(std::uint64_t address) const;

  TextureTable& textures() { return textures_; }
  const TextureTable& textures() const { return textures_; }

 private:
  TextureTable textures_;
  std::vector<Allocation> by_address_;
};

}  // namespace simtlm::isa

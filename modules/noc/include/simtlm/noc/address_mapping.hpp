#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace simtlm::noc {

// Gives each physical address a channel, and a dense address within it: a bijection that keeps
// each aligned block of `interleave` bytes together. Many threads use one mapping at once.
class AddressMapping {
 public:
  static constexpr const char* kKind = "address_mapping";
  // `interleave` is a power of two.
  using Factory =
      std::function<std::unique_ptr<AddressMapping>(unsigned channels, unsigned interleave)>;

  struct Location {
    unsigned channel;
    std::uint64_t address;
  };

  virtual ~AddressMapping() = default;
  virtual Location locate(std::uint64_t address) const = 0;
};

}  // namespace simtlm::noc

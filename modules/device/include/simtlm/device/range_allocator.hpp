#pragma once

#include <cstdint>
#include <map>
#include <optional>

namespace simtlm::device {

// Hands out parts of [0, size), lowest first, so equal requests get equal offsets in every run.
class RangeAllocator {
 public:
  // Offsets and sizes are rounded to `unit`.
  RangeAllocator(std::uint64_t size, std::uint64_t unit);

  std::optional<std::uint64_t> take(std::uint64_t bytes);
  bool give_back(std::uint64_t offset);  // false unless `take` returned it
  std::uint64_t free_bytes() const { return free_bytes_; }

 private:
  std::uint64_t unit_;
  std::uint64_t free_bytes_;
  std::map<std::uint64_t, std::uint64_t> free_;  // sizes by offset
  std::map<std::uint64_t, std::uint64_t> taken_;
};

}  // namespace simtlm::device

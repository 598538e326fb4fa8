#include "simtlm/device/range_allocator.hpp"

#include <algorithm>

#include "simtlm/base/bits.hpp"

namespace simtlm::device {

RangeAllocator::RangeAllocator(std::uint64_t size, std::uint64_t unit)
    : unit_(unit), free_bytes_(size / unit * unit), free_{{0, free_bytes_}} {}

std::optional<std::uint64_t> RangeAllocator::take(std::uint64_t bytes) {
  if (bytes > free_bytes_) return std::nullopt;
  bytes = std::max(unit_, round_up(bytes, unit_));
  const auto hole = std::find_if(free_.begin(), free_.end(),
                                 [&](const auto& range) { return range.second >= bytes; });
  if (hole == free_.end()) return std::nullopt;

  const auto [offset, size] = *hole;
  free_.erase(hole);
  if (size > bytes) free_.emplace(offset + bytes, size - bytes);
  taken_.emplace(offset, bytes);
  free_bytes_ -= bytes;
  return offset;
}

bool RangeAllocator::give_back(std::uint64_t offset) {
  auto node = taken_.extract(offset);
  if (!node) return false;
  free_bytes_ += node.mapped();

  const auto join_with_next = [this](auto range) {
    const auto next = std::next(range);
    if (next == free_.end() || range->first + range->second != next->first) return;
    range->second += next->second;
    free_.erase(next);
  };
  const auto range = free_.insert(std::move(node)).position;
  join_with_next(range);
  if (range != free_.begin()) join_with_next(std::prev(range));
  return true;
}

}  // namespace simtlm::device

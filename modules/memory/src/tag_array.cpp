#include "simtlm/memory/tag_array.hpp"

#include <utility>

namespace simtlm::memory {

TagArray::TagArray(const Shape& shape)
    : sets_(shape.sets),
      ways_(shape.ways),
      lines_(shape.sets * shape.ways, kFree),
      sectors_(lines_.size()),
      replacement_(shape.replacement(shape.sets, shape.ways, shape.seed)) {}

TagArray::Insertion TagArray::insert(unsigned set, std::uint64_t line) {
  unsigned slot = find(set, kFree);
  if (slot == kAbsent) slot = set * ways_ + replacement_->victim(set);
  replacement_->on_insert(slot);
  return {slot, std::exchange(lines_[slot], line), std::exchange(sectors_[slot], {})};
}

void TagArray::drop(unsigned slot, unsigned sectors) {
  Sectors& held = sectors_[slot];
  held.valid &= ~sectors | held.dirty;
  if ((held.valid | held.dirty) == 0) lines_[slot] = kFree;
}

void TagArray::drop_set(unsigned set) {
  for (unsigned way = 0; way < ways_; ++way) drop(set * ways_ + way, ~0U);
}

}  // namespace simtlm::memory

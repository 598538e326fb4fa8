#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "simtlm/base/interleaver.hpp"
#include "simtlm/memory/replacement.hpp"

namespace simtlm::memory {

// Which lines a set-associative cache holds, and the state of their sectors. A line is named by its
// address divided by the line size; sets are chosen by a hash, and may be any in number.
class TagArray {
 public:
  static constexpr unsigned kAbsent = ~0U;

  struct Shape {
    unsigned sets;
    unsigned ways;
    Replacement::Factory replacement;
    unsigned seed = 0;
  };
  struct Sectors {
    std::uint8_t valid = 0;
    std::uint8_t dirty = 0;
  };
  struct Insertion {
    unsigned slot;
    std::uint64_t evicted_line;
    Sectors evicted;  // none if the slot was free
  };

  explicit TagArray(const Shape& shape);

  unsigned set_of(std::uint64_t line) const { return sets_.hashed(line).bucket; }

  // The line's slot, or kAbsent.
  unsigned find(unsigned set, std::uint64_t line) const {
    unsigned found = kAbsent;
    // No early exit: a mispredicted branch costs more than the rest of the set.
    for (unsigned slot = set * ways_, end = slot + ways_; slot < end; ++slot) {
      found = lines_[slot] == line ? slot : found;
    }
    return found;
  }

  // Gives an absent line a slot, with no sectors: a free one, or else the policy's victim.
  Insertion insert(unsigned set, std::uint64_t line);
  void touch(unsigned slot) { replacement_->on_hit(slot); }
  Sectors& sectors(unsigned slot) { return sectors_[slot]; }
  unsigned valid_sectors(unsigned slot) const { return slot == kAbsent ? 0 : sectors_[slot].valid; }

  // Forgets clean sectors, and frees the slots that are left with none.
  void drop(unsigned slot, unsigned sectors);
  void drop_set(unsigned set);

 private:
  static constexpr std::uint64_t kFree = ~std::uint64_t{0};

  Interleaver sets_;
  unsigned ways_;
  std::vector<std::uint64_t> lines_;
  std::vector<Sectors> sectors_;
  std::unique_ptr<Replacement> replacement_;
};

}  // namespace simtlm::memory

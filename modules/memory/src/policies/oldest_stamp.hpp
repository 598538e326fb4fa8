#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "simtlm/memory/replacement.hpp"

namespace simtlm::memory {

// The base of policies that evict the line which was stamped longest ago.
class OldestStamp : public Replacement {
 public:
  OldestStamp(unsigned sets, unsigned ways) : ways_(ways), stamps_(sets * ways) {}

  unsigned victim(unsigned set) final {
    const std::uint64_t* stamps = &stamps_[set * ways_];
    std::uint64_t oldest = ~std::uint64_t{0};
    // The way rides below its stamp, so that the search has no branch to mispredict.
    for (unsigned way = 0; way < ways_; ++way) oldest = std::min(oldest, stamps[way] << 16 | way);
    return oldest & 0xFFFF;
  }

 protected:
  void stamp(unsigned slot) { stamps_[slot] = ++latest_; }

 private:
  unsigned ways_;
  std::uint64_t latest_ = 0;
  std::vector<std::uint64_t> stamps_;
};

}  // namespace simtlm::memory

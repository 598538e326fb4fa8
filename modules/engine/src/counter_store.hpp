#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "simtlm/engine/stage.hpp"

namespace simtlm::engine {

// Memory for the stages' counters. Those of one launch slot lie together, so that the host's cache
// holds them densely, and a slot that no kernel has used takes no memory.
class CounterStore {
 public:
  // So many zeros for the first slot. Those of the next lie Stage::kSlotStride further on.
  std::uint64_t* take(std::size_t counters);

 private:
  struct Unmap {
    void operator()(std::uint64_t* shelf) const;
  };

  std::vector<std::unique_ptr<std::uint64_t, Unmap>> shelves_;
  std::size_t taken_ = 0;  // of the last
};

}  // namespace simtlm::engine

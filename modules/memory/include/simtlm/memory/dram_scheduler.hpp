#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "simtlm/memory/dram_channel.hpp"

namespace simtlm::memory {

// Chooses the next request of a channel. The controller decides between reads and writes.
class DramScheduler {
 public:
  static constexpr const char* kKind = "dram_scheduler";
  using Factory = std::function<std::unique_ptr<DramScheduler>()>;

  virtual ~DramScheduler() = default;
  // An index into `queue`, which holds only reads or only writes, oldest first, and is not empty.
  // The bus is free at `now`. If the choice cannot start then, it is asked again when it can.
  virtual unsigned pick(const std::vector<DramRequest>& queue, const DramChannel& channel,
                        Cycle now) = 0;
};

}  // namespace simtlm::memory

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "simtlm/isa/thread_block.hpp"

namespace simtlm::isa {

// Runs a launch on the calling thread with no timing, interleaving resident blocks in fixed quanta.
class FunctionalGrid {
 public:
  enum class State : std::uint8_t { running, finished, faulted, deadlocked };

  // Up to `resident_blocks` make progress together, as they would on the platform.
  FunctionalGrid(const Launch& launch, std::uint64_t resident_blocks, Services& services);

  // Runs about `micro_ops` more.
  State run(std::uint64_t micro_ops);

  Fault fault() const;
  std::string describe() const;  // where the unfinished warps are, and what they wait for
  std::uint64_t finished_blocks() const;

  // ptx_warp_instructions, ptx_thread_instructions, warp_instructions, thread_instructions,
  // shared.requests: the counters of a timed run that need no timing.
  std::map<std::string, std::uint64_t> counters() const;
};

}  // namespace simtlm::isa

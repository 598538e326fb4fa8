// The buffer of instruction lines in front of the instruction cache, with its prefetcher.
#pragma once

#include <functional>
#include <vector>

#include "request_queue.hpp"
#include "warp_context.hpp"

namespace simtlm::sm {

class FetchUnit final : RequestQueue::Client {
 public:
  // `on_arrival` names a waiting warp, and when its line comes. It must not fetch.
  FetchUnit(engine::Block& block, engine::Stage& stage, const engine::BlockContext& context,
            std::function<void(WarpContext&, Cycle)> on_arrival);

  std::uint32_t line_of(std::uint32_t pc) const { return pc >> line_shift_; }

  // When the warp has the line of its program counter; kNever if on_arrival will say.
  Cycle fetch(WarpContext& warp, Cycle now);

  void reset();

 private:
  struct Entry {
    std::uint64_t address = kNever;
    Cycle ready = 0;  // kNever while it is on its way
  };
  struct Waiter {
    WarpContext* warp;
    std::uint64_t address;
  };

  Entry& entry_of(std::uint64_t address) {
    return entries_[address / engine::kLineBytes & (entries_.size() - 1)];
  }
  void request(std::uint64_t address, engine::LaunchSlot launch);
  Time depart(engine::MemoryPayload& request) override;
  void arrive(const engine::MemoryPayload& response) override;

  engine::Stage& stage_;
  const engine::Clock& clock_;
  unsigned line_shift_;
  unsigned prefetch_lines_;
  std::vector<Entry> entries_;  // direct-mapped
  std::vector<Waiter> waiters_;
  std::function<void(WarpContext&, Cycle)> on_arrival_;
  Cycle port_free_ = 0;
  RequestQueue cache_;
};

}  // namespace simtlm::sm

#include "fetch_unit.hpp"

#include <algorithm>

#include "simtlm/base/bits.hpp"

namespace simtlm::sm {

using engine::kLineBytes;

FetchUnit::FetchUnit(engine::Block& block, engine::Stage& stage,
                     const engine::BlockContext& context,
                     std::function<void(WarpContext&, Cycle)> on_arrival)
    : stage_(stage),
      clock_(context.clock),
      line_shift_(lowest_bit(kLineBytes / context.parameters.number("fetch.instruction_bytes"))),
      prefetch_lines_(context.parameters.number("fetch.prefetch_lines")),
      entries_(context.parameters.number("fetch.buffer") / kLineBytes),
      on_arrival_(std::move(on_arrival)),
      cache_(block, stage, "instructions", *this) {}

Cycle FetchUnit::fetch(WarpContext& warp, Cycle now) {
  const std::uint32_t line = line_of(warp.warp->pc());
  const std::uint64_t address = warp.grid->code_address + std::uint64_t{line} * kLineBytes;
  const Entry& entry = entry_of(address);
  const bool missed = entry.address != address;
  if (missed) request(address, warp.launch);

  // After a hit, the lines in between were requested when the warp came through the earlier ones.
  const std::uint32_t lines_left = line_of(warp.grid->launch->program().ops.size() - 1) - line;
  for (unsigned ahead = missed ? 1 : prefetch_lines_;
       ahead <= std::min(prefetch_lines_, lines_left); ++ahead) {
    const std::uint64_t later = address + ahead * kLineBytes;
    if (entry_of(later).address != later) request(later, warp.launch);
  }

  warp.fetched_line = line;
  if (entry.ready == kNever) waiters_.push_back({&warp, address});
  return std::max(now, entry.ready);
}

void FetchUnit::request(std::uint64_t address, engine::LaunchSlot launch) {
  entry_of(address) = {address, kNever};
  engine::MemoryPayload& line =
      cache_.make(engine::MemoryPayload::Kind::read, address, engine::kAllSectors, launch);
  line.caching = engine::MemoryPayload::Caching::program;
  cache_.send(line);
}

Time FetchUnit::depart(engine::MemoryPayload&) {
  port_free_ = std::max(port_free_, clock_.cycle_at(stage_.now())) + 1;
  return clock_.time_of(port_free_ - 1);
}

void FetchUnit::arrive(const engine::MemoryPayload& response) {
  const std::uint64_t address = response.get_address();
  const Cycle ready = clock_.cycle_at(response.time);
  if (Entry& entry = entry_of(address); entry.address == address) entry.ready = ready;

  std::size_t kept = 0;
  for (const Waiter& waiter : waiters_) {
    if (waiter.address != address) {
      waiters_[kept++] = waiter;
      continue;
    }
    on_arrival_(*waiter.warp, ready);
  }
  waiters_.resize(kept);
}

void FetchUnit::reset() {
  std::fill(entries_.begin(), entries_.end(), Entry());
  waiters_.clear();
  port_free_ = 0;
  cache_.reset();
}

}  // namespace simtlm::sm

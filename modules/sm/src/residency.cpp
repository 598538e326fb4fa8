#include "residency.hpp"

#include <algorithm>

#include "warp_profile.hpp"

namespace simtlm::sm {

Residency::Residency(unsigned sm_id, unsigned warps, unsigned schedulers, unsigned tally)
    : sm_id_(sm_id), tally_(tally), slots_each_(ceil_div(warps, schedulers)), slots_(schedulers) {}

ResidentBlock& Residency::admit(const Grid& grid, std::uint64_t index, Cycle now) {
  warps_.resize(slots_each_ * slots_.size());  // not before, so that an unused SM costs nothing
  first_choice_ = blocks_.in_use() == 0 ? 0 : (first_choice_ + 1) % slots_.size();
  ResidentBlock& block = blocks_.take();
  block.threads.start(*grid.launch, index, sm_id_);
  block.live_warps = block.threads.warp_count();
  block.index = index;
  block.stores_gone = 0;
  block.warps.resize(block.live_warps);
  for (unsigned i = 0; i < block.live_warps; ++i) {
    WarpContext& warp = take_slot();
    warp.warp = &block.threads.warp(i);
    warp.scoreboard.clear(grid.launch->program().scoreboard_size());
    warp.earliest = Wait(now + 1, Stall::fetch);
    warp.fetched_line = WarpContext::kNoLine;
    warp.tally.ops = nullptr;
    warp.launch = grid.slot;
    warp.grid = &grid;
    warp.block = &block;
    block.warps[i] = &warp;
  }
  if (grid.tallies != nullptr) begin_profile(block, grid.tallies->of(tally_), index, now);
  return block;
}

WarpContext& Residency::take_slot() {
  unsigned scheduler = first_choice_;
  for (unsigned step = 1; step < slots_.size(); ++step) {
    const unsigned other = (first_choice_ + step) % slots_.size();
    if (slots_[other].count < slots_[scheduler].count) scheduler = other;
  }
  Slots& emptiest = slots_[scheduler];
  const unsigned slot = lowest_bit(~emptiest.taken);
  emptiest.taken |= bit(slot);
  ++emptiest.count;
  WarpContext& context = warp(scheduler, slot);
  context.scheduler = scheduler;
  context.slot = slot;
  context.number = sm_id_ * warps_.size() + (&context - warps_.data());
  return context;
}

bool Residency::retire(WarpContext& warp) {
  if (warp.tally.ops != nullptr) count_exit(warp);
  Slots& slots = slots_[warp.scheduler];
  slots.taken &= ~bit(warp.slot);
  --slots.count;
  warp.warp = nullptr;
  warp.parked = false;
  if (--warp.block->live_warps != 0) return false;
  blocks_.give_back(*warp.block);
  return true;
}

void Residency::clear() {
  std::fill(slots_.begin(), slots_.end(), Slots());
  warps_.clear();
  blocks_.reclaim_all();
}

}  // namespace simtlm::sm

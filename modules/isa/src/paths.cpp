#include "simtlm/isa/paths.hpp"

#include <algorithm>

namespace simtlm::isa {
namespace {

// Lanes at a join may hold what a spinning path waits for, so they do not wait for ever.
constexpr std::uint32_t kYieldsBeforeAbandoning = 4;

}  // namespace

void Paths::start(LaneMask lanes) {
  pc_ = depth_ = 0;
  active_ = live_ = lanes;
  join_pc_ = kNoJoin;
  ready_.clear();
  waiting_.clear();
  joins_.clear();
}

void Paths::open_join(std::uint32_t pc) {
  if (pc == kNoJoin) return;
  if (pc == join_pc_ && innermost_join(active_)->depth == depth_) return;
  joins_.push_back({pc, depth_, active_, 0, 0});
  join_pc_ = pc;
}

void Paths::fork(LaneMask lanes, std::uint32_t pc) {
  active_ &= ~lanes;
  ready_.push_back({pc, lanes, depth_, Wait::none});
}

void Paths::reach_join() {
  ready_.push_back({pc_, active_, depth_, Wait::none});
  resume();
}

void Paths::yield_to_others(std::uint32_t pc) {
  ready_.insert(ready_.begin(), {pc, active_, depth_, Wait::none});
  for (std::size_t i = joins_.size(); i-- > 0;) {
    Join& join = joins_[i];
    if (join.arrived != 0 && ++join.yields >= kYieldsBeforeAbandoning) release(join);
  }
  resume();
}

void Paths::exit(LaneMask lanes) {
  live_ &= ~lanes;
  if (active_ != lanes) ready_.push_back({pc_ + 1, active_ & ~lanes, depth_, Wait::none});
  active_ = 0;
  leave_joins(lanes, false);
}

void Paths::suspend(Wait wait) {
  waiting_.push_back({pc_, active_, depth_, wait});
  active_ = 0;
}

LaneMask Paths::waiting_for(Wait wait) const {
  LaneMask lanes = 0;
  for (const Path& path : waiting_) lanes |= path.wait == wait ? path.lanes : 0;
  return lanes;
}

void Paths::wake(LaneMask lanes) {
  while (lanes != 0) {
    Path woken = *std::find_if(waiting_.begin(), waiting_.end(),
                               [&](const Path& path) { return (path.lanes & lanes) != 0; });
    woken.lanes = 0;
    for (Path& path : waiting_) {
      if (path.pc != woken.pc || path.depth != woken.depth) continue;
      woken.lanes |= path.lanes & lanes;
      path.lanes &= ~lanes;
    }
    lanes &= ~woken.lanes;
    leave_joins(woken.lanes, true);
    const std::uint32_t pc = woken.pc + (woken.wait == Wait::whole_warp ? 0 : 1);
    ready_.push_back({pc, woken.lanes, woken.depth, Wait::none});
  }
  waiting_.erase(std::remove_if(waiting_.begin(), waiting_.end(),
                                [](const Path& path) { return path.lanes == 0; }),
                 waiting_.end());
}

bool Paths::resume() {
  while (!ready_.empty() || abandon_a_join()) {
    const Path path = ready_.back();
    ready_.pop_back();
    Join* join = innermost_join(path.lanes);
    if (join != nullptr && join->pc == path.pc && join->depth == path.depth) {
      join->yields = 0;
      join->arrived |= path.lanes;
      if (join->arrived == join->members) release(*join);
      continue;
    }
    pc_ = path.pc;
    active_ = path.lanes;
    depth_ = path.depth;
    join_pc_ = join != nullptr ? join->pc : kNoJoin;
    return true;
  }
  active_ = 0;
  if (!waiting_.empty()) pc_ = waiting_.back().pc;
  return false;
}

Paths::Join* Paths::innermost_join(LaneMask lanes) {
  for (auto join = joins_.rbegin(); join != joins_.rend(); ++join) {
    if ((join->members & lanes) != 0) return &*join;
  }
  return nullptr;
}

// With `only_partial`, the lanes stay in the joins that expect all of them.
void Paths::leave_joins(LaneMask lanes, bool only_partial) {
  for (std::size_t i = joins_.size(); i-- > 0;) {
    Join& join = joins_[i];
    if (only_partial && (join.members & lanes) == lanes) continue;
    join.members &= ~lanes;
    if (join.arrived == join.members) release(join);
  }
}

// The lanes that have arrived go on, and the join ends unless it expects others.
void Paths::release(Join& join) {
  if (join.arrived != 0) ready_.push_back({join.pc, join.arrived, join.depth, Wait::none});
  join.members &= ~join.arrived;
  join.arrived = 0;
  if (join.members == 0) joins_.erase(joins_.begin() + (&join - joins_.data()));
}

bool Paths::abandon_a_join() {
  const auto join = std::find_if(joins_.rbegin(), joins_.rend(),
                                 [](const Join& candidate) { return candidate.arrived != 0; });
  if (join == joins_.rend()) return false;
  release(*join);
  return true;
}

}  // namespace simtlm::isa

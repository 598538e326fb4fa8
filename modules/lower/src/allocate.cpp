// Linear scan. A slot is free only after its last read, which has waited for the write before it,
// so reuse adds no stall on one path; taking the slot freed last keeps a warp small in the cache.
#include "allocate.hpp"

#include <algorithm>
#include <queue>

#include "liveness.hpp"

namespace simtlm::lower {
namespace {

struct Interval {
  std::uint32_t start = kNone;
  std::uint32_t end = 0;
};

std::vector<Interval> find_intervals(const Function& function) {
  const Liveness liveness(function);
  std::vector<Interval> intervals(function.registers.size());
  std::uint32_t position = 0;
  const auto cover = [&](std::uint32_t reg) {
    intervals[reg].start = std::min(intervals[reg].start, position);
    intervals[reg].end = position;
  };
  for (std::uint32_t b = 0; b < function.blocks.size(); ++b, ++position) {
    const Block& block = function.blocks[b];
    for (std::uint32_t reg : liveness.at_start(b)) cover(reg);
    for (const Instruction& instruction : block.code) {
      ++position;
      instruction.for_each_read(cover);
      ++position;
      instruction.for_each_write(cover);
    }
    if (block.guard) cover(block.guard->index);
    for (std::uint32_t reg : liveness.at_end(b)) cover(reg);
  }
  return intervals;
}

}  // namespace

SlotAssignment allocate_registers(const Function& function) {
  const std::vector<Interval> intervals = find_intervals(function);
  using Event = std::pair<std::uint32_t, std::uint32_t>;  // a position and a register
  std::vector<Event> starts;
  for (std::uint32_t reg = 0; reg < intervals.size(); ++reg) {
    if (intervals[reg].start != kNone) starts.emplace_back(intervals[reg].start, reg);
  }
  std::sort(starts.begin(), starts.end());

  const auto pool_of = [&](std::uint32_t reg) { return unsigned(function.registers[reg]); };
  SlotAssignment assignment;
  assignment.slots.resize(intervals.size());
  std::array<std::vector<std::uint32_t>, isa::kWidths> free;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> ends;
  for (const auto& [start, reg] : starts) {
    for (; !ends.empty() && ends.top().first < start; ends.pop()) {
      free[pool_of(ends.top().second)].push_back(assignment.slots[ends.top().second]);
    }
    const unsigned pool = pool_of(reg);
    if (free[pool].empty()) free[pool].push_back(assignment.pool_sizes[pool]++);
    assignment.slots[reg] = free[pool].back();
    free[pool].pop_back();
    ends.emplace(intervals[reg].end, reg);
  }
  return assignment;
}

}  // namespace simtlm::lower

#include "liveness.hpp"

#include <algorithm>

namespace simtlm::lower {
namespace {

using Lists = std::vector<std::vector<std::uint32_t>>;

// A step that only takes time has no value to leave to the lanes that fail its guard.
bool overwrites(const Instruction& instruction) {
  return !instruction.guard || instruction.op.compute == isa::do_nothing;
}

// For each register, the blocks that read it before overwriting it, and those that overwrite it.
std::pair<Lists, Lists> find_reads_and_writes(const Function& function) {
  Lists reads(function.registers.size());
  Lists writes(function.registers.size());
  for (std::uint32_t b = 0; b < function.blocks.size(); ++b) {
    const auto has = [b](const auto& list) { return !list.empty() && list.back() == b; };
    const auto read = [&](std::uint32_t reg) {
      if (!has(writes[reg]) && !has(reads[reg])) reads[reg].push_back(b);
    };
    const auto write = [&](std::uint32_t reg) {
      if (!has(writes[reg])) writes[reg].push_back(b);
    };
    const Block& block = function.blocks[b];
    if (block.guard) read(block.guard->index);
    for (const Instruction& instruction : block.code) {
      instruction.for_each_read(read);
      if (overwrites(instruction)) instruction.for_each_write(write);
    }
  }
  return {std::move(reads), std::move(writes)};
}

// For each register, a block before which none can hold a value for it: that of its first write,
// or the start of the loops round that.
std::vector<std::uint32_t> find_floors(const Function& function) {
  const std::vector<Block>& blocks = function.blocks;
  std::vector<std::uint32_t> lowest(blocks.size());  // that each block can reach
  std::uint32_t target = kNone;
  for (std::uint32_t b = blocks.size(); b-- > 0;) {
    if (!blocks[b].successors.empty()) target = std::min(target, blocks[b].successors.front());
    lowest[b] = std::min(b, target);
  }
  std::vector<std::uint32_t> floors(function.registers.size(), kNone);
  for (std::uint32_t b = 0; b < blocks.size(); ++b) {
    lowest[b] = lowest[lowest[b]];
    for (const Instruction& instruction : blocks[b].code) {
      instruction.for_each_write(
          [&](std::uint32_t reg) { floors[reg] = std::min(floors[reg], lowest[b]); });
    }
  }
  return floors;
}

}  // namespace

Liveness::Liveness(const Function& function)
    : in_(function.blocks.size()), out_(function.blocks.size()), unset_(function.registers.size()) {
  const std::vector<std::uint32_t> floors = find_floors(function);
  auto [reads, writes] = find_reads_and_writes(function);
  std::vector<std::uint32_t> overwritten(function.blocks.size(), kNone);
  for (std::uint32_t reg = 0; reg < function.registers.size(); ++reg) {
    const auto add = [reg](std::vector<std::uint32_t>& set) {
      const bool is_new = set.empty() || set.back() != reg;
      if (is_new) set.push_back(reg);
      return is_new;
    };
    for (std::uint32_t block : writes[reg]) overwritten[block] = reg;
    for (std::vector<std::uint32_t>& work = reads[reg]; !work.empty();) {
      const std::uint32_t block = work.back();
      work.pop_back();
      if (!add(in_[block])) continue;
      if (block == 0) unset_[reg] = true;
      for (std::uint32_t before : function.blocks[block].predecessors) {
        if (before < floors[reg]) {
          unset_[reg] = true;
        } else if (add(out_[before]) && overwritten[before] != reg) {
          work.push_back(before);
        }
      }
    }
  }
}

// A width's number is also its size in words.
void LiveSet::set(std::uint32_t reg, bool live) {
  words_ += (int(live) - int(holds(reg))) * unsigned(widths_[reg]);
  stamps_[reg] = live ? stamp_ : 0;
}

void LiveSet::start_at_end(std::uint32_t block) {
  ++stamp_;
  words_ = 0;
  for (std::uint32_t reg : liveness_.at_end(block)) set(reg, true);
}

void LiveSet::step_over(const Instruction& instruction) {
  if (overwrites(instruction))
    instruction.for_each_write([&](std::uint32_t reg) { set(reg, false); });
  instruction.for_each_read([&](std::uint32_t reg) { set(reg, true); });
}

std::vector<std::uint32_t> peak_words_by_block(const Function& function) {
  LiveSet live(function);
  std::vector<std::uint32_t> peaks(function.blocks.size());
  for (std::uint32_t b = 0; b < function.blocks.size(); ++b) {
    live.start_at_end(b);
    const std::vector<Instruction>& code = function.blocks[b].code;
    for (auto instruction = code.rbegin(); instruction != code.rend(); ++instruction) {
      live.step_over(*instruction);
      peaks[b] = std::max(peaks[b], live.words());
    }
  }
  return peaks;
}

std::uint32_t peak_words(const Function& function) {
  const std::vector<std::uint32_t> peaks = peak_words_by_block(function);
  return *std::max_element(peaks.begin(), peaks.end());
}

std::vector<bool> find_single_assignments(const Function& function) {
  std::vector<std::uint32_t> writes(function.registers.size());
  for (const Block& block : function.blocks) {
    for (const Instruction& instruction : block.code) {
      instruction.for_each_write(
          [&](std::uint32_t reg) { writes[reg] += instruction.guard ? 2 : 1; });
    }
  }
  const Liveness liveness(function);
  std::vector<bool> single(writes.size());
  for (std::size_t reg = 0; reg < writes.size(); ++reg)
    single[reg] = writes[reg] == 1 && !liveness.may_be_unset(reg);
  return single;
}

}  // namespace simtlm::lower

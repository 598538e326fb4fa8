#include "simtlm/isa/functional_grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace simtlm::isa {
namespace {

// Budgets, in micro-ops. Most blocks end within one turn, so that one slot serves them all and
// stays in the host's cache.
constexpr std::int64_t kBlockTurn = 1 << 18;
constexpr std::int64_t kWarpTurn = 1 << 10;
// A warp that may be polling for another's work gives way sooner.
constexpr std::int64_t kPollCost = 1 << 9;

constexpr std::uint64_t kUsualMostFused = 8;  // PTX instructions in a micro-op

constexpr unsigned kDescribedWarps = 8;

template <unsigned kBytes>
void move_bytes(GlobalAccess& access, const AddressSpace& memory) {
  const auto for_each_target = [&](auto move) {
    const Allocation one = access.allocation != nullptr ? *access.allocation : Allocation();
    for (unsigned lane : SetBits(access.lanes)) {
      const std::uint64_t address = access.address[lane];
      if (one.host != nullptr) {
        move(lane, one.host + (address - one.address));
      } else {
        const Allocation& own = *memory.find(address);
        move(lane, own.host + (address - own.address));
      }
    }
  };
  std::byte* const data = access.data.data();
  if (access.kind == AccessKind::load) {
    for_each_target(
        [=](unsigned lane, auto* at) { std::memcpy(data + lane * kBytes, at, kBytes); });
  } else if (access.kind == AccessKind::store) {
    for_each_target(
        [=](unsigned lane, auto* at) { std::memcpy(at, data + lane * kBytes, kBytes); });
  } else {
    for_each_target(
        [&](unsigned lane, auto* at) { access.atomic(at, data + lane * kAtomicValueBytes); });
  }
}

constexpr std::array kMovers = {move_bytes<1>, move_bytes<2>, move_bytes<4>, move_bytes<8>,
                                move_bytes<16>};

bool any_warp(const ThreadBlock& block, bool (*test)(Warp::State)) {
  for (unsigned i = 0; i < block.warp_count(); ++i) {
    if (test(block.warp(i).state())) return true;
  }
  return false;
}

bool can_run(const ThreadBlock& block) {
  return any_warp(block, [](Warp::State state) { return state == Warp::State::running; });
}

bool is_unfinished(const ThreadBlock& block) {
  return any_warp(block, [](Warp::State state) { return state != Warp::State::exited; });
}

}  // namespace

FunctionalGrid::FunctionalGrid(const Launch& launch, std::uint64_t resident_blocks,
                               Services& services, GridWatcher* watcher)
    : launch_(launch),
      services_(services),
      watcher_(watcher),
      resident_blocks_(std::max<std::uint64_t>(resident_blocks, 1)) {
  step_.global = &access_;
  if (launch.config().grid.volume() == 0) state_ = State::finished;
}

FunctionalGrid::State FunctionalGrid::run(std::uint64_t micro_ops, std::uint64_t ptx_instructions) {
  ptx_limit_ = ptx_warp_instructions_ + std::min(ptx_instructions, kNever - ptx_warp_instructions_);
  const std::uint64_t before = warp_instructions_;
  while (state_ == State::running && warp_instructions_ - before < micro_ops && ptx_left() != 0) {
    if (next_slot_ == slots_.size()) {
      const bool room = slots_.size() < resident_blocks_;
      if (room && started_ < launch_.config().grid.volume()) {
        slots_.push_back(std::make_unique<ThreadBlock>());
      } else {
        next_slot_ = 0;
      }
    }
    take_turn(next_slot_);
  }
  return state_;
}

// A slot whose block ends keeps its turn, for the next block.
void FunctionalGrid::take_turn(std::size_t slot) {
  ThreadBlock& block = *slots_[slot];
  const std::uint64_t blocks = launch_.config().grid.volume();
  if (!is_unfinished(block)) {
    if (started_ == blocks) {
      ++next_slot_;
      return;
    }
    block.start(launch_, started_, slot % launch_.config().sm_count);
    if (watcher_ != nullptr) watcher_->block_started(slot, started_, block);
    ++started_;
  }
  run_block(slot);
  if (block.first_fault()) {
    fault_ = block.warp(0).fault();
    state_ = State::faulted;
  } else if (can_run(block)) {
    ++next_slot_;
  } else if (is_unfinished(block)) {
    state_ = State::deadlocked;
  } else if (++finished_ == blocks) {
    state_ = State::finished;
  }
}

void FunctionalGrid::run_block(std::size_t slot) {
  ThreadBlock& block = *slots_[slot];
  for (std::int64_t budget = kBlockTurn; budget > 0 && can_run(block);) {
    for (unsigned i = 0; i < block.warp_count(); ++i) {
      Warp& warp = block.warp(i);
      if (warp.state() != Warp::State::running) continue;
      budget -= watcher_ != nullptr ? run_warp<true>(warp, &watcher_->turn_begins(slot, i))
                                    : run_warp<false>(warp, nullptr);
      if (block.first_fault() || ptx_left() == 0) return;
    }
  }
}

template <bool kWatched>
std::int64_t FunctionalGrid::run_warp(Warp& warp, [[maybe_unused]] WarpTally* tally) {
  std::int64_t spent = 0;
  // Turns shrink near the limit, so that the loop need not look at it.
  const std::int64_t turn = std::min<std::uint64_t>(kWarpTurn, ptx_left() / kUsualMostFused + 1);
  while (spent < turn && warp.state() == Warp::State::running) {
    const std::uint32_t pc = warp.pc();
    const std::uint64_t ptx_instructions = warp.next().ptx_instructions;
    step_.cycle = ++warp_instructions_;
    step_.time = step_.cycle * kNanosecond;
    const Effects effects = warp.step(step_);
    const unsigned threads = count_lanes(step_.active);
    ptx_warp_instructions_ += threads != 0 ? ptx_instructions : 0;
    ptx_thread_instructions_ += threads * ptx_instructions;
    thread_instructions_ += threads;
    ++spent;
    if constexpr (kWatched) {
      OpTally& counted = tally->count(pc, threads);
      if (effects != 0) watcher_->had_effects(counted, step_, effects);
    }
    if ((effects & effect::kShared) != 0) ++shared_requests_;
    if ((effects & effect::kSleep) != 0) spent += kPollCost;
    if ((effects & effect::kGlobal) == 0) continue;
    kMovers[lowest_bit(access_.bytes)](access_, launch_.memory());
    if (access_.kind == AccessKind::load || access_.kind == AccessKind::atomic) {
      warp.complete(access_);
      if (access_.caching == GlobalAccess::Caching::home_only) spent += kPollCost;
    }
  }
  if (warp.state() == Warp::State::system_call) warp.serve(services_);
  if (kWatched && warp.state() == Warp::State::exited) watcher_->warp_exited();
  return spent;
}

Fault FunctionalGrid::fault() const { return fault_; }

std::uint64_t FunctionalGrid::finished_blocks() const { return finished_; }

std::string FunctionalGrid::describe() const {
  std::string text;
  unsigned warps = 0;
  // The slot whose turn it is comes first: after a deadlock it holds the cause.
  for (std::size_t n = 0; n < slots_.size(); ++n) {
    const ThreadBlock& block = *slots_[(next_slot_ + n) % slots_.size()];
    for (unsigned i = 0; i < block.warp_count(); ++i) {
      if (block.warp(i).state() == Warp::State::exited || ++warps > kDescribedWarps) continue;
      text += (text.empty() ? "" : "\n") + block.warp(i).describe();
    }
  }
  if (warps > kDescribedWarps) text += fmt::format("\nand {} more warps", warps - kDescribedWarps);
  return text;
}

std::map<std::string, std::uint64_t> FunctionalGrid::counters() const {
  return {{"ptx_warp_instructions", ptx_warp_instructions_},
          {"ptx_thread_instructions", ptx_thread_instructions_},
          {"warp_instructions", warp_instructions_},
          {"thread_instructions", thread_instructions_},
          {"shared.requests", shared_requests_}};
}

}  // namespace simtlm::isa

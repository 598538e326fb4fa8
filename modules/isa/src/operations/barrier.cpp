#include <fmt/core.h>

#include "lane_ops.hpp"
#include "operations/meetings.hpp"
#include "simtlm/isa/operations.hpp"
#include "simtlm/isa/thread_block.hpp"

namespace simtlm::isa {
namespace {

enum BarrierOperand : std::uint8_t { kCount, kVerdict, kId, kThreads, kVote };

std::uint32_t scalar(const Warp& warp, const MicroOp& op, BarrierOperand which, LaneMask lanes) {
  return warp.frame().in<std::uint32_t>(op.operands[which])[lowest_bit(lanes)];
}

// Gives bar.red its result, and sets the warp going.
void pass(Warp& warp, const Barriers::Barrier& barrier) {
  Paths& paths = warp.paths();
  for (const Paths::Path& path : paths.waiting()) {
    if (path.wait != Paths::Wait::barrier) continue;
    const MicroOp& op = warp.op_at(path.pc);
    const BarrierMode::Action action = unpack<BarrierMode>(op.mode).action;
    if (action == BarrierMode::count) {
      warp.block().lane_ops().fill32(warp.frame().out<std::uint32_t>(op.operands[kCount]),
                                     barrier.ayes, path.lanes);
    } else if (action == BarrierMode::all || action == BarrierMode::any) {
      const bool verdict = barrier.ayes >= (action == BarrierMode::all ? barrier.voters : 1);
      set_predicate(warp.frame(), op.operands[kVerdict], verdict ? kAllLanes : 0, path.lanes);
    }
  }
  paths.wake(paths.waiting_for(Paths::Wait::barrier));
  paths.resume();
  warp.set_state(Warp::State::running);
}

Effects release_if_complete(ThreadBlock& block, unsigned id, Step& step) {
  Barriers& barriers = block.barriers();
  if (barriers.missing_warps(id) != 0) return 0;
  const Barriers::Barrier& barrier = barriers.at(id);
  for (unsigned index : SetBits(barrier.waiting)) pass(block.warp(index), barrier);
  step.released |= barrier.waiting;
  barriers.reset(id);
  return step.released != 0 ? effect::kReleased : 0;
}

}  // namespace

Effects barrier(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  if (lanes != 0 && scalar(warp, op, kId, lanes) >= Barriers::kCount) {
    return warp.fail(Fault::Kind::illegal_instruction, lowest_bit(lanes),
                     fmt::format("names barrier {}, but a block has {}",
                                 scalar(warp, op, kId, lanes), Barriers::kCount));
  }
  return wait(warp, step, lanes, Paths::Wait::barrier);
}

Effects reach_barrier(Warp& warp, Step& step) {
  const Paths& paths = warp.paths();
  const LaneMask lanes = paths.waiting_for(Paths::Wait::barrier);
  if (lanes == 0) return 0;
  const Paths::Path& last = paths.waiting().back();
  if (last.wait != Paths::Wait::barrier) return 0;
  const MicroOp& op = warp.op_at(last.pc);
  if (lanes != paths.live() && !unpack<BarrierMode>(op.mode).per_warp) return 0;

  const unsigned id = scalar(warp, op, kId, last.lanes);
  unsigned ayes = 0;
  bool waits = false;
  for (const Paths::Path& path : paths.waiting()) {
    if (path.wait != Paths::Wait::barrier) continue;
    const MicroOp& own = warp.op_at(path.pc);
    if (scalar(warp, own, kId, path.lanes) != id) return 0;
    const auto mode = unpack<BarrierMode>(own.mode);
    const LaneMask votes = *warp.frame().in<LaneMask>(own.operands[kVote]);
    ayes += count_bits((mode.inverted ? ~votes : votes) & path.lanes);
    waits |= mode.action != BarrierMode::arrive;
  }

  Barriers::Barrier& barrier =
      warp.block().barriers().arrive(id, scalar(warp, op, kThreads, last.lanes));
  barrier.voters += count_bits(lanes);
  barrier.ayes += ayes;
  if (waits) {
    barrier.waiting |= bit(warp.index());
    warp.set_state(Warp::State::at_barrier);
  } else {
    pass(warp, barrier);
  }
  return release_if_complete(warp.block(), id, step);
}

Effects leave_barriers(Warp& warp, Step& step) {
  Barriers& barriers = warp.block().barriers();
  barriers.note_exit();
  Effects effects = 0;
  for (unsigned id : SetBits(barriers.in_use())) {
    effects |= release_if_complete(warp.block(), id, step);
  }
  return effects;
}

}  // namespace simtlm::isa

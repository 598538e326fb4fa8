// cp.async, and the barriers in shared memory that go with it. Groups are kept for a whole warp,
// which waits at least as long as each of its threads would.
#include "operations/async_copy.hpp"

#include <algorithm>

#include "operations/addressing.hpp"
#include "operations/local_memory.hpp"

namespace simtlm::isa {
namespace {

std::uint32_t& open_group(Warp::CopyGroups& groups) {
  if (groups.in_flight.empty()) groups.in_flight.push_back(0);
  return groups.in_flight.back();
}

// Forgets the oldest groups that have finished, and counts the committed ones that are left.
std::size_t pending_groups(Warp::CopyGroups& groups) {
  open_group(groups);
  const auto oldest = std::find_if(groups.in_flight.begin(), groups.in_flight.end() - 1,
                                   [](std::uint32_t copies) { return copies != 0; });
  groups.first += oldest - groups.in_flight.begin();
  groups.in_flight.erase(groups.in_flight.begin(), oldest);
  return groups.in_flight.size() - 1;
}

// The manual leaves an mbarrier's bits opaque, but libcu++ reads the phase from the top one.
struct MemoryBarrier {
  std::uint64_t expected : kPendingShift;
  std::uint64_t pending : 32;
  std::uint64_t phase : 1;
};

void arrive(MemoryBarrier& barrier, std::uint32_t count, bool drops) {
  if (drops) barrier.expected -= count;
  barrier.pending -= count;
  if (barrier.pending != 0) return;
  barrier.pending = barrier.expected;
  barrier.phase ^= 1;
}

}  // namespace

Effects copy_async(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  if (lanes == 0) {
    warp.paths().advance();
    return 0;
  }
  const auto mode = unpack<MemoryMode>(op.mode);
  const Frame& frame = warp.frame();
  OnChipAccess& destination = step.shared;
  destination.lanes = lanes;
  destination.kind = AccessKind::store;
  destination.bytes = mode.bytes();
  if (!locate(warp, Space::shared, frame.in<std::uint32_t>(op.operands[0]), 0, destination).valid) {
    return 0;
  }

  GlobalAccess& access = *step.global;
  access.op = &op;
  access.lanes = 0;
  access.kind = AccessKind::load;
  access.caching = static_cast<GlobalAccess::Caching>(mode.caching);
  access.bytes = mode.bytes();
  access.atomic = nullptr;
  access.copy.destination = destination.address;
  for (unsigned lane : SetBits(lanes)) {
    const unsigned bytes = std::min(frame.in<std::uint32_t>(op.operands[2])[lane], mode.bytes());
    access.copy.source_bytes[lane] = bytes;
    access.lanes |= LaneMask{bytes != 0} << lane;
    std::memset(warp.block().shared_memory() + destination.address[lane] + bytes, 0,
                mode.bytes() - bytes);
  }
  if (access.lanes != 0) {
    if (!locate(warp, frame.in<std::uint64_t>(op.operands[1]), op.offset, access,
                access.copy.source_bytes.data())) {
      return 0;
    }
    Warp::CopyGroups& groups = warp.copy_groups();
    ++open_group(groups);
    access.copy.group = groups.first + groups.in_flight.size() - 1;
  }
  warp.paths().advance();
  return effect::kShared | (access.lanes != 0 ? effect::kGlobal : 0);
}

void finish_copy(Warp& warp, const GlobalAccess& access) {
  for (unsigned lane : SetBits(access.lanes)) {
    std::memcpy(warp.block().shared_memory() + access.copy.destination[lane],
                &access.data[lane * access.bytes], access.copy.source_bytes[lane]);
  }
  Warp::CopyGroups& groups = warp.copy_groups();
  --groups.in_flight[access.copy.group - groups.first];
  if (pending_groups(groups) <= groups.allowed && warp.state() == Warp::State::awaits_copies) {
    warp.set_state(Warp::State::running);
  }
}

Effects commit_copies(Warp& warp, const MicroOp& /*op*/, Step& /*step*/, LaneMask lanes) {
  if (lanes != 0) {
    pending_groups(warp.copy_groups());
    warp.copy_groups().in_flight.push_back(0);
  }
  warp.paths().advance();
  return 0;
}

Effects wait_for_copies(Warp& warp, const MicroOp& op, Step& /*step*/, LaneMask lanes) {
  Warp::CopyGroups& groups = warp.copy_groups();
  groups.allowed = op.mode;
  if (lanes != 0 && pending_groups(groups) > op.mode) warp.set_state(Warp::State::awaits_copies);
  warp.paths().advance();
  return 0;
}

Effects memory_barrier(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  using Action = MemoryBarrierAction;
  enum : std::uint8_t { kNewState, kVerdict, kAddress, kCount, kOldState };
  const Frame& frame = warp.frame();
  const auto action = static_cast<Action>(op.mode);
  OnChipAccess& access = step.shared;
  access.lanes = lanes;
  access.kind = action >= Action::test ? AccessKind::load : AccessKind::atomic;
  access.bytes = sizeof(MemoryBarrier);
  const auto* base = frame.in<std::uint32_t>(op.operands[kAddress]);
  if (lanes != 0 && !locate(warp, Space::shared, base, 0, access).valid) return 0;

  LaneMask complete = 0;
  for (unsigned lane : SetBits(lanes)) {
    std::byte* place = warp.block().shared_memory() + access.address[lane];
    const std::uint32_t count = frame.in<std::uint32_t>(op.operands[kCount])[lane];
    const std::uint64_t phase = action == Action::test
                                    ? frame.in<std::uint64_t>(op.operands[kOldState])[lane] >> 63
                                    : count & 1;
    auto barrier = read_as<MemoryBarrier>(place);
    frame.out<std::uint64_t>(op.operands[kNewState])[lane] = read_as<std::uint64_t>(place);
    complete |= LaneMask{barrier.phase != phase} << lane;
    if (action == Action::init) {
      barrier = {count, count, 0};
    } else if (action < Action::test) {
      arrive(barrier, count, action == Action::arrive_drop);
    }
    write_as(place, barrier);
  }
  set_predicate(frame, op.operands[kVerdict], complete, lanes);
  warp.paths().advance();
  return lanes != 0 ? effect::kShared : 0;
}

}  // namespace simtlm::isa

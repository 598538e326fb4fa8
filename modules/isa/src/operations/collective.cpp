// Shuffles, votes, matches and reductions among a warp's lanes.
#include <algorithm>

#include "lane_ops.hpp"
#include "operations/meetings.hpp"
#include "simtlm/isa/operations.hpp"
#include "simtlm/isa/thread_block.hpp"

namespace simtlm::isa {
namespace {

using Mode = CollectiveMode;
enum CollectiveOperand : std::uint8_t { kResult, kVerdict, kMembers, kValue, kLane, kClamp };

// What the lanes that meet bring, each from its own micro-op. Absent lanes bring zero.
struct Offers {
  alignas(64) Lanes<std::uint32_t> low{};
  Lanes<std::uint32_t> high{};
  LaneMask votes = 0;
  LaneMask present = 0;
};

struct Answers {
  alignas(64) Lanes<std::uint32_t> value{};
  LaneMask verdict = 0;
};

void offer(const Warp& warp, const MicroOp& op, LaneMask lanes, Offers& offers) {
  const auto mode = unpack<Mode>(op.mode);
  const Operand value = op.operands[kValue];
  offers.present |= lanes;
  if (mode.width == Width::narrow) {
    warp.block().lane_ops().copy32(offers.low.data(), warp.frame().in<std::uint32_t>(value), lanes);
  } else if (mode.width == Width::predicate) {
    offers.votes |= (*warp.frame().in<LaneMask>(value) ^ (mode.inverted ? kAllLanes : 0)) & lanes;
  } else {
    for (unsigned lane : SetBits(lanes)) {
      offers.low[lane] = warp.frame().in<std::uint64_t>(value)[lane];
      offers.high[lane] = warp.frame().in<std::uint64_t>(value)[lane] >> 32;
    }
  }
}

template <Mode::Function kFunction>
void shuffle(const Frame& frame, const MicroOp& op, const Offers& offers, Answers& answers) {
  const auto* choices = frame.in<std::uint32_t>(op.operands[kLane]);
  const auto* clamps = frame.in<std::uint32_t>(op.operands[kClamp]);
  LaneMask verdict = 0;
  for (int lane = 0; lane < int{kWarpSize}; ++lane) {
    const int choice = choices[lane] & 31;
    const int segment = (clamps[lane] >> 8) & 31;
    const int limit = (lane & segment) | (clamps[lane] & 31 & ~segment);
    const int source = kFunction == Mode::shuffle_up     ? lane - choice
                       : kFunction == Mode::shuffle_down ? lane + choice
                       : kFunction == Mode::shuffle_butterfly
                           ? lane ^ choice
                           : (lane & segment) | (choice & ~segment);
    const bool in_range = kFunction == Mode::shuffle_up ? source >= limit : source <= limit;
    answers.value[lane] = offers.low[in_range ? source : lane];
    verdict |= LaneMask{in_range} << lane;
  }
  answers.verdict = verdict;
}

constexpr std::array kShuffles = {shuffle<Mode::shuffle_up>, shuffle<Mode::shuffle_down>,
                                  shuffle<Mode::shuffle_butterfly>, shuffle<Mode::shuffle_index>};

using Word = std::uint32_t;
// From Mode::add on.
constexpr std::array<Word (*)(Word, Word), 8> kReductions = {
    [](Word a, Word b) { return a + b; },
    [](Word a, Word b) { return std::int32_t(a) < std::int32_t(b) ? a : b; },
    [](Word a, Word b) { return std::int32_t(a) > std::int32_t(b) ? a : b; },
    [](Word a, Word b) { return std::min(a, b); },
    [](Word a, Word b) { return std::max(a, b); },
    [](Word a, Word b) { return a & b; },
    [](Word a, Word b) { return a | b; },
    [](Word a, Word b) { return a ^ b; },
};

LaneMask equal_to(const Offers& offers, unsigned lane) {
  LaneMask equal = 0;
  for (unsigned other = 0; other < kWarpSize; ++other) {
    const bool same =
        offers.low[other] == offers.low[lane] && offers.high[other] == offers.high[lane];
    equal |= LaneMask{same} << other;
  }
  return equal;
}

struct Answer {
  Word value;
  bool verdict;
};

// `members` holds `lane`.
Answer answer_for(Mode::Function function, const Offers& offers, LaneMask members, unsigned lane) {
  const LaneMask ayes = offers.votes & members;
  if (function == Mode::vote_all) return {0, ayes == members};
  if (function == Mode::vote_any) return {0, ayes != 0};
  if (function == Mode::vote_uniform) return {0, ayes == 0 || ayes == members};
  if (function == Mode::ballot) return {ayes, false};
  if (function == Mode::elect) return {lowest_bit(members), lowest_bit(members) == lane};
  if (function < Mode::add) {
    const LaneMask equal = equal_to(offers, lane) & members;
    return {function == Mode::match_any || equal == members ? equal : 0, equal == members};
  }
  Word total = offers.low[lane];
  for (unsigned other : SetBits(members & ~bit(lane))) {
    total = kReductions[function - Mode::add](total, offers.low[other]);
  }
  return {total, false};
}

void answer(const Warp& warp, const MicroOp& op, LaneMask lanes, const Offers& offers) {
  const Mode::Function function = unpack<Mode>(op.mode).function;
  if (function == Mode::meet) return;
  const Frame& frame = warp.frame();
  Answers answers;
  if (function <= Mode::shuffle_index) {
    kShuffles[function - Mode::shuffle_up](frame, op, offers, answers);
  } else {
    const auto* masks = frame.in<LaneMask>(op.operands[kMembers]);
    LaneMask previous = 0;
    Answer own{};
    for (unsigned lane : SetBits(lanes)) {
      const LaneMask members = (masks[lane] & offers.present) | bit(lane);
      if (members != previous || function == Mode::match_any || function == Mode::elect) {
        own = answer_for(function, offers, members, lane);
      }
      previous = members;
      answers.value[lane] = own.value;
      answers.verdict |= LaneMask{own.verdict} << lane;
    }
  }
  warp.block().lane_ops().copy32(frame.out<Word>(op.operands[kResult]), answers.value.data(),
                                 lanes);
  set_predicate(frame, op.operands[kVerdict], answers.verdict, lanes);
}

bool all_members_present(Warp& warp, const MicroOp& op, LaneMask lanes) {
  const LaneMask absent = warp.paths().live() & ~lanes;
  if (absent == 0) return true;
  const auto* masks = warp.frame().in<LaneMask>(op.operands[kMembers]);
  LaneMask named = 0;
  for (unsigned lane : SetBits(lanes)) named |= masks[lane];
  return (named & absent) == 0;
}

// The waiting lanes whose live members all wait too, with the same mask.
LaneMask lanes_that_have_met(Warp& warp) {
  const Paths& paths = warp.paths();
  const LaneMask waiting = paths.waiting_for(Paths::Wait::members);
  Lanes<LaneMask> masks{};
  for (const Paths::Path& path : paths.waiting()) {
    if (path.wait != Paths::Wait::members) continue;
    const auto* own = warp.frame().in<LaneMask>(warp.op_at(path.pc).operands[kMembers]);
    for (unsigned lane : SetBits(path.lanes)) masks[lane] = own[lane] & paths.live();
  }
  LaneMask met = 0;
  for (unsigned lane : SetBits(waiting)) {
    bool complete = true;
    for (unsigned member : SetBits(masks[lane])) complete &= masks[member] == masks[lane];
    met |= LaneMask{complete} << lane;
  }
  return met;
}

}  // namespace

Effects collective(Warp& warp, const MicroOp& op, Step& step, LaneMask lanes) {
  const Effects effects = op.unit == Unit::memory && lanes != 0 ? effect::kExchange : 0;
  const auto mode = unpack<Mode>(op.mode);
  if (mode.waits && !all_members_present(warp, op, lanes)) {
    return effects | wait(warp, step, lanes, Paths::Wait::members);
  }
  if (mode.function != Mode::meet) {
    Offers offers;
    offer(warp, op, lanes, offers);
    answer(warp, op, lanes, offers);
  }
  warp.paths().advance();
  return effects;
}

void complete_collectives(Warp& warp) {
  Paths& paths = warp.paths();
  if (paths.waiting_for(Paths::Wait::members) == 0) return;
  const LaneMask met = lanes_that_have_met(warp);
  Offers offers;
  for (const Paths::Path& path : paths.waiting()) {
    if ((path.lanes & met) != 0) offer(warp, warp.op_at(path.pc), path.lanes & met, offers);
  }
  for (const Paths::Path& path : paths.waiting()) {
    if ((path.lanes & met) != 0) answer(warp, warp.op_at(path.pc), path.lanes & met, offers);
  }
  paths.wake(met);
}

Effects active_mask(Warp& warp, const MicroOp& op, Step& /*step*/, LaneMask lanes) {
  warp.block().lane_ops().fill32(warp.frame().out<Word>(op.operands[0]), lanes, lanes);
  warp.paths().advance();
  return 0;
}

}  // namespace simtlm::isa

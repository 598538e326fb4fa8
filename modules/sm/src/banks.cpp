#include "simtlm/sm/banks.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "simtlm/base/bits.hpp"
#include "simtlm/engine/parameters.hpp"

namespace simtlm::sm {
namespace {

constexpr unsigned kWordBytes = 4;
constexpr unsigned kNearWords = 2048;  // words that lie within so many are told apart by a bitmap
constexpr isa::LaneMask kLowHalf = 0xFFFF;

// The distance in words from the lowest address to the highest, in a loop that vectorises.
unsigned word_span(const isa::Lanes<std::uint32_t>& address) {
  std::int32_t low = address[0], high = address[0];
  for (const std::int32_t value : address) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return high / kWordBytes - low / kWordBytes;
}

// At least that distance, and far quicker. It is tight only where addresses rise from lane 0.
unsigned word_span_bound(const isa::Lanes<std::uint32_t>& address) {
  const std::uint32_t first = address[0] & ~(kWordBytes - 1);
  std::uint32_t steps = 0;
#ifndef __clang__
#pragma GCC unroll 8
#endif
  for (const std::uint32_t value : address) steps |= value - first;
  return steps / kWordBytes;
}

using Depths = std::array<std::uint8_t, Banks::kMaxBanks>;  // the words in each bank

unsigned deepest(const Depths& depths) {
  std::uint8_t most = 0;
  for (const std::uint8_t each : depths) most = std::max(most, each);
  return most;
}

// Where each lane has a higher word than the one before, as most do, none shares a pass and a
// bank's lanes need only be counted. Atomics never share one. `banks` is a power of two.
std::optional<unsigned> passes_unshared(const isa::OnChipAccess& access, isa::LaneMask lanes,
                                        unsigned banks) {
  const bool may_share = access.kind <= isa::AccessKind::store;
  Depths depths{};
  if (lanes == isa::kAllLanes) {
    std::array<std::int32_t, isa::kWarpSize + 1> words;  // one more, so that the loops vectorise
    words.back() = INT32_MAX;
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) {
      words[lane] = access.address[lane] / kWordBytes;
    }
    std::int32_t falls = 0;
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane)
      falls |= words[lane + 1] - words[lane] - 1;
    if (may_share && falls < 0) return std::nullopt;
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) ++depths[words[lane] & (banks - 1)];
    return deepest(depths);
  }
  std::int32_t before = -1;
  for (const unsigned lane : SetBits(lanes)) {
    const std::int32_t word = access.address[lane] / kWordBytes;
    if (may_share && word <= std::exchange(before, word)) return std::nullopt;
    ++depths[word & (banks - 1)];
  }
  return deepest(depths);
}

using Words = std::array<std::uint32_t, isa::kWarpSize * isa::kMaxLaneBytes / kWordBytes>;

// Moves one of each word to the front, and returns how many there are.
unsigned keep_distinct(Words& words, unsigned count) {
  std::sort(words.begin(), words.begin() + count);
  return std::unique(words.begin(), words.begin() + count) - words.begin();
}

// Counts the words of the fullest bank. Those that `is_new` turns down share an earlier one's pass.
template <typename IsNew>
unsigned fullest_bank(const Words& words, unsigned count, unsigned banks, IsNew is_new) {
  const bool masks = is_power_of_two(banks);
  Depths depth{};
  for (unsigned i = 0; i < count; ++i) {
    const std::uint32_t word = words[i];
    depth[masks ? word & (banks - 1) : word % banks] += is_new(word) ? 1 : 0;
  }
  return deepest(depth);
}

}  // namespace

Banks Banks::of(const engine::Parameters& shared_memory) {
  return Banks(shared_memory.number("banks"), Rule(shared_memory.number("serves")));
}

// Too few banks are a conflict too, so this takes there to be one for each lane that is served.
unsigned Banks::fewest_in_parts(const isa::OnChipAccess& access) const {
  const unsigned words = ceil_div(access.bytes, kWordBytes);
  const unsigned halves =
      ((access.lanes & kLowHalf) != 0 ? 1 : 0) + (access.lanes > kLowHalf ? 1 : 0);
  if (rule_ == Rule::half_warp) return halves * words;
  const unsigned lanes = isa::count_lanes(access.lanes);
  return std::max<unsigned>(access.bytes > 8 ? halves : 1, ceil_div(lanes * words, isa::kWarpSize));
}

unsigned Banks::wavefronts(const isa::OnChipAccess& access) const {
  if (rule_ == Rule::half_warp) {
    return half_warp_passes(access, access.lanes & kLowHalf) +
           half_warp_passes(access, access.lanes & ~kLowHalf);
  }
  const bool broadcasts = access.kind <= isa::AccessKind::store;
  const unsigned halves = access.bytes > 8 ? 2 : 1;
  if (broadcasts && access.lanes == isa::kAllLanes &&
      word_span_bound(access.address) + ceil_div(access.bytes, kWordBytes) <= count_) {
    return halves;  // no two words can meet in a bank
  }
  if (halves == 1) return passes(access, access.lanes);
  return passes(access, access.lanes & kLowHalf) + passes(access, access.lanes & ~kLowHalf);
}

unsigned Banks::passes(const isa::OnChipAccess& access, isa::LaneMask lanes) const {
  const unsigned lane_words = ceil_div(access.bytes, kWordBytes);
  // Aligned wide accesses conflict in all their words alike if the banks divide evenly.
  const unsigned words_to_try = count_ % lane_words == 0 ? 1 : lane_words;
  if (words_to_try == 1 && is_power_of_two(count_)) {
    if (const std::optional<unsigned> passes = passes_unshared(access, lanes, count_))
      return *passes;
  }
  Words words;
  unsigned count = 0;
  for (unsigned part = 0; part < words_to_try; ++part) {
    for (const unsigned lane : SetBits(lanes)) {
      words[count++] = access.address[lane] / kWordBytes + part;
    }
  }
  const auto always = [](std::uint32_t) { return true; };
  if (access.kind > isa::AccessKind::store) return fullest_bank(words, count, count_, always);
  if (word_span(access.address) + lane_words > kNearWords) {
    return fullest_bank(words, keep_distinct(words, count), count_, always);
  }
  // Neighbouring words go to different elements, so that the host need not wait between them.
  std::array<std::uint64_t, kNearWords / 64> seen{};
  return fullest_bank(words, count, count_, [&](std::uint32_t word) {
    std::uint64_t& marks = seen[word % seen.size()];
    const std::uint64_t mark = bit(word / seen.size() % 64);
    return (std::exchange(marks, marks | mark) & mark) == 0;
  });
}

// The lowest waiting lane's word is broadcast, and each other bank serves one lane. A wide access
// is one access for each of its words, and those conflict alike.
unsigned Banks::half_warp_passes(const isa::OnChipAccess& access, isa::LaneMask lanes) const {
  const bool broadcasts = access.kind <= isa::AccessKind::store;
  unsigned passes = 0;
  for (; lanes != 0; ++passes) {
    const std::uint32_t chosen = access.address[lowest_bit(lanes)] / kWordBytes;
    std::uint64_t busy = 0;
    for (const unsigned lane : SetBits(lanes)) {
      const std::uint32_t word = access.address[lane] / kWordBytes;
      const std::uint64_t bank = bit(word % count_);
      if ((busy & bank) == 0 || (broadcasts && word == chosen)) lanes &= ~bit(lane);
      busy |= bank;
    }
  }
  return passes * ceil_div(access.bytes, kWordBytes);
}

}  // namespace simtlm::sm

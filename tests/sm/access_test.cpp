// Coalescing, bank conflicts and occupancy, against figures worked out by hand.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "simtlm/base/bits.hpp"
#include "simtlm/sm/banks.hpp"
#include "simtlm/sm/blocks.hpp"
#include "simtlm/sm/coalescing_policy.hpp"
#include "simtlm/sm/occupancy.hpp"

namespace simtlm::sm {
namespace {

template <typename Access>
Access strided(unsigned first, unsigned stride, unsigned bytes, isa::LaneMask lanes = ~0U) {
  Access access;
  access.lanes = lanes;
  access.bytes = bytes;
  for (unsigned lane = 0; lane < isa::kWarpSize; ++lane)
    access.address[lane] = first + lane * stride;
  return access;
}

TEST(Coalescer, CountsLinesAndSectorsByStride) {
  const struct {
    unsigned first, stride, bytes;
    isa::LaneMask lanes;
    unsigned lines, sectors;
  } cases[] = {
      {0, 0, 4, ~0U, 1, 1},     {0, 1, 1, ~0U, 1, 1},        {0, 4, 4, ~0U, 1, 4},
      {4, 4, 4, ~0U, 2, 5},     {32, 4, 4, ~0U, 2, 4},       {0, 8, 4, ~0U, 2, 8},
      {0, 8, 8, ~0U, 2, 8},     {16, 16, 16, ~0U, 5, 17},    {0, 32, 4, ~0U, 8, 32},
      {0, 128, 4, ~0U, 32, 32}, {0, 4, 4, 0x80000001, 1, 2}, {0, 4096, 4, 0xFF, 8, 8},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(::testing::Message() << c.first << " + lane * " << c.stride);
    const auto access = strided<isa::GlobalAccess>(c.first, c.stride, c.bytes, c.lanes);
    isa::Lanes<LineRequest> lines;
    ASSERT_EQ(coalesce(access, lines), c.lines);
    unsigned sectors = 0;
    isa::LaneMask covered = 0;
    for (unsigned i = 0; i < c.lines; ++i) {
      sectors += count_bits(lines[i].sectors);
      covered ^= lines[i].lanes;
      for (const unsigned lane : SetBits(lines[i].lanes)) {
        EXPECT_EQ(access.address[lane] / 128 * 128, lines[i].line);
      }
    }
    EXPECT_EQ(sectors, c.sectors);
    EXPECT_EQ(covered, c.lanes);
  }
}

// Dense requests are copied whole, so one that is wrongly called so would move the wrong bytes.
TEST(Coalescer, CallsARequestDenseOnlyIfItsLanesAndBytesAreConsecutive) {
  const auto dense_lanes = [](const isa::GlobalAccess& access) {
    isa::Lanes<LineRequest> lines;
    isa::LaneMask dense = 0;
    for (unsigned i = coalesce(access, lines); i-- != 0;)
      dense |= lines[i].dense ? lines[i].lanes : 0;
    return dense;
  };
  EXPECT_EQ(dense_lanes(strided<isa::GlobalAccess>(64, 4, 4, 0x00FFFFF0)), 0x00FFFFF0U);
  EXPECT_EQ(dense_lanes(strided<isa::GlobalAccess>(0, 8, 4)), 0U);

  auto access = strided<isa::GlobalAccess>(64, 4, 4);  // lanes 16 to 31 are in the second line
  std::swap(access.address[3], access.address[4]);
  EXPECT_EQ(dense_lanes(access), 0xFFFF0000U);
  std::swap(access.address[3], access.address[4]);
  access.address[20] = 0;  // which parts both lines' lanes
  EXPECT_EQ(dense_lanes(access), 0U);

  access = strided<isa::GlobalAccess>(0, 4, 4, 0b1011);
  access.address[3] = 8;  // consecutive bytes, but not lanes
  EXPECT_EQ(dense_lanes(access), 0U);
}

// The sizes of the transactions, in bytes.
std::vector<unsigned> transactions(const std::string& policy, const isa::GlobalAccess& access) {
  engine::Registry registry;
  register_blocks(registry);
  isa::Lanes<LineRequest> lines;
  std::vector<unsigned> sizes(registry.policy<CoalescingPolicy>(policy)()->split(access, lines));
  isa::LaneMask covered = 0;
  for (unsigned i = 0; i < sizes.size(); ++i) {
    sizes[i] = 32 * count_bits(lines[i].sectors);
    covered ^= lines[i].lanes;
    for (const unsigned lane : SetBits(lines[i].lanes)) {
      EXPECT_EQ(access.address[lane] / 128 * 128, lines[i].line);
      EXPECT_NE(lines[i].sectors & bit(access.address[lane] % 128 / 32), 0U);
    }
  }
  EXPECT_EQ(covered, access.lanes);
  return sizes;
}

// The rules, and the first three cases, are the programming guide's for each compute capability.
TEST(Coalescer, FollowsEachGenerationsRule) {
  using Sizes = std::vector<unsigned>;
  const Sizes apart(32, 32);
  auto swapped = strided<isa::GlobalAccess>(128, 4, 4);
  std::swap(swapped.address[3], swapped.address[4]);
  std::swap(swapped.address[19], swapped.address[20]);
  const auto warp = strided<isa::GlobalAccess>;
  const struct {
    isa::GlobalAccess access;
    Sizes strict, segments, lines;
  } cases[] = {
      {warp(128, 4, 4, ~0U), {64, 64}, {64, 64}, {128}},
      {swapped, apart, {64, 64}, {128}},
      {warp(132, 4, 4, ~0U), apart, {128, 64, 32}, {128, 128}},
      {warp(0, 4, 4, 0b10), {64}, {32}, {128}},
      {warp(0, 1, 1, ~0U), apart, {32, 32}, {128}},
      {warp(0, 4, 1, ~0U), apart, {32, 32, 32, 32}, {128}},
      {warp(0, 0, 8, ~0U), apart, {32, 32}, {128, 128}},
      {warp(0, 16, 16, ~0U), Sizes(4, 128), Sizes(4, 128), Sizes(4, 128)},
      {warp(128, 16, 16, ~0U), apart, Sizes(4, 128), Sizes(4, 128)},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(&c - cases);
    EXPECT_EQ(transactions("strict", c.access), c.strict);
    EXPECT_EQ(transactions("segments", c.access), c.segments);
    EXPECT_EQ(transactions("lines", c.access), c.lines);
  }
  auto store = warp(132, 4, 4, ~0U);
  store.kind = isa::AccessKind::store;
  EXPECT_EQ(transactions("lines", store), (Sizes{128, 32}));
}

TEST(Coalescer, InterleavesLocalMemoryAndSerialisesConstants) {
  isa::Lanes<LineRequest> lines;
  ASSERT_EQ(coalesce_local(strided<isa::OnChipAccess>(12, 0, 4), lines), 1U);
  EXPECT_EQ(lines[0].line, 3U * 128);
  EXPECT_EQ(lines[0].sectors, 0xF);
  EXPECT_EQ(coalesce_local(strided<isa::OnChipAccess>(0, 4, 4), lines), 32U);
  EXPECT_EQ(serialise_constant(strided<isa::OnChipAccess>(64, 0, 4), lines), 1U);
  EXPECT_EQ(serialise_constant(strided<isa::OnChipAccess>(0, 4, 4), lines), 32U);
}

// Lanes n and m meet in a bank when (n - m) * stride is a multiple of the banks.
TEST(Banks, ConflictByTheGreatestCommonDivisor) {
  for (const unsigned banks : {16, 17, 31, 32, 64}) {
    for (unsigned stride = 1; stride <= 66; ++stride) {
      EXPECT_EQ(Banks(banks).wavefronts(strided<isa::OnChipAccess>(20, 4 * stride, 4)),
                ceil_div(32, banks / std::gcd(banks, stride)))
          << banks << " banks, stride " << stride;
    }
  }
}

TEST(Banks, BroadcastToLoadsButNotToAtomics) {
  const Banks banks(32);
  auto same_word = strided<isa::OnChipAccess>(40, 0, 4);
  EXPECT_EQ(banks.wavefronts(same_word), 1U);
  EXPECT_EQ(banks.wavefronts(strided<isa::OnChipAccess>(0, 1, 1)), 1U);
  same_word.address[7] += 128;
  EXPECT_EQ(banks.wavefronts(same_word), 2U);
  same_word.kind = isa::AccessKind::atomic;
  EXPECT_EQ(banks.wavefronts(same_word), 32U);
}

// Words that rise, that lie near each other, and that lie far apart are told apart in different
// ways.
TEST(Banks, TakeAPassForEachWordOfTheFullestBank) {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 2000; ++round) {
    const unsigned banks = round % 2 == 0 ? 32 : 17;
    const unsigned first = random() % 5000;
    const unsigned stride = 1U << random() % 10;
    const unsigned choices = 1 + random() % 40;
    auto access = strided<isa::OnChipAccess>(0, 0, 4, round % 3 == 0 ? ~0U : random() | 1);
    std::array<unsigned, isa::kWarpSize> picks{};
    for (unsigned& pick : picks) pick = random() % choices;
    if (round % 5 < 2) std::sort(picks.begin(), picks.end());
    if (round % 5 == 0) std::partial_sum(picks.begin(), picks.end(), picks.begin());
    std::map<unsigned, std::set<unsigned>> words;
    std::size_t fullest = 0;
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) {
      const unsigned word = first + picks[lane] * stride;
      access.address[lane] = 4 * word;
      if ((access.lanes & bit(lane)) == 0) continue;
      words[word % banks].insert(word);
      fullest = std::max(fullest, words[word % banks].size());
    }
    ASSERT_EQ(Banks(banks).wavefronts(access), fullest) << "round " << round;
  }
}

TEST(Banks, TakeAPassForEach128BytesOfAWideAccess) {
  EXPECT_EQ(Banks(32).wavefronts(strided<isa::OnChipAccess>(0, 8, 8)), 2U);
  EXPECT_EQ(Banks(32).wavefronts(strided<isa::OnChipAccess>(0, 16, 16)), 4U);
  EXPECT_EQ(Banks(32).wavefronts(strided<isa::OnChipAccess>(0, 0, 16)), 2U);
  EXPECT_EQ(Banks(31).wavefronts(strided<isa::OnChipAccess>(0, 8, 8)), 3U);
  EXPECT_EQ(Banks(32).wavefronts(strided<isa::OnChipAccess>(0, 128, 4, 0b111)), 3U);
}

TEST(Banks, OnTeslaServeHalfWarpsWithOneBroadcastWord) {
  for (const unsigned banks : {16, 17}) {
    for (unsigned stride = 1; stride <= 34; ++stride) {
      EXPECT_EQ(Banks(banks, Banks::Rule::half_warp)
                    .wavefronts(strided<isa::OnChipAccess>(20, 4 * stride, 4)),
                2 * ceil_div(16, banks / std::gcd(banks, stride)));
    }
  }
  const Banks tesla(16, Banks::Rule::half_warp);
  auto access = strided<isa::OnChipAccess>(40, 0, 4);
  EXPECT_EQ(tesla.wavefronts(access), 2U);
  access.address[6] = access.address[7] = 44;  // a second word that two lanes want
  EXPECT_EQ(tesla.wavefronts(access), 3U);
  // Bytes conflict four ways, and doubles two ways in each of their words.
  EXPECT_EQ(tesla.wavefronts(strided<isa::OnChipAccess>(0, 1, 1)), 2U * 4);
  EXPECT_EQ(tesla.wavefronts(strided<isa::OnChipAccess>(0, 8, 8)), 2U * 2 * 2);
}

// As in cuda_occupancy.h: a quarter of the file holds 12 warps of 40 registers, and not 12.8.
TEST(Occupancy, KeepsEachWarpInOneSubCore) {
  Resources sm{32, 64, 65536, 96 << 10, 256, 256};
  const Usage block = usage_of({64, 40, 0}, sm);
  EXPECT_EQ(blocks_that_fit(block, sm), 25U);
  sm.sub_cores = 4;
  EXPECT_EQ(blocks_that_fit(block, sm), 24U);
  EXPECT_EQ(blocks_that_fit(block, sm, block), 23U);
}

TEST(Occupancy, IsLimitedByEachResource) {
  const Resources volta{32, 64, 65536, 96 << 10, 256, 256};
  const auto fit = [&](Demand block) { return blocks_that_fit(usage_of(block, volta), volta); };
  EXPECT_EQ(fit({32, 16, 0}), 32U);
  EXPECT_EQ(fit({257, 16, 0}), 7U);  // 9 warps
  EXPECT_EQ(fit({256, 33, 0}), 6U);  // 33 registers round up to 40
  EXPECT_EQ(fit({64, 16, 32 << 10}), 3U);
  EXPECT_EQ(fit({64, 16, (32 << 10) + 1}), 2U);
  EXPECT_EQ(fit({1024, 65, 0}), 0U);
  EXPECT_EQ(blocks_that_fit(usage_of({256, 16, 0}, volta), volta, usage_of({1024, 16, 0}, volta)),
            4U);
}

TEST(Carveout, IsTheLeastStepThatKeepsOccupancyUnlessTheKernelPrefersAnother) {
  Resources volta{32, 64, 65536, 96 << 10, 256, 256};
  volta.carveouts = {0, 8 << 10, 16 << 10, 32 << 10, 64 << 10, 96 << 10};
  const auto kib = [&](Demand block) { return carveout_of(block, volta) >> 10; };
  const auto fit = [&](Demand block) { return blocks_that_fit(usage_of(block, volta), volta); };
  EXPECT_EQ(kib({256, 32, 0}), 0U);
  EXPECT_EQ(kib({256, 32, 2048}), 16U);  // eight blocks
  EXPECT_EQ(kib({256, 32, 2049}), 32U);
  EXPECT_EQ(kib({256, 64, 2048}), 8U);  // four blocks
  EXPECT_EQ(kib({256, 32, 0, 50}), 64U);
  EXPECT_EQ(kib({256, 32, 5000, 0}), 8U);  // one block must fit
  EXPECT_EQ(fit({256, 32, 5000, 0}), 1U);
  EXPECT_EQ(fit({256, 32, 5000, 25}), 6U);  // 32 KiB hold six of 5120 bytes
  EXPECT_EQ(fit({256, 32, 5000}), 8U);
  volta.shared_reserved = 1024;
  EXPECT_EQ(kib({32, 32, 0}), 32U);
  EXPECT_EQ(fit({32, 32, 32 << 10}), 2U);
}

TEST(Carveout, OnFermiIsTheLargerUnlessTheKernelPrefersItsL1) {
  const Resources fermi{8, 48, 32768, 48 << 10, 64, 128, 1, 0, {16 << 10, 48 << 10}, true};
  EXPECT_EQ(carveout_of({256, 16, 0}, fermi), 48U << 10);
  EXPECT_EQ(carveout_of({256, 16, 0, 0}, fermi), 16U << 10);
  EXPECT_EQ(carveout_of({256, 16, 17 << 10, 0}, fermi), 48U << 10);
  EXPECT_EQ(carveout_of({256, 16, 4096}, Resources{8, 48, 32768, 48 << 10}), 0U);
}

}  // namespace
}  // namespace simtlm::sm

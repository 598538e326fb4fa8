#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "simtlm/base/interleaver.hpp"
#include "simtlm/noc/address_mapping.hpp"
#include "simtlm/noc/arbiter.hpp"
#include "simtlm/noc/blocks.hpp"

namespace simtlm::noc {
namespace {

template <typename Policy, typename... Arguments>
std::unique_ptr<Policy> make(const char* name, Arguments... arguments) {
  engine::Registry registry;
  register_blocks(registry);
  return registry.policy<Policy>(name)(arguments...);
}

constexpr unsigned kChannelCounts[] = {1, 3, 6, 24, 32, 40};

TEST(Interleaver, DividesExactly) {
  std::mt19937_64 random(1);
  for (unsigned trial = 0; trial < 10'000; ++trial) {
    const std::uint32_t buckets = 1 + random() % 5000;
    const std::uint64_t number = trial < 100 ? ~std::uint64_t{trial} : random() >> trial % 64;
    const auto [bucket, round] = Interleaver(buckets).linear(number);
    ASSERT_EQ(bucket, number % buckets);
    ASSERT_EQ(round, number / buckets);
  }
}

TEST(AddressMapping, FillsEveryChannelDenselyAndOnce) {
  constexpr unsigned kLinesEach = 512;
  for (const char* name : {"hashed", "linear"}) {
    for (const unsigned channels : kChannelCounts) {
      const auto mapping = make<AddressMapping>(name, channels, 256U);
      std::vector<int> uses(channels * kLinesEach);
      for (std::uint64_t line = 0; line < uses.size(); ++line) {
        const auto [channel, address] = mapping->locate(line * 128);
        ASSERT_LT(address, kLinesEach * 128);
        ASSERT_EQ(address % 256, line * 128 % 256);
        ++uses.at(channel * kLinesEach + address / 128);
      }
      EXPECT_EQ(uses, std::vector<int>(uses.size(), 1)) << name << channels;
    }
  }
}

TEST(AddressMapping, HashedSpreadsEveryPowerOfTwoStride) {
  constexpr unsigned kMean = 400;  // a fair draw's deviation is 20, so allow five
  for (const unsigned channels : kChannelCounts) {
    const auto mapping = make<AddressMapping>("hashed", channels, 256U);
    for (unsigned shift = 7; shift <= 30; ++shift) {
      std::vector<unsigned> uses(channels);
      for (std::uint64_t i = 0; i < kMean * channels; ++i)
        ++uses[mapping->locate(i << shift).channel];
      const auto [least, most] = std::minmax_element(uses.begin(), uses.end());
      EXPECT_GE(*least, kMean - 100) << channels << " channels, stride 2^" << shift;
      EXPECT_LE(*most, kMean + 100) << channels << " channels, stride 2^" << shift;
    }
  }
}

TEST(AddressMapping, LinearTakesTheRemainder) {
  const auto [channel, address] = make<AddressMapping>("linear", 6U, 512U)->locate(20 * 512 + 128);
  EXPECT_EQ(channel, 2);
  EXPECT_EQ(address, 3 * 512 + 128);
}

// The places in `sources` of the packets, as they are granted.
std::vector<unsigned> grants(Arbiter& arbiter, const std::vector<unsigned>& sources) {
  std::vector<unsigned> order(sources.size());
  for (unsigned place = 0; place < sources.size(); ++place) {
    arbiter.add({place, sources[place], place, &order[place]});
  }
  for (unsigned& place : order) {
    const void* expected = arbiter.peek();
    const engine::Message packet = arbiter.grant();
    EXPECT_EQ(packet.payload, expected);
    place = packet.tag;
  }
  return order;
}

TEST(Arbiter, OldestKeepsTheOrderOfArrival) {
  EXPECT_EQ(grants(*make<Arbiter>("oldest", 4U), {3, 3, 0, 1}),
            (std::vector<unsigned>{0, 1, 2, 3}));
}

TEST(Arbiter, RoundRobinGivesEachSourceATurn) {
  const auto arbiter = make<Arbiter>("round_robin", 128U);
  EXPECT_EQ(grants(*arbiter, {127, 127, 2, 2, 64}), (std::vector<unsigned>{2, 4, 0, 3, 1}));
  arbiter->grant_unopposed(5);
  EXPECT_EQ(grants(*arbiter, {5, 6}), (std::vector<unsigned>{1, 0}));
  arbiter->rewind();
  EXPECT_EQ(grants(*arbiter, {5, 6}), (std::vector<unsigned>{0, 1}));
}

}  // namespace
}  // namespace simtlm::noc

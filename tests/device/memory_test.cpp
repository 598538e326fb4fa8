#include "simtlm/device/memory.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "simtlm/device/error.hpp"
#include "simtlm/device/work.hpp"

namespace simtlm::device {
namespace {

constexpr std::uint64_t kCapacity = 1 << 20;

TEST(RangeAllocator, TakesTheLowestHoleThatFits) {
  RangeAllocator ranges(100, 10);
  EXPECT_EQ(ranges.take(15), 0U);
  EXPECT_EQ(ranges.take(0), 20U);
  EXPECT_EQ(ranges.take(10), 30U);
  EXPECT_TRUE(ranges.give_back(0));
  EXPECT_FALSE(ranges.give_back(0));
  EXPECT_EQ(ranges.take(21), 40U);
  EXPECT_EQ(ranges.take(20), 0U);
  EXPECT_EQ(ranges.free_bytes(), 30U);
  EXPECT_EQ(ranges.take(31), std::nullopt);
  EXPECT_EQ(ranges.take(~0ULL), std::nullopt);
}

TEST(RangeAllocator, IsWholeAgainAfterFreesInAnyOrder) {
  std::mt19937 random(1);
  RangeAllocator ranges(1 << 16, 16);
  std::vector<std::uint64_t> taken;
  while (const auto offset = ranges.take(random() % 500)) taken.push_back(*offset);
  std::shuffle(taken.begin(), taken.end(), random);
  for (const std::uint64_t offset : taken) ASSERT_TRUE(ranges.give_back(offset));
  EXPECT_EQ(ranges.take(1 << 16), 0U);
}

TEST(Memory, HasExactBoundsAndDensePhysicalAddresses) {
  Memory memory(kCapacity);
  const Region& first = memory.allocate(1024);
  const Region& second = memory.allocate(100);
  const isa::AddressSpace& space = memory.address_space();
  EXPECT_EQ(space.find(first.address + 1024), nullptr);
  EXPECT_NE(space.find(second.address + 99), nullptr);
  EXPECT_EQ(space.find(second.address + 100), nullptr);
  EXPECT_EQ(second.address % 512, 0U);
  EXPECT_EQ(first.physical, 0U);
  EXPECT_EQ(second.physical, 1024U);
  EXPECT_EQ(memory.free_bytes(), kCapacity - 1024 - 512);
}

TEST(Memory, LetsOnlyKernelsTouchTheSlack) {
  Memory memory(kCapacity, 1, nullptr, 100);
  const Region region = memory.allocate(1024);
  const isa::AddressSpace& space = memory.address_space();
  EXPECT_EQ(region.address % 512, 0U);
  EXPECT_EQ(space.find(region.address - 101), nullptr);
  EXPECT_EQ(space.find(region.address + 1124), nullptr);
  const isa::Allocation* reach = space.find(region.address - 100);
  ASSERT_NE(reach, nullptr);
  EXPECT_TRUE(reach->holds(region.address + 1123, 1));
  EXPECT_EQ(reach->host + 100, region.host);
  EXPECT_EQ(reach->physical + 100, region.physical);
  EXPECT_EQ(memory.find(region.address + 1024), nullptr);
  EXPECT_THROW(memory.allocate(~0ULL), Refusal);

  memory.release(region.address);
  EXPECT_EQ(space.find(region.address), nullptr);
  EXPECT_EQ(memory.free_bytes(), kCapacity);
  EXPECT_EQ(memory.allocate(1024).address, region.address);
}

TEST(Memory, GivesEveryDeviceTheSameAddresses) {
  Memory one(kCapacity);
  Memory other(kCapacity);
  EXPECT_EQ(one.allocate(5000).address, other.allocate(5000).address);
}

TEST(Memory, RunsOutAtItsCapacity) {
  Memory memory(kCapacity);
  const std::uint64_t half = memory.allocate(kCapacity / 2).address;
  memory.allocate(kCapacity / 2, MemoryKind::managed);
  EXPECT_THROW(memory.allocate(1), Refusal);
  EXPECT_THROW(memory.allocate(~0ULL), Refusal);
  EXPECT_TRUE(memory.allocate(kCapacity, MemoryKind::pinned).in_host_memory);
  memory.release(half);
  EXPECT_THROW(memory.release(half), Refusal);
  EXPECT_EQ(memory.allocate(kCapacity / 2).address, half);
}

TEST(Memory, ClearsReusedBytesForVariables) {
  Memory memory(kCapacity);
  const Region used = memory.allocate(64);
  std::fill_n(used.host, 64, std::byte{7});
  memory.release(used.address);
  const Region& variable = memory.allocate_internal(128);
  EXPECT_EQ(variable.host, used.host);
  EXPECT_EQ(std::count(variable.host, variable.host + 128, std::byte{0}), 128);
}

TEST(Memory, RegistersHostMemoryOnce) {
  alignas(128) std::array<char, 256> host{};
  Memory memory(kCapacity);
  const Region& region = memory.register_host(&host[40], 100);
  EXPECT_EQ(region.physical % 128, 40U);
  EXPECT_GE(region.physical, kCapacity);
  EXPECT_THROW(memory.register_host(&host[139], 1), Refusal);
  EXPECT_THROW(memory.register_host(host.data(), 41), Refusal);
  memory.release(address_of(&host[40]));
  EXPECT_EQ(memory.register_host(host.data(), 256).physical, kCapacity);
}

}  // namespace
}  // namespace simtlm::device

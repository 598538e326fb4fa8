#include <gtest/gtest.h>

#include <array>

#include "simtlm/memory/blocks.hpp"
#include "simtlm/memory/miss_table.hpp"
#include "simtlm/memory/tag_array.hpp"

namespace simtlm::memory {
namespace {

TagArray make_tags(unsigned sets, unsigned ways, const char* policy, unsigned seed = 0) {
  engine::Registry registry;
  register_blocks(registry);
  return TagArray({sets, ways, registry.policy<Replacement>(policy), seed});
}

// Uses each line in turn, and returns those that were evicted.
std::vector<std::uint64_t> evictions(TagArray tags, const std::vector<std::uint64_t>& lines) {
  std::vector<std::uint64_t> evicted;
  for (const std::uint64_t line : lines) {
    Way old;
    if (Way* way = tags.find(tags.set_of(line), line)) {
      tags.touch(*way);
    } else {
      tags.insert(tags.set_of(line), line, old).valid = 1;
    }
    if (old.line != Way::kFree) evicted.push_back(old.line);
  }
  return evicted;
}

std::vector<std::uint64_t> strided(std::uint64_t count, std::uint64_t stride) {
  std::vector<std::uint64_t> lines(count);
  for (std::uint64_t i = 0; i < count; ++i) lines[i] = i * stride;
  return lines;
}

TEST(Replacement, LruSparesWhatWasUsedAndFifoDoesNot) {
  const std::vector<std::uint64_t> lines{1, 2, 3, 1, 4, 5, 6};
  EXPECT_EQ(evictions(make_tags(1, 3, "lru"), lines), (std::vector<std::uint64_t>{2, 3, 1}));
  EXPECT_EQ(evictions(make_tags(1, 3, "fifo"), lines), (std::vector<std::uint64_t>{1, 2, 3}));
}

TEST(Replacement, RandomFollowsItsSeed) {
  // minstd_rand from 1 gives 48271, 182605794 and 1291394886, which are ways 3, 2 and 2.
  // A set fills from its last way.
  EXPECT_EQ(evictions(make_tags(1, 4, "random"), strided(7, 1)),
            (std::vector<std::uint64_t>{0, 1, 5}));
  EXPECT_NE(evictions(make_tags(1, 4, "random", 0), strided(30, 1)),
            evictions(make_tags(1, 4, "random", 1), strided(30, 1)));
}

TEST(TagArray, HoldsAContiguousRunAsLargeAsItselfWithAnyNumberOfSets) {
  for (const unsigned sets : {1, 3, 96, 240, 256}) {
    EXPECT_TRUE(evictions(make_tags(sets, 4, "lru"), strided(4 * sets, 1)).empty()) << sets;
    EXPECT_EQ(evictions(make_tags(sets, 4, "lru"), strided(4 * sets + 1, 1)).size(), 1) << sets;
  }
}

TEST(TagArray, SpreadsAStrideOfItsSetCount) {
  // Without the hash, all but 16 would be evicted.
  EXPECT_TRUE(evictions(make_tags(64, 16, "lru"), strided(256, 64)).empty());
}

TEST(TagArray, DropsOnlyCleanSectorsAndReusesTheWaysThatItFrees) {
  TagArray tags = make_tags(1, 2, "lru");
  Way evicted;
  Way& kept = tags.insert(0, 7, evicted);
  kept.valid = 0b0111;
  kept.dirty = 0b0010;
  tags.insert(0, 8, evicted).valid = 0b1111;
  tags.drop_set(0);
  EXPECT_EQ(kept.valid, 0b0010);
  EXPECT_EQ(tags.find(0, 8), nullptr);
  tags.insert(0, 9, evicted);
  EXPECT_EQ(evicted.line, Way::kFree);
  EXPECT_EQ(tags.find(0, 7), &kept);
}

TEST(MissTable, GivesAWaiterItsShareOfEachFill) {
  MissTable table(2);
  const unsigned first = table.open(5, 0b0011);
  const unsigned second = table.open(5, 0b0100);
  EXPECT_TRUE(table.full());
  EXPECT_EQ(table.pending(5), 0b0111);
  EXPECT_EQ(table.pending(6), 0);
  table.wait(5, 0b0110, nullptr);
  EXPECT_EQ(table.take_waiter(first).sectors, 0b0010);
  EXPECT_EQ(table.take_waiter(second).sectors, 0b0100);
  EXPECT_FALSE(table.has_waiter(first));
  table.close(first);
  EXPECT_FALSE(table.full());
  EXPECT_EQ(table.pending(5), 0b0100);
}

TEST(MissTable, SpoiledSectorsAreNoLongerPending) {
  MissTable table(4);
  const unsigned fill = table.open(5, 0b0011);
  table.open(6, 0b0001);
  table.spoil(5, 0b0001);
  EXPECT_EQ(table.live(fill), 0b0010);
  EXPECT_EQ(table.pending(6), 0b0001);
  table.spoil_all();
  table.open(5, 0b1000);
  EXPECT_EQ(table.pending(5), 0b1000);
  EXPECT_EQ(table.pending(6), 0);
}

TEST(MissTable, KeepsLinesApartWhenTheyShareABucket) {
  constexpr unsigned kEntries = 200;
  MissTable table(kEntries);
  std::array<unsigned, kEntries> fills{};
  const auto line = [](std::uint64_t i) { return i * i * i * 977; };
  for (unsigned i = 0; i < kEntries; ++i) fills[i] = table.open(line(i), 1 + i % 15);
  for (unsigned i = 0; i < kEntries; i += 2) table.close(fills[i]);
  for (unsigned i = 0; i < kEntries; ++i) EXPECT_EQ(table.pending(line(i)), i % 2 * (1 + i % 15));
}

}  // namespace
}  // namespace simtlm::memory

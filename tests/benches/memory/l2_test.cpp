#include "memory_block.hpp"

namespace simtlm::testing {
namespace {

using ::testing::ElementsAre;
using Log = Responder::Log;

// One set of two ways, a latency of 10, and a sector in each cycle.
class L2 : public CacheBlock {
 protected:
  void build(const Settings& settings = {}, unsigned slices = 1) {
    attach("l2_slice", settings,
           {{"size", "256"}, {"ways", "2"}, {"latency", "10"}, {"bytes_per_cycle", "32"}},
           {0, slices})
        .port("out")
        .bind(below.port("in"));
  }
};

TEST_F(L2, ActsOnTheHomeInOrderOfArrivalThoughAMissIsAnsweredLater) {
  build();
  const Request& before = sm.read(0, 0);
  sm.write(1, 0).write_only(0, 5);
  const Request& joined = sm.read(2, 0);
  const Request& hit = sm.read(200, 0);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(110, 11, 110, 210));
  EXPECT_EQ(before.word(0), 0);
  EXPECT_EQ(before.home, sm.bytes.data());
  EXPECT_EQ(joined.word(0), 5);
  EXPECT_EQ(hit.word(0), 5);
  EXPECT_EQ(below.log, (Log{{0, Kind::read, 0, 1}}));
  EXPECT_EQ(counts["l2_slice.read_sectors"], 3);
  EXPECT_EQ(counts["l2_slice.read_misses"], 1);
}

TEST_F(L2, FetchesNothingForASectorThatIsWhollyWritten) {
  build();
  sm.write(0, 0, 0b0010);
  for (unsigned word = 0; word < 8; ++word) sm.write(10 + word, 0).write_only(word, word);
  sm.write(20, 0).write_only(16, 1);
  sm.read(30, 0, 0b0011);
  sm.read(40, 0, 0b0111);
  run();
  EXPECT_EQ(sm.answered[10], 40);
  EXPECT_EQ(below.log, (Log{{40, Kind::read, 0, 0b0100}}));
}

TEST_F(L2, WritesBackDirtySectorsAndCompletesThoseThatArePartlyWritten) {
  build();
  sm.write(0, 0, 0b1000);
  sm.write(10, 0).write_only(0, 1);
  sm.write(20, 1);
  sm.write(30, 2).write_only(1, 1);
  for (unsigned word = 2; word < 8; ++word) sm.write(40, 2).write_only(word, 1);
  sm.read(100, 2);  // word 0 was written in this way, but for another line
  run();
  EXPECT_EQ(below.log,
            (Log{{30, Kind::read, 0, 1}, {30, Kind::write, 0, 9}, {100, Kind::read, 2, 1}}));
  EXPECT_EQ(counts["l2_slice.writeback_sectors"], 2);
}

TEST_F(L2, CanWriteBackPartOfASectorWithoutReadingIt) {
  build({{"partial_writes", "mask"}});
  for (const unsigned line : {0, 1, 2}) sm.write(10 * line, line).write_only(0, 1);
  run();
  EXPECT_EQ(below.log, (Log{{20, Kind::write, 0, 1}}));
}

TEST_F(L2, CleansTheLineWrittenLongestAgoWhenTooManyAreDirtyAndKeepsIt) {
  build({{"size", "512"}, {"ways", "4"}, {"dirty_ways", "2"}});
  Cycle cycle = 0;
  for (const unsigned line : {0, 1, 2, 1, 3}) sm.write(cycle += 10, line);
  sm.read(100, 0);
  run();
  EXPECT_EQ(below.log, (Log{{30, Kind::write, 0, 1}, {50, Kind::write, 2, 1}}));
  EXPECT_EQ(sm.answered.back(), 110);
}

TEST_F(L2, CanStartEachKernelEmpty) {
  build({{"cold_start", "true"}});
  sm.write(0, 0);
  bench.at(100, [&] { bench.engine.restart_phases(); });
  sm.read(200, 0);
  run();
  EXPECT_EQ(below.log, (Log{{200, Kind::read, 0, 1}}));
}

TEST_F(L2, CountsInstructionsAndConstantsApart) {
  build();
  sm.read(0, 0, 15).caching = Caching::program;
  sm.read(0, 1);
  run();
  EXPECT_EQ(counts["l2_slice.program_sectors"], 4);
  EXPECT_EQ(counts["l2_slice.read_sectors"], 1);
  EXPECT_EQ(counts["l2_slice.read_misses"], 1);
}

// Each half has one set of two ways, and they are 50 cycles apart. With no network, every physical
// address is 0, which belongs to half 0.
class SplitL2 : public L2 {
 protected:
  SplitL2() { build({{"size", "512"}, {"far_latency", "50"}}); }
  Request& far_read(Cycle cycle, std::uint64_t line) {
    Request& request = sm.read(cycle, line);
    request.half = 1;
    return request;
  }
};

TEST_F(SplitL2, AFarReadCrossesOnceAndThenFindsItsCopy) {
  sm.read(0, 0);
  far_read(200, 0);
  far_read(300, 0);
  far_read(400, 1);
  far_read(410, 1);  // the copy's bytes are still in DRAM
  sm.read(600, 1);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(110, 260, 310, 560, 560, 610));
  EXPECT_EQ(counts["l2_slice.far_sectors"], 3);
  EXPECT_EQ(counts["l2_slice.read_misses"], 2);
}

TEST_F(SplitL2, ANearResponseOvertakesOneThatCrosses) {
  sm.write(0, 0).half = 1;
  sm.read(1, 0);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(60, 11));
}

TEST_F(SplitL2, ACopyFollowsItsOwnHalfsWritesAndIsRemovedByTheOthers) {
  far_read(0, 0);
  Request& own = sm.write(200, 0);
  own.write_only(0, 5);
  own.half = 1;
  const Request& kept = far_read(201, 0);
  sm.write(300, 0).write_only(0, 6);
  const Request& fetched = far_read(301, 0);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(160, 260, 211, 310, 361));
  EXPECT_EQ(kept.word(0), 5);
  EXPECT_EQ(fetched.word(0), 6);
}

TEST_F(SplitL2, CopiesDisplaceTheLinesOfTheirHalf) {
  // Of two neighbouring pages, one belongs to each half.
  sm.write(0, 32).physical = 4096;
  far_read(100, 0);
  far_read(300, 1);
  run();
  EXPECT_THAT(below.log, ::testing::Contains(Responder::Seen{300, Kind::write, 32, 1}));
}

TEST_F(L2, TakesOneTurnForLanesThatTheSmHasCombined) {
  build({{"atomic.interval", "3"}});
  bench.at(0, [&] { sm.warm(0); });
  Request& sum = sm.add(0, Kind::atomic, 0);
  for (unsigned lane = 0; lane < 16; ++lane) sum.add_lane(lane, 0, 2);
  sum.atomic.combined = true;
  run();
  EXPECT_THAT(sm.answered, ElementsAre(2 + 10));
  EXPECT_EQ(sum.result(15), 30);
}

TEST_F(L2, ServesAtItsBandwidthAndHoldsBackWhatItsQueueCannotTake) {
  build({{"queue", "4"}});
  bench.at(0, [&] { sm.warm(0); });
  for (unsigned i = 0; i < 4; ++i) sm.read(0, 0, 15);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(10, 14, 18, 22));
  EXPECT_THAT(sm.sent, ElementsAre(0, 0, 0, 6));
}

TEST_F(L2, BlocksWithoutAnMshr) {
  build({{"mshrs", "1"}});
  sm.read(0, 0);
  sm.read(0, 1);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(110, 210));
}

TEST_F(L2, SerialisesAtomicsToOneAddress) {
  build({{"atomic.interval", "3"}, {"atomic.bytes_per_cycle", "8"}});
  bench.at(0, [&] { sm.warm(0); });
  Request& same = sm.add(0, Kind::atomic, 0);
  Request& apart = sm.add(100, Kind::reduction, 0);
  for (unsigned lane = 0; lane < 16; ++lane) {
    same.add_lane(lane, 0, 2);
    apart.add_lane(lane, lane, 1);
  }
  sm.add(200, Kind::atomic, 1).add_lane(0, 0, 1);
  run();
  // 16 turns of 3 cycles; two sectors of 4; one sector, and a miss. The latency starts in the last.
  EXPECT_THAT(sm.answered, ElementsAre(47 + 10, 107 + 10, 203 + 110));
  EXPECT_EQ(same.result(15), 30);
  EXPECT_EQ(word_at(sm.bytes.data(), 0), 33);
  EXPECT_EQ(counts["l2_slice.atomic_sectors"], 4);
}

TEST_F(L2, IsWarmedWithoutTrafficEvenDuringAMiss) {
  build();
  sm.read(0, 0);
  bench.at(50, [&] {
    for (const unsigned line : {0, 1, 2, 0}) sm.warm(line);
  });
  sm.read(60, 0, 15);
  sm.read(200, 2, 15);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(110, 70, 210));
  EXPECT_EQ(below.log.size(), 1);
  EXPECT_EQ(counts["l2_slice.write_sectors"], 0);
}

TEST_F(L2, TakesItsShareOfTheSizeInWholeSets) {
  build({{"size", "1500"}}, 3);  // 500 bytes hold one set
  Cycle cycle = 0;
  for (const unsigned line : {0, 1, 0, 2, 1}) sm.read(cycle += 1000, line);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(1110, 2110, 3010, 4110, 5110));
}

}  // namespace
}  // namespace simtlm::testing

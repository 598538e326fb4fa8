#include "memory_block.hpp"

namespace simtlm::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Log = Responder::Log;

// One set of two ways, and a latency of 10.
class L1 : public CacheBlock {
 protected:
  void build(const Settings& settings = {}) {
    attach("l1_cache", settings, {{"size", "256"}, {"ways", "2"}, {"latency", "10"}})
        .port("out")
        .bind(below.port("in"));
  }
  // What is sent at cycle 10 overtakes a fill, whose old bytes no later read may see.
  void expect_spoiled_fill(const std::function<void()>& send) {
    build();
    const Request& early = sm.read(0, 0);
    send();
    bench.at(11, [&] { set_word(sm.bytes.data(), 0, 7); });
    const Request& during = sm.read(20, 0);
    const Request& after = sm.read(105, 0);  // the old fill has come, and the new one has not
    run();
    EXPECT_EQ(early.word(0), 0);
    EXPECT_EQ(during.word(0), 7);
    EXPECT_EQ(after.word(0), 7);
    EXPECT_EQ(sm.answered[2], 130);
    EXPECT_EQ(sm.answered[3], 130);
  }
};

TEST_F(L1, MissesThenHitsWithItsOwnCopy) {
  build();
  set_word(sm.bytes.data(), 1, 41);
  const Request& miss = sm.read(0, 0);
  bench.at(150, [&] { set_word(sm.bytes.data(), 1, 42); });
  const Request& hit = sm.read(200, 0);
  Request& uncached = sm.read(300, 0);
  uncached.caching = Caching::home_only;
  run();
  EXPECT_THAT(sm.answered, ElementsAre(110, 210, 410));
  EXPECT_EQ(miss.word(1), 41);
  EXPECT_EQ(hit.word(1), 41);
  EXPECT_EQ(uncached.word(1), 42);
  EXPECT_EQ(counts["l1_cache.read_sectors"], 3);
  EXPECT_EQ(counts["l1_cache.read_misses"], 2);
}

TEST_F(L1, FetchesOnlyWhatIsNeitherPresentNorOnItsWay) {
  build();
  for (unsigned word = 0; word < 32; ++word) set_word(sm.bytes.data(), word, word);
  sm.read(0, 0, 0b0001);
  sm.read(150, 0, 0b0010);
  sm.read(160, 0, 0b0011);
  const Request& whole = sm.read(170, 0, 0b1111);
  run();
  EXPECT_EQ(below.log,
            (Log{{0, Kind::read, 0, 1}, {150, Kind::read, 0, 2}, {170, Kind::read, 0, 12}}));
  EXPECT_THAT(sm.answered, ElementsAre(110, 260, 260, 280));
  for (unsigned word = 0; word < 32; ++word) EXPECT_EQ(whole.word(word), word);
  EXPECT_EQ(counts["l1_cache.read_misses"], 4);
  EXPECT_EQ(counts["l1_cache.read_merges"], 2);
}

TEST_F(L1, CanFillWholeLines) {
  build({{"fill", "line"}});
  const Request& miss = sm.read(0, 0, 0b0010);
  sm.read(200, 0, 0b1000);
  run();
  EXPECT_EQ(below.log, (Log{{0, Kind::read, 0, 15}}));
  EXPECT_EQ(miss.sectors, 0b0010);
  EXPECT_THAT(sm.answered, ElementsAre(110, 210));
}

TEST_F(L1, CountsFromAStampThatLiesBeyondTheFill) {
  build();
  sm.lead = 20;
  sm.read(20, 0);
  sm.read(130, 0);  // sent at 110, and the fill comes at 120
  run();
  EXPECT_THAT(sm.answered, ElementsAre(130, 140));
}

TEST_F(L1, BlocksAtTheFirstMissThatFindsNoMshr) {
  build({{"mshrs", "1"}});
  for (const unsigned line : {0, 0, 1, 0}) sm.read(0, line);
  bench.at(50, [&] {
    EXPECT_THAT(bench.engine.describe_waits(), ElementsAre(HasSubstr("1 request blocked")));
  });
  run();
  EXPECT_THAT(sm.sent, ElementsAre(0, 0, 0, 100));
  EXPECT_THAT(sm.answered, ElementsAre(110, 110, 210, 110));
}

TEST_F(L1, WaitsForRoomBelowAndAbove) {
  build();
  below.capacity = 1;
  sm.refusing = true;
  sm.read(0, 0);
  sm.write(0, 1);
  bench.at(500, [&] { sm.take_responses_again(); });
  run();
  EXPECT_THAT(sm.answered, ElementsAre(110, 610));
}

TEST_F(L1, TimesAFillThatIsCompletedAtOnce) {
  build();
  below.completes_at_once = true;
  sm.read(0, 0);
  sm.read(50, 0);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(110, 110));
}

TEST_F(L1, EvictsByItsPolicy) {
  build({{"replacement", "fifo"}});
  Cycle cycle = 0;
  for (const unsigned line : {0, 1, 0, 2, 1, 0}) sm.read(cycle += 1000, line);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(1110, 2110, 3010, 4110, 5010, 6110));
}

TEST_F(L1, WritesThroughAndUpdatesOnlyWhatItHolds) {
  build();
  sm.read(0, 0);
  Request& bytes = sm.write(200, 0);
  bytes.write_only(3, 0x44332211);
  bytes.written[0] = 0b0110 << 12;
  sm.write(201, 1);
  const Request& hit = sm.read(202, 0);
  sm.read(400, 1);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(110, 310, 311, 212, 510));
  EXPECT_EQ(hit.word(3), 0x00332200);
  EXPECT_EQ(counts["l1_cache.write_sectors"], 2);
}

TEST_F(L1, EvictsTheSectorsOfAnAtomic) {
  build();
  sm.read(0, 0, 0b0011);
  sm.add(200, Kind::atomic, 0, 0b0001);
  sm.read(400, 0, 0b0011);
  run();
  EXPECT_EQ(below.log.back(), (Responder::Seen{400, Kind::read, 0, 0b0001}));
}

TEST_F(L1, AStoreSpoilsAFillInFlight) {
  expect_spoiled_fill([&] { sm.write(10, 0); });
}
TEST_F(L1, AnAtomicSpoilsAFillInFlight) {
  expect_spoiled_fill([&] { sm.add(10, Kind::atomic, 0); });
}
TEST_F(L1, AnInvalidationSpoilsAFillInFlight) {
  expect_spoiled_fill([&] { sm.add(10, Kind::invalidate, 0); });
}

TEST_F(L1, KeepsLocalWritesThroughAnInvalidationAndWritesThemBackOnEviction) {
  build();
  sm.bytes.clear();
  sm.read(0, 1);
  sm.write(200, 0, 0b0110).caching = Caching::write_back;
  sm.add(300, Kind::invalidate, 0);
  sm.read(400, 0, 0b0010).caching = Caching::write_back;
  sm.read(500, 1);
  sm.read(700, 2);
  run();
  EXPECT_THAT(sm.answered, ElementsAre(110, 210, 300, 410, 610, 810));
  EXPECT_EQ(below.log.back(), (Responder::Seen{800, Kind::write, 0, 0b0110}));
}

TEST_F(L1, GivesWholeSetsToSharedMemoryButNeverTheLast) {
  build({{"size", "512"}});
  Cycle cycle = 0;
  for (const unsigned carveout : {0, 1, 4096, 0}) {
    sm.add(cycle += 1000, Kind::invalidate, 0).tag = carveout;
    for (unsigned read = 0; read < 8; ++read) sm.read(cycle += 1000, read % 4);
  }
  run();
  // Four lines fit two sets, and push each other out of one.
  EXPECT_EQ(counts["l1_cache.read_misses"], 4 + 8 + 8 + 4);
}

}  // namespace
}  // namespace simtlm::testing

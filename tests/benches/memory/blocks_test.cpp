// Each block alone, between a requester and a memory that answers in 100 cycles.
#include <gmock/gmock.h>

#include "simtlm/memory/blocks.hpp"
#include "support/memory_probes.hpp"

namespace simtlm::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Log = Responder::Log;

class MemoryBlock : public ::testing::Test {
 protected:
  MemoryBlock() {
    memory::register_blocks(bench.registry);
    sm.bytes.resize(256 * engine::kLineBytes);
  }
  engine::Block& attach(const std::string& type, Settings settings, Settings defaults,
                        const Instance& instance = {}) {
    settings.merge(defaults);
    engine::Block& block = bench.add(type, settings, {}, instance);
    sm.port("out").bind(block.port("in"));
    return block;
  }
  void run() {
    sm.start(bench);
    bench.run();
    counts = bench.engine.take_counts(0);
  }
  std::string refusal(const std::string& type, const Settings& settings, unsigned instances = 1) {
    try {
      bench.add(type, settings, {}, {0, instances});
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  Bench bench;
  Requester& sm = bench.add_probe<Requester>();
  engine::Counts counts;
};

class CacheBlock : public MemoryBlock {
 protected:
  Responder& below = bench.add_probe<Responder>(100);
};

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

// A row is 8 lines. With one bank, row n is lines 8n onwards.
class Dram : public MemoryBlock {
 protected:
  void build(const Settings& settings = {}) {
    attach("dram", settings,
           {{"banks", "1"},
            {"bank_groups", "1"},
            {"latency", "20"},
            {"refresh", "off"},
            {"timing.rcd", "10"},
            {"timing.rp", "7"},
            {"timing.cl", "5"},
            {"timing.wl", "2"},
            {"timing.ras", "0"},
            {"timing.rc", "0"},
            {"timing.rtp", "1"},
            {"timing.ccd", "1"},
            {"timing.wtr", "6"},
            {"timing.rtw", "2"},
            {"timing.refi", "1000"},
            {"timing.rfc", "100"}});
  }
  void alternate_rows(const char* policy) {
    build({{"policy", policy}});
    for (const unsigned line : {0, 8, 1, 9}) sm.read(0, line);
    run();
  }
};

TEST_F(Dram, TimesARowMissAHitAndAConflict) {
  build();
  sm.read(0, 0);
  sm.read(100, 7);
  sm.read(200, 8);
  sm.read(300, 8, 15);
  run();
  // A hit is tCL, a cycle for each sector, and the latency.
  EXPECT_THAT(sm.answered, ElementsAre(10 + 26, 100 + 26, 200 + 7 + 10 + 26, 300 + 29));
  EXPECT_EQ(counts["dram.row_hits"], 2);
  EXPECT_EQ(counts["dram.activations"], 2);
  EXPECT_EQ(counts["dram.read_bytes"], 7 * 32);
}

TEST_F(Dram, FrfcfsServesRowHitsFirst) {
  alternate_rows("frfcfs");
  EXPECT_THAT(sm.answered, ElementsAre(10 + 26, 29 + 26, 11 + 26, 30 + 26));
}

TEST_F(Dram, FcfsKeepsTheOrder) {
  alternate_rows("fcfs");
  EXPECT_THAT(sm.answered, ElementsAre(10 + 26, 28 + 26, 46 + 26, 64 + 26));
}

TEST_F(Dram, LetsNoRequestStarve) {
  build({{"queue", "4"}});
  sm.read(0, 0);
  sm.read(0, 8);
  for (unsigned i = 0; i < 100; ++i) sm.read(0, 1);
  run();
  EXPECT_EQ(sm.answered[1], 11 + 8 * 4 + 7 + 10 + 26);  // after eight queues' worth of hits
}

TEST_F(Dram, StreamsAtThePinsRateWithActivationsHidden) {
  build({{"banks", "8"}, {"bus_bytes", "16"}});
  for (unsigned line = 0; line < 64; ++line) sm.read(0, line, 15);
  run();
  EXPECT_EQ(sm.answered.back(), 10 + 5 + 64 * 8 + 20);
  EXPECT_EQ(counts["dram.bus_cycles"], 64 * 8);
}

TEST_F(Dram, MovesWholeBursts) {
  build({{"burst_bytes", "64"}});
  sm.read(0, 0, 0b0011);
  sm.write(100, 0, 0b0110);
  run();
  EXPECT_EQ(counts["dram.read_bytes"], 64);
  EXPECT_EQ(counts["dram.write_bytes"], 128);
}

TEST_F(Dram, RunsSlowlyWithAQueueOfOne) {
  build({{"queue", "1"}, {"banks", "8"}});
  for (const unsigned line : {0, 8, 16}) sm.read(0, line);
  run();
  EXPECT_THAT(sm.sent, ElementsAre(0, 10, 20));
  EXPECT_THAT(sm.answered, ElementsAre(36, 46, 56));
}

TEST_F(Dram, HoldsWritesBackUntilNoReadWaits) {
  build({{"write_batch", "3"}});
  sm.write(0, 0);
  sm.read(0, 1);
  sm.write(0, 2);
  sm.read(0, 3);
  run();
  // The reads' data ends at 17; the writes' follows the turnaround.
  EXPECT_THAT(sm.answered, ElementsAre(20, 36, 21, 37));
}

TEST_F(Dram, DrainsAWholeBatchOfWritesAndThenServesTheReads) {
  build({{"write_batch", "2"}});
  sm.read(0, 0);
  for (unsigned line = 1; line <= 4; ++line) sm.write(0, line);
  run();
  // The read's command is at 14 + tWTR, and its data ends at 26.
  EXPECT_THAT(sm.answered, ElementsAre(20 + 26, 13, 14, 29, 30));
}

TEST_F(Dram, LetsWritesGatherOnAnIdleBus) {
  build({{"write_batch", "3"}, {"write_wait", "100"}});
  for (const Cycle cycle : {0, 50, 500, 550, 600}) sm.write(cycle, 0);
  run();
  // Two go 100 cycles after the later, and three at once. Each ends tWL and a cycle after its turn.
  EXPECT_THAT(sm.answered, ElementsAre(153, 154, 603, 604, 605));
}

TEST_F(Dram, RefreshesWithoutEventsAndCountsFromTheLatestLaunch) {
  build({{"refresh", "all_banks"}});
  sm.read(5010, 0);
  bench.at(5500, [&] {
    EXPECT_FALSE(bench.engine.has_events());
    bench.engine.restart_phases();
    sm.read(6010, 0);
    sm.read(6510, 0);
    sm.start(bench);
  });
  run();
  EXPECT_THAT(sm.answered, ElementsAre(5100 + 36, 6010 + 36, 6500 + 7 + 100 + 36));
}

TEST_F(Dram, StopsWhileItsResponsesAreRefused) {
  build();
  sm.refusing = true;
  sm.read(0, 0);
  sm.read(0, 1);
  sm.write(100, 2).write_only(0, 9);
  bench.at(500, [&] {
    EXPECT_THAT(bench.engine.describe_waits(), ElementsAre(HasSubstr("2 requests")));
    sm.take_responses_again();
  });
  run();
  EXPECT_THAT(sm.answered, ElementsAre(36, 500, 503));
  EXPECT_EQ(word_at(sm.bytes.data(), 2 * 32), 9);
}

TEST_F(MemoryBlock, RefusesContradictions) {
  EXPECT_THAT(refusal("l1_cache", {{"size", "256"}}), HasSubstr("one set of 4 ways needs 512B"));
  EXPECT_THAT(refusal("l2_slice", {{"size", "32KiB"}}, 32), HasSubstr("32 slices needs 64KiB"));
  EXPECT_THAT(refusal("l2_slice", {{"size", "2KiB"}, {"far_latency", "1"}}),
              HasSubstr("needs 4KiB"));
  EXPECT_THAT(refusal("dram", {{"banks", "12"}}), HasSubstr("multiple of bank_groups"));
  EXPECT_THAT(refusal("dram", {{"burst_bytes", "48"}}), HasSubstr("power of two"));
  EXPECT_THAT(refusal("dram", {{"row_bytes", "200"}}), HasSubstr("whole lines"));
  EXPECT_THAT(refusal("dram", {{"timing.refi", "150"}}), HasSubstr("between refreshes"));
}

}  // namespace
}  // namespace simtlm::testing

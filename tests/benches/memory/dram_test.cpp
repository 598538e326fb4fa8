#include "memory_block.hpp"

namespace simtlm::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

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

}  // namespace
}  // namespace simtlm::testing

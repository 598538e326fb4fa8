#include <gmock/gmock.h>

#include "simtlm/noc/blocks.hpp"
#include "support/memory_probes.hpp"

namespace simtlm::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Requesters, the block, and memories that answer in 5 cycles.
class Interconnect : public ::testing::Test {
 protected:
  void build(const std::string& type, unsigned inputs, unsigned outputs, const Settings& settings) {
    noc::register_blocks(bench.registry);
    engine::Block& block = bench.add(type, settings, {{"in", inputs}, {"out", outputs}});
    for (unsigned input = 0; input < inputs; ++input) {
      from.push_back(&bench.add_probe<Requester>());
      from.back()->port("out").bind(block.port("in", input));
    }
    for (unsigned output = 0; output < outputs; ++output) {
      to.push_back(&bench.add_probe<Responder>(5));
      block.port("out", output).bind(to.back()->port("in"));
    }
  }
  void run() {
    for (Requester* requester : from) requester->start(bench);
    bench.run();
  }
  Cycles seen(unsigned output, Cycle Responder::Seen::*field) const {
    Cycles values;
    for (const Responder::Seen& request : to[output]->log) values.push_back(request.*field);
    return values;
  }
  Cycles arrivals(unsigned output = 0) const { return seen(output, &Responder::Seen::cycle); }
  Cycles lines(unsigned output = 0) const { return seen(output, &Responder::Seen::line); }

  Bench bench;
  std::vector<Requester*> from;
  std::vector<Responder*> to;
};

// 10 cycles each way, one sector in a flit, and line n in channel n modulo the count.
class Crossbar : public Interconnect {
 protected:
  void build(unsigned inputs, unsigned outputs, Settings settings = {}) {
    settings.insert(
        {{"latency", "10"}, {"flit_bytes", "32"}, {"mapping", "linear"}, {"interleave", "128"}});
    Interconnect::build("crossbar", inputs, outputs, settings);
  }
  // Input 0 keeps the output busy while the others' packets arrive, the higher-numbered first.
  void contend(const char* arbitration) {
    build(3, 1, {{"arbitration", arbitration}});
    from[0]->write(0, 0, 15);
    from[2]->read(1, 20);
    from[2]->read(2, 21);
    from[1]->read(3, 10);
    run();
    EXPECT_THAT(arrivals(), ElementsAre(13, 14, 15, 16));
  }
};

TEST_F(Crossbar, PutsEachPortInItsOwnPartitionAndGivesItsLatencyAsLookahead) {
  build(3, 2);
  run();
  EXPECT_EQ(bench.engine.partition_count(), 5);
  EXPECT_EQ(bench.engine.lookahead(), 10 * kNanosecond);
}

TEST_F(Crossbar, TakesItsLatencyAndACycleForEachFurtherFlit) {
  build(1, 1);
  from[0]->read(0, 0, 1);
  from[0]->read(100, 0, 15);
  from[0]->write(200, 0, 7);
  for (const auto& [cycle, kind] : {std::pair{300, Kind::atomic}, {400, Kind::reduction}}) {
    Request& request = from[0]->add(cycle, kind, 0);
    for (unsigned lane = 0; lane < 9; ++lane) request.add_lane(lane, 0, 1);  // 36 bytes
  }
  run();
  EXPECT_THAT(arrivals(), ElementsAre(10, 110, 212, 311, 411));
  EXPECT_THAT(from[0]->answered, ElementsAre(25, 128, 227, 327, 426));
  engine::Counts counts = bench.engine.take_counts(0);
  EXPECT_EQ(counts["crossbar.request_flits"], 1 + 1 + 3 + 2 + 2);
  EXPECT_EQ(counts["crossbar.response_flits"], 1 + 4 + 1 + 2 + 1);
}

TEST_F(Crossbar, GivesTheChannelALocalAddressAndTheRequesterItsOwnBack) {
  build(1, 3);
  const Request& request = from[0]->read(0, 14);
  bench.at(0, [&] { from[0]->warm(10); });
  run();
  EXPECT_THAT(lines(2), ElementsAre(4));
  EXPECT_EQ(request.get_address(), 14 * 128);
  EXPECT_THAT(to[1]->debugged, ElementsAre(3));
}

TEST_F(Crossbar, SerialisesAtAnInputAndRunsSeparatePathsSideBySide) {
  build(2, 3);
  from[0]->write(0, 0, 15);
  from[0]->write(0, 1, 15);
  from[1]->write(0, 2, 15);
  run();
  EXPECT_THAT(arrivals(0), ElementsAre(13));
  EXPECT_THAT(arrivals(1), ElementsAre(17));
  EXPECT_THAT(arrivals(2), ElementsAre(13));
}

TEST_F(Crossbar, SerialisesResponsesAtTheirRequester) {
  build(1, 2);
  from[0]->read(0, 0, 15);
  from[0]->read(0, 1, 15);
  run();
  EXPECT_THAT(from[0]->answered, ElementsAre(28, 32));
}

TEST_F(Crossbar, KeepsAPathInOrderWhateverTheStamps) {
  build(1, 1);
  from[0]->lead = 20;
  from[0]->write(40, 1);
  from[0]->read(30, 2);
  run();
  EXPECT_THAT(lines(), ElementsAre(1, 2));
  EXPECT_THAT(arrivals(), ElementsAre(50, 51));
}

TEST_F(Crossbar, RoundRobinTakesInputsInTurn) {
  contend("round_robin");
  EXPECT_THAT(lines(), ElementsAre(0, 10, 20, 21));
}

TEST_F(Crossbar, OldestTakesPacketsAsTheyCame) {
  contend("oldest");
  EXPECT_THAT(lines(), ElementsAre(0, 20, 21, 10));
}

TEST_F(Crossbar, HasCreditsEnoughForAFlitInEveryCycle) {
  build(1, 1, {{"queue", "1"}});
  for (unsigned i = 0; i < 200; ++i) from[0]->read(0, i);
  run();
  EXPECT_EQ(from[0]->answered.back(), 199 + 25);
}

TEST_F(Crossbar, HoldsARequesterBackToItsTargetsPace) {
  build(1, 1, {{"queue", "2"}});
  to[0]->capacity = 1;  // one request in five cycles
  for (unsigned i = 0; i < 26; ++i) from[0]->read(0, i);
  run();
  // 22 have credits and one more is taken. Credits return from cycle 20, one in five cycles.
  EXPECT_THAT(Cycles(from[0]->sent.begin() + 22, from[0]->sent.end()), ElementsAre(0, 20, 25, 30));
  EXPECT_EQ(from[0]->answered.back(), 25 * 5 + 25);
}

TEST_F(Crossbar, HoldsRequestsBackWhileResponsesAreRefused) {
  build(1, 1, {{"queue", "2"}});
  to[0]->completes_at_once = true;
  from[0]->refusing = true;
  for (unsigned i = 0; i < 100; ++i) from[0]->read(0, i);
  bench.at(1000, [&] {
    EXPECT_EQ(to[0]->log.size(), 1 + 22 + 1);  // delivered, holding credits, and waiting for one
    EXPECT_THAT(bench.engine.describe_waits(), ElementsAre(HasSubstr("waiting for credits")));
    from[0]->take_responses_again();
  });
  run();
  EXPECT_TRUE(std::is_sorted(from[0]->answered.begin(), from[0]->answered.end()));
  EXPECT_NE(from[0]->answered.back(), kNever);
  EXPECT_THAT(bench.engine.describe_waits(), ElementsAre());
}

TEST_F(Crossbar, PassesAPacketThatIsLargerThanAllItsCredits) {
  build(1, 1, {{"latency", "1"}, {"queue", "1"}, {"flit_bytes", "8"}});
  from[0]->write(0, 0, 15);
  from[0]->write(0, 1, 15);
  run();
  EXPECT_THAT(arrivals(), ElementsAre(16, 32));
}

TEST_F(Crossbar, RefusesAnInterleaveThatIsNoPowerOfTwo) {
  EXPECT_THROW(build(1, 1, {{"interleave", "384"}}), InputError);
}

class Junction : public Interconnect {
 protected:
  Junction() { build("junction", 3, 1, {}); }
};

TEST_F(Junction, TakesNoTimeAndAnswersEachRequester) {
  from[2]->read(0, 7);
  from[0]->read(1, 8);
  bench.at(0, [&] { from[1]->warm(9); });
  bench.at(50, [&] { to[0]->completes_at_once = true; });
  from[1]->read(60, 8);
  run();
  EXPECT_THAT(from[2]->answered, ElementsAre(5));
  EXPECT_THAT(from[0]->answered, ElementsAre(6));
  EXPECT_THAT(from[1]->answered, ElementsAre(65));
  EXPECT_THAT(to[0]->debugged, ElementsAre(9));
}

TEST_F(Junction, SharesAFullPortFairly) {
  to[0]->capacity = 1;
  for (unsigned i = 0; i < 4; ++i) from[0]->read(0, i);
  from[1]->read(1, 10);
  from[1]->read(1, 11);
  run();
  EXPECT_THAT(lines(), ElementsAre(0, 1, 10, 2, 11, 3));
  EXPECT_THAT(arrivals(), ElementsAre(0, 5, 10, 15, 20, 25));
}

TEST_F(Junction, HoldsResponsesBackWhileOneIsRefused) {
  from[0]->refusing = true;
  from[0]->read(0, 0);
  from[0]->read(1, 1);
  from[1]->read(2, 2);
  bench.at(100, [&] {
    EXPECT_THAT(bench.engine.describe_waits(), ElementsAre(HasSubstr("1 responses")));
    from[0]->take_responses_again();
  });
  run();
  EXPECT_THAT(from[0]->answered, ElementsAre(5, 100));
  EXPECT_THAT(from[1]->answered, ElementsAre(100));
}

}  // namespace
}  // namespace simtlm::testing

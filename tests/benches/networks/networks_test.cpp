// Routed networks between scripted requesters and memories that answer in 5 cycles.
#include <gmock/gmock.h>

#include <random>

#include "simtlm/noc/blocks.hpp"
#include "simtlm/noc/topology.hpp"
#include "support/memory_probes.hpp"

namespace simtlm::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// 11 cycles each way and 3 a hop. Ports and links move a sector in a cycle. Line n is in channel n
// modulo the count.
struct Net {
  Net(const std::string& type, unsigned inputs, unsigned outputs, Settings settings,
      const engine::EngineOptions& options = {})
      : bench(options) {
    settings.insert({{"latency", "11"},
                     {"hop_latency", "3"},
                     {"flit_bytes", "32"},
                     {"link_bytes", "32"},
                     {"mapping", "linear"},
                     {"interleave", "128"}});
    noc::register_blocks(bench.registry);
    engine::Block& block = bench.add(type, settings, {{"in", inputs}, {"out", outputs}});
    while (from.size() < inputs) {
      from.push_back(&bench.add_probe<Requester>());
      from.back()->port("out").bind(block.port("in", from.size() - 1));
    }
    while (to.size() < outputs) {
      to.push_back(&bench.add_probe<Responder>(5));
      block.port("out", to.size() - 1).bind(to.back()->port("in"));
    }
    bench.engine.seal();
  }
  Net& run() {
    for (Requester* requester : from) requester->start(bench);
    bench.run();
    return *this;
  }
  // One read of each channel, far apart. Returns the cycles that each took.
  Cycles ping(unsigned input) {
    for (unsigned line = 0; line < to.size(); ++line) from[input]->read(1000 * line, line);
    Cycles cycles = run().from[input]->answered;
    for (unsigned line = 0; line < to.size(); ++line) cycles[line] -= 1000 * line;
    return cycles;
  }
  // Each requester writes 500 sectors to the channel `shift` places on. Returns the last arrival.
  Cycle stream(unsigned shift) {
    for (unsigned input = 0; input < from.size(); ++input) {
      for (unsigned i = 0; i < 500; ++i) from[input]->write(0, (input + shift) % to.size());
    }
    run();
    Cycle last = 0;
    for (const Responder* responder : to) {
      if (!responder->log.empty()) last = std::max(last, responder->log.back().cycle);
    }
    return last;
  }

  Bench bench;
  std::vector<Requester*> from;
  std::vector<Responder*> to;
};

// With no hop, a read takes 11 + 5 + 11 cycles. Each hop adds 3 both ways.
TEST(Network, ARingGoesTheShorterWayRound) {
  Net net("ring", 7, 7, {{"routers", "7"}});
  EXPECT_THAT(net.ping(1), ElementsAre(33, 27, 33, 39, 45, 45, 39));
  EXPECT_EQ(net.bench.engine.take_counts(0)["ring.link_flits"], 2 * (1 + 0 + 1 + 2 + 3 + 3 + 2));
  EXPECT_EQ(net.bench.engine.partition_count(), 7 + 7 + 2);
  EXPECT_EQ(net.bench.engine.lookahead(), 5 * kNanosecond);
}

TEST(Network, AMeshTakesTheManhattanDistance) {
  Net net("mesh", 6, 6, {{"columns", "3"}, {"rows", "2"}});
  EXPECT_THAT(net.ping(3), ElementsAre(33, 39, 45, 27, 33, 39));
}

TEST(Network, AGraphTakesTheQuickestRouteInEachDirection) {
  Net net("graph", 1, 2,
          {{"edges", "a -- b latency=9, a -> c, c->b latency=1, c -> a latency=20"},
           {"requesters", "a"},
           {"channels", "b, c"}});
  EXPECT_THAT(net.ping(0), ElementsAre(27 + (3 + 1) + 9, 27 + 3 + (1 + 9)));
}

TEST(Network, APacketCutsThroughAndPaysForItsNarrowestLinkOnce) {
  const Settings ends{{"requesters", "a"}, {"channels", "d"}};
  const auto line = [&](const std::string& width) {
    Settings settings = ends;
    settings["edges"] = "a -- b, b -- c bytes=" + width + ", c -- d";
    return settings;
  };
  Net even("graph", 1, 1, line("32")), narrow("graph", 1, 1, line("8"));
  for (Net* net : {&even, &narrow}) net->from[0]->write(0, 0, 15);
  for (Net* net : {&even, &narrow}) net->from[0]->start(net->bench);
  narrow.bench.run();
  EXPECT_EQ(even.to[0]->log.at(0).cycle, 11 + 9 + 3);
  EXPECT_EQ(narrow.to[0]->log.at(0).cycle, 11 + 9 + 15);
}

TEST(Network, GivesTheChannelALocalAddressAndTheRequesterItsOwnBack) {
  Net net("mesh", 1, 3, {});
  const Request& request = net.from[0]->read(0, 14);
  net.bench.at(0, [&] { net.from[0]->warm(10); });
  net.run();
  EXPECT_EQ(net.to[2]->log.at(0).line, 4);
  EXPECT_EQ(request.get_address(), 14 * 128);
  EXPECT_THAT(net.to[1]->debugged, ElementsAre(3));
}

struct Bisection {
  std::string type;
  unsigned inputs;
  unsigned outputs;
  unsigned shift;
  Settings settings;
  Cycle cycles;  // the flits that cross the busiest link, over its width

  friend void PrintTo(const Bisection& test, std::ostream* text) { *text << test.type; }
};

class Bandwidth : public ::testing::TestWithParam<Bisection> {};

TEST_P(Bandwidth, IsThatOfTheBusiestLink) {
  const Bisection& test = GetParam();
  const Cycle last = Net(test.type, test.inputs, test.outputs, test.settings).stream(test.shift);
  EXPECT_GE(last, test.cycles);
  EXPECT_LE(last, test.cycles + 30);  // the first packet's latency
}

INSTANTIATE_TEST_SUITE_P(
    Network, Bandwidth,
    ::testing::Values(
        // Four requesters in the left half of a 4 x 2 mesh, and two links to the right half.
        Bisection{"mesh",
                  4,
                  4,
                  0,
                  {{"rows", "2"}, {"requesters", "0-1, 4-5"}, {"channels", "2-3, 6-7"}},
                  1000},
        // Neighbours on a ring share no link, and one flit of buffer is enough for full speed.
        Bisection{"ring", 5, 5, 1, {{"routers", "5"}, {"buffer", "1"}, {"queue", "1"}}, 500},
        Bisection{"ring", 5, 5, 2, {{"routers", "5"}}, 1000},
        // A group's six requesters share its link to the hub.
        Bisection{"two_level", 6, 6, 0, {}, 3000},
        Bisection{"two_level", 6, 6, 0, {{"link_bytes", "96"}}, 1000},
        Bisection{"two_level", 6, 6, 0, {{"link_bytes", "48"}}, 2000},
        Bisection{"two_level", 6, 6, 0, {{"link_bytes", "1024"}}, 500}),
    [](const auto& info) { return info.param.type + std::to_string(info.index); });

TEST(Network, HoldsRequestersBackWhenItsBuffersAreFull) {
  Net net("ring", 1, 1, {{"channels", "2"}, {"buffer", "2"}, {"queue", "3"}});
  net.to[0]->completes_at_once = true;
  net.from[0]->refusing = true;
  for (unsigned i = 0; i < 200; ++i) net.from[0]->read(0, i);
  // A port's link holds 11 + 3 flits and one that waits, an entrance one, and a hop 2 x 3 + 2.
  constexpr unsigned kEachWay = 2 * 15 + 1 + 2 * 8;
  net.bench.at(1000, [&] {
    EXPECT_EQ(net.to[0]->log.size(), 1 + kEachWay);
    EXPECT_EQ(net.from[0]->sent.size(), 1 + 2 * kEachWay);
    EXPECT_THAT(net.bench.engine.describe_waits(),
                ElementsAre(HasSubstr("hold 17 requests and 17 responses")));
    net.from[0]->take_responses_again();
  });
  EXPECT_NE(net.run().from[0]->answered.back(), kNever);
  EXPECT_THAT(net.bench.engine.describe_waits(), ElementsAre());
}

TEST(Network, ASpareVirtualChannelLetsPacketsPassABlockedOne) {
  std::deque<Net> nets;
  for (const char* count : {"1", "2"}) {
    Net& net = nets.emplace_back("two_level", 2, 2, Settings{{"virtual_channels", count}});
    net.to[0]->capacity = 1;  // one request in five cycles
    for (unsigned i = 0; i < 400; ++i) net.from[0]->read(0, 0);
    for (unsigned i = 0; i < 100; ++i) net.from[1]->read(300, 1);
    for (Requester* requester : net.from) requester->start(net.bench);
  }
  nets[0].bench.run();
  EXPECT_GT(nets[0].to[1]->log.back().cycle, 300 + 100 * 4);
  EXPECT_LT(nets[1].to[1]->log.back().cycle, 300 + 100 * 2);
}

// Saturating random traffic through the smallest buffers. A missing dateline would deadlock.
void expect_one_orderly_answer(const std::string& type, Settings settings) {
  constexpr unsigned kInputs = 9;
  constexpr unsigned kOutputs = 7;
  constexpr unsigned kEach = 150;
  settings.insert({{"buffer", "1"}, {"queue", "1"}, {"hop_latency", "1"}, {"link_bytes", "24"}});
  std::deque<Net> nets;
  for (const engine::EngineOptions& options :
       {engine::EngineOptions{}, {1, kNanosecond}, {3, 3 * kNanosecond, 0}}) {
    Net& net = nets.emplace_back(type, kInputs, kOutputs, settings, options);
    std::mt19937 random(7);
    for (unsigned n = 0; n < kInputs * kEach; ++n) {
      const Kind kind = random() % 2 == 0 ? Kind::read : Kind::write;
      const unsigned line = n * kOutputs + random() % kOutputs;
      net.from[n / kEach]->add(0, kind, line, 1 + random() % 15);
    }
    net.to[3]->capacity = 1;
    for (Requester* requester : net.from) requester->start(net.bench);
  }
  nets[0].bench.run();
  for (const Net& net : nets) {
    for (unsigned input = 0; input < kInputs; ++input) {
      EXPECT_THAT(net.from[input]->answered, ::testing::Each(::testing::Ne(kNever)));
      EXPECT_EQ(net.from[input]->answered, nets[0].from[input]->answered);
    }
  }
  for (const Responder* responder : nets[0].to) {
    std::array<std::uint64_t, kInputs> least{};
    for (const Responder::Seen& seen : responder->log) {
      EXPECT_GE(seen.line, std::exchange(least.at(seen.line / kEach), seen.line + 1));
    }
  }
}

TEST(Saturated, Ring) { expect_one_orderly_answer("ring", {{"routers", "7"}}); }
TEST(Saturated, RingOfTwo) { expect_one_orderly_answer("ring", {{"routers", "2"}}); }
TEST(Saturated, Mesh) {
  expect_one_orderly_answer("mesh", {{"columns", "3"}, {"rows", "3"}, {"virtual_channels", "1"}});
}
TEST(Saturated, TwoLevel) {
  expect_one_orderly_answer("two_level", {{"arbitration", "round_robin"}});
}
TEST(Saturated, OneWayLoops) {
  expect_one_orderly_answer(
      "graph", {{"edges", "a->b, b->c, c->d, d->a, c->e, e->f, f->g latency=2, g->b bytes=8"},
                {"virtual_channels", "7"}});
}

TEST(Network, TwoLevelsGiveEachGroupARouter) {
  engine::Registry registry;
  noc::register_blocks(registry);
  const engine::Parameters parameters(registry.find("two_level")->parameters, registry, "", {});
  const noc::Topology topology = *noc::topology_of("two_level", parameters, {0, 0, 0, 1, 2});
  EXPECT_THAT(topology.routers, ElementsAre("0", "1", "2", "hub"));
  EXPECT_EQ(topology.requesters.router_of(2, 5), 0);
  EXPECT_EQ(topology.requesters.router_of(3, 5), 1);
}

TEST(Network, RefusesWhatCannotWork) {
  const std::tuple<const char*, Settings, const char*> cases[] = {
      {"ring",
       {{"routers", "5"}, {"virtual_channels", "1"}},
       "with fewer than 2, requests can deadlock round 0 -> 1 -> 2 -> 3 -> 4 -> 0"},
      {"graph", {{"edges", "a->b, b->c, c->a"}, {"virtual_channels", "1"}}, "a -> b -> c -> a"},
      {"graph",
       {{"edges", "a -- b, c -- d"}},
       "no route takes requests from the router 'c' to 'a'"},
      {"graph", {{"edges", "a -> b"}, {"requesters", "a"}}, "responses from the router 'b' to 'a'"},
      {"graph", {{"edges", "a - b"}}, "the edge 'a - b' must be 'a -- b'"},
      {"graph", {{"edges", "a -- b -- c"}}, "has '--' where only latency=N or bytes=N"},
      {"graph", {{"edges", "a -- a"}}, "joins a router to itself"},
      {"graph", {{"edges", "a -- b, b -> a"}}, "the edge 'b -> a' repeats an earlier one"},
      {"graph", {{"edges", "a -- b latency=0"}}, "needs latency from 1 to 10000"},
      {"graph", {{"edges", "a -- all"}}, "cannot name a router 'all'"},
      {"graph", {{"edges", "left -- right"}, {"channels", "rihgt"}}, "did you mean 'right'?"},
      {"mesh", {{"channels", "12-16"}}, "there is no router '16'; they go from 0 to 15"},
      {"mesh", {{"channels", "3-1"}}, "runs backwards"},
      {"mesh", {{"columns", "40"}, {"rows", "40"}}, "at most 1024 routers"},
      {"mesh", {{"interleave", "384"}}, "must be a power of two"},
      {"two_level", {{"latency", "1"}}, "must be from 2"},
  };
  for (const auto& [type, settings, message] : cases) {
    try {
      const Net net(type, 1, 1, settings);
      ADD_FAILURE() << message;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr(message));
    }
  }
}

}  // namespace
}  // namespace simtlm::testing

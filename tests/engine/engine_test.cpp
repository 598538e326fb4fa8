#include <gmock/gmock.h>

#include <random>

#include "simtlm/engine/timed_inbox.hpp"
#include "support/bench.hpp"

namespace simtlm::engine {
namespace {

using testing::Bench;
using ::testing::ElementsAre;

// A block whose parts the test reaches.
class Open : public Block {
 public:
  using Block::add_stage;
  using Block::Block;
  using Block::connect;
  using Block::connect_to_control;
  using Block::now;
  using Block::stage;
};

TEST(Clock, RoundsUpToEdgesAndRestartsWithoutGoingBack) {
  Clock clock(1'380'000'000);
  EXPECT_EQ(clock.period(), 725U);
  EXPECT_EQ(clock.cycle_at(725), 1U);
  EXPECT_EQ(clock.cycle_at(726), 2U);
  clock.restart(1000);
  EXPECT_EQ(clock.cycle_at(1000), 2U);
  EXPECT_EQ(clock.time_of(3), 1725U);
}

TEST(Engine, OrdersEventsByTimeThenByProcessNeverByInsertion) {
  Bench bench;
  Open& block = bench.add_probe<Open>();
  std::string order;
  Process a(block.stage(), [&] { order += 'a'; });
  Process b(block.stage(), [&] { order += 'b'; });
  Process c(block.stage(), [&] { order += 'c'; });
  bench.at(0, [&] {
    c.wake_at(9000);
    c.wake_at(2000);  // the earlier wake-up replaces the later
    b.wake_at(5000);
    a.wake_at(5000);
    a.wake_at(7000);
  });
  bench.at(5, [&] { order += '|'; });
  bench.run();
  EXPECT_EQ(order, "c|ab");
}

struct Ping {
  static constexpr const char* kProtocol = "ping";
};

class Relay : public Open {
 public:
  Relay(const sc_core::sc_module_name& name, const BlockContext& context)
      : Open(name, context),
        out(*this, stage(), "out", {}, [this] { ++resumed; }),
        in(*this, stage(), "in", [this](Ping&) { return reply; }) {}

  Reply reply = Reply::accepted;
  int resumed = 0;
  Initiator<Ping> out;
  Target<Ping> in;
};

TEST(Engine, DerivesPartitionsAndLookaheadFromTheNetlist) {
  Bench bench;
  std::vector<Relay*> relays(5);
  for (Relay*& relay : relays) relay = &bench.add_probe<Relay>();
  // Sockets join 0, 2 and 4 in a ring, and 1 and 3 in another.
  for (const auto& [from, to] : {std::pair(0, 2), {2, 4}, {4, 0}, {1, 3}, {3, 1}}) {
    relays[from]->out.bind(relays[to]->in);
  }
  relays[0]->connect(relays[0]->stage(), relays[1]->stage(), 70 * kNanosecond);
  relays[0]->connect(relays[3]->stage(), relays[4]->stage(), 40 * kNanosecond);
  bench.run();
  EXPECT_EQ(bench.engine.partition_count(), 2U);
  EXPECT_EQ(bench.engine.lookahead(), 40 * kNanosecond);
}

TEST(Port, WaitsAfterAFullTargetUntilItResumes) {
  Bench bench;
  Relay& relay = bench.add_probe<Relay>();
  relay.out.bind(relay.in);
  bench.run();
  Ping ping;
  EXPECT_FALSE(relay.out.send(ping));
  EXPECT_TRUE(relay.out.ready());
  relay.reply = Reply::completed;
  EXPECT_TRUE(relay.out.send(ping));
  relay.reply = Reply::full;
  EXPECT_FALSE(relay.out.send(ping));
  EXPECT_FALSE(relay.out.ready());
  relay.in.resume();
  relay.in.resume();
  EXPECT_TRUE(relay.out.ready());
  EXPECT_EQ(relay.resumed, 1);
}

TEST(Engine, PausesAtAControlPointAndGoesOnFromThere) {
  Bench bench;
  Open& block = bench.add_probe<Open>();
  std::vector<Time> ticks;
  Process tick(block.stage(), [&] {
    ticks.push_back(block.now());
    if (ticks.size() < 4) tick.wake_at(block.now() + 3000);
  });
  bench.at(0, [&] { tick.wake_at(0); });
  bench.at(6, [&] { bench.engine.pause(); });
  bench.run();
  EXPECT_THAT(ticks, ElementsAre(0, 3000));
  EXPECT_EQ(bench.engine.now(), 6000U);
  bench.run();
  EXPECT_THAT(ticks, ElementsAre(0, 3000, 6000, 9000));
}

TEST(Engine, ADeadlineStopsASpinButDoesNotHideADeadlock) {
  Bench bench;
  Open& block = bench.add_probe<Open>();
  Time spin_until = 4000;
  Process spin(block.stage(), [&] {
    if (block.now() < spin_until) spin.wake_at(block.now() + 1000);
  });
  std::vector<Time> idle, late;
  bench.engine.on_idle([&] { idle.push_back(bench.engine.now()); });
  bench.engine.set_deadline(50'500, [&] {
    late.push_back(bench.engine.now());
    bench.engine.reset();
    bench.engine.pause();
  });
  bench.at(0, [&] { spin.wake_at(0); });
  bench.run();
  spin_until = kNever;
  bench.at(10, [&] { spin.wake_at(10'000); });
  bench.run();
  EXPECT_THAT(idle, ElementsAre(4000, 50'500));
  EXPECT_THAT(late, ElementsAre(50'500));
}

// Partitions that pass tokens to each other at random. Times are coarse, so that many messages
// tie, and each node's hash depends on the order in which it handles them.
class Gossip : public Open {
 public:
  static constexpr unsigned kNodes = 23;
  static constexpr unsigned kHops = 150;
  static constexpr Time kLatency = 12 * kNanosecond;

  Gossip(const sc_core::sc_module_name& name, const BlockContext& context) : Open(name, context) {
    for (unsigned number = 0; number < kNodes; ++number) {
      nodes_.emplace_back(*this, add_stage(context), number);
      connect(stage(), nodes_.back().stage, kLatency);
    }
    connect_to_control(kLatency);
    context.engine.at(0, [this] {
      for (Node& node : nodes_) pass(node, kHops);
    });
  }

  // What the nodes held at each control point that one of them asked for.
  std::vector<std::uint64_t> snapshots;

  std::uint64_t digest() const {
    std::uint64_t all = 0;
    for (const Node& node : nodes_) all = all * 31 + node.hash;
    return all;
  }
  unsigned received() const {
    unsigned all = 0;
    for (const Node& node : nodes_) all += node.received;
    return all;
  }

 private:
  struct Node {
    Node(Gossip& owner, Stage& stage, unsigned number)
        : stage(stage),
          number(number),
          random(number + 1),
          inbox(stage, [this, &owner](const Message& message) { owner.receive(*this, message); }) {}
    Stage& stage;
    unsigned number;
    std::minstd_rand random;
    std::uint64_t hash = 0;
    unsigned received = 0;
    TimedInbox inbox;
  };

  void pass(Node& from, unsigned hops) {
    const Time time = from.stage.now() + kLatency + from.random() % 3 * kNanosecond;
    from.stage.post(nodes_[(from.hash + from.random()) % kNodes].inbox, {time, from.number, hops});
  }
  void receive(Node& node, const Message& message) {
    EXPECT_EQ(node.stage.now(), message.time);
    ++node.received;
    node.hash = node.hash * 1'000'003 + message.source * 1000 + message.tag + message.time;
    if (message.tag > 1) pass(node, message.tag - 1);
    if (message.tag % 50 != 0) return;
    node.stage.request_control(message.time + kLatency, [this] { snapshots.push_back(digest()); });
  }

  std::deque<Node> nodes_;
};

TEST(Engine, GivesOneAnswerForEveryThreadCountAndWindow) {
  std::deque<Bench> benches;
  std::vector<Gossip*> runs;
  for (const unsigned threads : {1, 2, 3, 8}) {
    for (const Time window : {kNever, 5 * kNanosecond, Time{700}}) {
      // With a threshold of 20 events, serial and parallel windows alternate.
      for (const unsigned parallel_events : {0, 20}) {
        Bench& bench = benches.emplace_back(EngineOptions{threads, window, parallel_events});
        runs.push_back(&bench.add_probe<Gossip>());
        bench.engine.seal();
      }
    }
  }
  sc_core::sc_start();
  EXPECT_EQ(runs[0]->received(), Gossip::kNodes * Gossip::kHops);
  EXPECT_EQ(runs[0]->snapshots.size(), Gossip::kNodes * 3);
  for (const Gossip* run : runs) {
    EXPECT_EQ(run->digest(), runs[0]->digest());
    EXPECT_EQ(run->snapshots, runs[0]->snapshots);
  }
}

}  // namespace
}  // namespace simtlm::engine

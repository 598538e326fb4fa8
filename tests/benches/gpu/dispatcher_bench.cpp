// The block dispatcher and the copy engine, against probes.
#include <gmock/gmock.h>

#include "simtlm/gpu/blocks.hpp"
#include "simtlm/gpu/copy_engine.hpp"
#include "simtlm/gpu/dispatcher.hpp"
#include "support/bench.hpp"

namespace simtlm::gpu {
namespace {

using ::testing::ElementsAre;

constexpr Cycle kBlockCycles = 100;

// An SM on which every block takes kBlockCycles.
class FixedSm : public engine::Block {
 public:
  FixedSm(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context),
        end_(stage(), [this] { end_block(); }),
        port_(*this, stage(), "dispatch", [this](sm::DispatchPayload& order) {
          log += std::to_string(order.block + order.grid->serial) + '@' +
                 std::to_string(clock().cycle_at(now())) + ' ';
          running_.emplace_back(now() + clock().span(kBlockCycles), order.grid);
          end_.wake_at(running_.front().first);
          return engine::Reply::completed;
        }) {}

  std::string log;  // each block's number plus its grid's serial, and when it came

 private:
  void end_block() {
    sm::DispatchPayload report{sm::DispatchPayload::Kind::block_done, running_.front().second};
    port_.respond(report);
    running_.pop_front();
    if (!running_.empty()) end_.wake_at(running_.front().first);
  }

  std::deque<std::pair<Time, const sm::Grid*>> running_;
  engine::Process end_;
  engine::Target<sm::DispatchPayload> port_;
};

// Three SMs with room for two blocks each, 10 cycles away.
class Dispatch : public ::testing::Test {
 protected:
  void build(const std::string& policy) {
    register_blocks(bench.registry);
    dispatcher = &dynamic_cast<Dispatcher&>(
        bench.add("dispatcher", {{"policy", policy}, {"latency", "10"}}, {{"sms", 3}}));
    dispatcher->attach({{2, 64, 65536, 0}, {}, {}, &core});
    for (unsigned i = 0; i < 3; ++i) {
      sms.push_back(&bench.add_probe<FixedSm>());
      dispatcher->port("sms", i).bind(sms[i]->port("dispatch"));
    }
  }
  void start(Cycle cycle, std::uint64_t blocks, std::uint64_t serial = 0, int priority = 0) {
    Dispatcher::Job& job = jobs.emplace_back();
    job.serial = serial;
    job.usage = {1, 1, 0, 0};
    job.blocks = blocks;
    job.priority = priority;
    job.done = [this](Cycle span) { spans.push_back(span); };
    job.slot = jobs.size();
    bench.at(cycle, [this, &job] { dispatcher->start(job); });
  }
  std::vector<std::string> run() {
    bench.run();
    return {sms[0]->log, sms[1]->log, sms[2]->log};
  }

  testing::Bench bench;
  engine::Clock core{1'000'000'000};
  Dispatcher* dispatcher = nullptr;
  std::vector<FixedSm*> sms;
  std::deque<Dispatcher::Job> jobs;
  std::vector<Cycle> spans;
};

TEST_F(Dispatch, RoundRobinDealsBlocksOutAndRefillsAfterARoundTrip) {
  build("round_robin");
  start(0, 7);
  EXPECT_THAT(run(), ElementsAre("0@10 3@13 6@130 ", "1@11 4@14 ", "2@12 5@15 "));
  EXPECT_THAT(spans, ElementsAre(230));
}

TEST_F(Dispatch, GreedyFillsOneSmFirst) {
  build("greedy");
  start(0, 3);
  EXPECT_THAT(run(), ElementsAre("0@10 1@11 ", "2@12 ", ""));
}

TEST_F(Dispatch, AnUrgentKernelTakesTheNextFreePlace) {
  build("round_robin");
  start(0, 7);
  start(50, 1, 100, -1);
  EXPECT_THAT(run(), ElementsAre("0@10 3@13 100@130 ", "1@11 4@14 6@131 ", "2@12 5@15 "));
  EXPECT_THAT(spans, ElementsAre(110, 231));
}

class DebugSink : public engine::Block {
 public:
  DebugSink(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context), in_(*this, stage(), "in", {}) {
    in_.on_debug([this](engine::MemoryPayload& line) { lines.push_back(line.get_address()); });
  }
  std::vector<std::uint64_t> lines;

 private:
  engine::MemoryTarget in_;
};

TEST(CopyEngineBench, QueuesEachDirectionApartAndWarmsTheTail) {
  using Kind = Machine::Transfer::Kind;
  testing::Bench bench;
  register_blocks(bench.registry);
  auto& copies = dynamic_cast<CopyEngine&>(
      bench.add("copy_engine", {{"memory_bandwidth", "100GB/s"}, {"latency", "1us"}}));
  copies.attach_link(10'000'000'000);
  DebugSink& l2 = bench.add_probe<DebugSink>();
  copies.port("memory").bind(l2.port("in"));
  bench.run();
  EXPECT_EQ(copies.book(Kind::to_device, 100'000, 0).end, 11 * kMicrosecond);
  EXPECT_EQ(copies.book(Kind::to_device, 100'000, 0).end, 21 * kMicrosecond);
  EXPECT_EQ(copies.book(Kind::to_host, 100'000, 0).end, 11 * kMicrosecond);
  EXPECT_EQ(copies.book(Kind::within_device, 100'000, 0).end, 3 * kMicrosecond);
  EXPECT_EQ(copies.book(Kind::fill, 100'000, 0).end, 4 * kMicrosecond);
  copies.warm_l2(1024, 1000, 256);
  EXPECT_THAT(l2.lines, ElementsAre(1664, 1792, 1920));
}

}  // namespace
}  // namespace simtlm::gpu

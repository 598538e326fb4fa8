// A warp scheduler against a scripted SM.
#include <gtest/gtest.h>

#include "simtlm/sm/blocks.hpp"
#include "simtlm/sm/protocols.hpp"
#include "support/bench.hpp"

namespace simtlm::sm {
namespace {

// Each warp's script has a letter for each operation: '.' lets the next one issue a cycle later,
// 'd' has it wait 3 cycles for arithmetic, 'M' 8 for memory, and 'u' holds the unit for 3.
class ScriptedSm : public engine::Block {
 public:
  ScriptedSm(const sc_core::sc_module_name& name, const engine::BlockContext& context,
             std::vector<std::string> scripts)
      : Block(name, context),
        scripts_(std::move(scripts)),
        port_(*this, stage(), "issue", [this](IssuePayload& payload) { return issue(payload); }) {}

  void start_warps() {
    for (unsigned warp = 0; warp < scripts_.size(); ++warp) {
      IssuePayload news;
      news.kind = IssuePayload::Kind::warp_started;
      news.warp = warp;
      news.next = {1, Stall::fetch};
      port_.respond(news);
    }
  }

  std::string timeline;  // from cycle 1: the warp that issued, or '-'

 private:
  engine::Reply issue(IssuePayload& payload) {
    timeline.resize(payload.cycle - 1, '-');
    timeline += char('0' + payload.warp);
    std::string& script = scripts_[payload.warp];
    const char op = script.front();
    script.erase(0, 1);
    payload.next = {payload.cycle + 1, Stall::dependency};
    if (op == 'd') payload.next = {payload.cycle + 3, Stall::dependency};
    if (op == 'M') payload.next = {payload.cycle + 8, Stall::memory};
    if (op == 'L') payload.next = {payload.cycle + 100, Stall::sleep};
    if (op == 'u') {
      payload.units = 1;
      payload.units_free = payload.cycle + 3;
    }
    if (script.empty()) payload.kind = IssuePayload::Kind::warp_left;
    return engine::Reply::completed;
  }

  std::vector<std::string> scripts_;
  engine::Target<IssuePayload> port_;
};

class Scheduler : public ::testing::Test {
 protected:
  std::string run(const testing::Settings& settings, const std::vector<std::string>& scripts) {
    register_blocks(bench.registry);
    ScriptedSm& sm = bench.add_probe<ScriptedSm>(scripts);
    bench.add("warp_scheduler", settings).port("issue").bind(sm.port("issue"));
    bench.at(0, [&] { sm.start_warps(); });
    bench.run();
    counts = bench.engine.take_counts(0);
    return sm.timeline;
  }

  testing::Bench bench;
  engine::Counts counts;
};

TEST_F(Scheduler, LooseRoundRobinTakesTurnsAndSkipsTheStalled) {
  EXPECT_EQ(run({{"policy", "lrr"}}, {"...", "M..", "..."}), "0120202--11");
}

TEST_F(Scheduler, GreedyThenOldestStaysThenReturnsToTheOldest) {
  // Warp 0 is ready again while warp 1 runs, and goes ahead of warp 2 once warp 1 stalls.
  EXPECT_EQ(run({{"policy", "gto"}}, {".d..", "...d.", ".."}), "00111100122");
}

TEST_F(Scheduler, TwoLevelSwapsOnlyOnLongWaits) {
  // Warps 0 and 1 are active. Cycle 3 is lost although warp 2 is ready, and warp 2 comes in only
  // when warp 0 goes to memory.
  EXPECT_EQ(run({{"policy", "two_level"}, {"active_warps", "2"}}, {"dM.", "d..", ".."}),
            "01-01212---0");
  EXPECT_EQ(counts["stalls.not_selected"], 1U);
}

TEST_F(Scheduler, CountsEveryCycleAsAnIssueOrOneStall) {
  EXPECT_EQ(run({}, {"dMuL."}), "0--0-------0--0" + std::string(99, '-') + "0");
  EXPECT_EQ(counts["stalls.fetch"], 1U);
  EXPECT_EQ(counts["stalls.dependency"], 2U);
  EXPECT_EQ(counts["stalls.memory"], 7U);
  EXPECT_EQ(counts["stalls.unit_busy"], 2U);
  EXPECT_EQ(counts["stalls.sleep"], 99U);
  std::uint64_t stalls = 0;
  for (const auto& [name, count] : counts) stalls += count;
  EXPECT_EQ(stalls + 5, 116U);  // cycles 0 to 115
}

TEST_F(Scheduler, IssuesNoFasterThanItsInterval) {
  EXPECT_EQ(run({{"interval", "2"}}, {"..", ".."}), "0-0-1-1");
}

TEST_F(Scheduler, LetsNoWarpStarve) {
  // Reviews are at cycles 1 and 17, and warp 1 has been ready all through.
  EXPECT_EQ(run({{"patience", "16"}}, {std::string(20, '.'), "."}), std::string(16, '0') + "10000");
}

}  // namespace
}  // namespace simtlm::sm

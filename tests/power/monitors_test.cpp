#include <gmock/gmock.h>

#include "gpu/rig.hpp"

namespace simtlm::power {
namespace {

using testing::Kernel;
using testing::Rig;
using Counts = std::map<std::string, std::uint64_t>;

constexpr const char* kMixed = R"(
    mov.u32 %r0, %ctaid.x; mad.wide.u32 %d0, %r0, 1024, %mine;
    ld.global.u32 %r1, [%d0];
    mov.u32 %r2, tile; mad.lo.u32 %r2, %t, 8, %r2;
    st.shared.u32 [%r2], %r1;
    bar.sync 0;
    ld.shared.u32 %r3, [%r2+4];
    atom.global.add.u32 %r4, [%base], %r3;
    st.global.u32 [%d0], %r4;
)";

// Small queues, so that every link also says that it is full.
std::vector<std::string> congested(std::vector<std::string> more = {}) {
  more.insert(more.end(), {"dram.queue=2", "l2.mshrs=2", "sm.l1.mshrs=2"});
  return more;
}

TEST(Monitors, ChangeNoCycleCounterOrByte) {
  Rig with(congested());
  Rig without(congested({"power=null"}));
  Kernel first(kMixed, 200, 256, 1 << 16);
  Kernel second(kMixed, 200, 256, 1 << 16);
  auto seen = with.run(first, 8192);
  const auto unseen = without.run(second, 8192);
  EXPECT_EQ(seen.cycles, unseen.cycles);
  EXPECT_EQ(first.words(1 << 16), second.words(1 << 16));

  Counts& counts = seen.counters;
  EXPECT_EQ(counts.at("power.issue.instructions"), counts.at("warp_instructions"));
  EXPECT_EQ(counts.at("power.shared.wavefronts"), 200 * 8 * 2 * 2);  // each in a two-way conflict
  EXPECT_EQ(counts.at("power.dram.activations"), counts.at("dram.activations"));
  EXPECT_EQ(counts.at("power.dram.hits"), counts.at("dram.row_hits"));
  EXPECT_EQ(counts.at("power.l2.bytes"), counts.at("power.network.bytes"));
  EXPECT_GT(counts.at("power.dram.bytes"), 200 * 1024);
  counts.erase(counts.lower_bound("power."), counts.lower_bound("power/"));
  EXPECT_EQ(counts, unseen.counters);
}

TEST(Monitors, CountLanesBytesAndHits) {
  Rig rig;
  // The second load needs the first, so it finds its line in L1.
  const Kernel kernel(R"(
      ld.global.u32 %r1, [%mine];
      mad.wide.u32 %d0, %r1, 4, %mine;
      ld.global.f32 %f0, [%d0];
      ex2.approx.ftz.f32 %f2, %f0;
      st.global.f32 [%mine], %f2;)",
                      1, 20);
  const auto outcome = rig.run(kernel);
  const Counts expected = {{"power.issue.branch_lanes", 20},
                           {"power.issue.sfu_lanes", 20},
                           {"power.issue.load_store_lanes", 60},
                           {"power.issue.fp64_lanes", 0},
                           {"power.l1.requests", 3},
                           {"power.l1.bytes", 3 * 96},
                           {"power.l1.hits", 1},
                           {"power.pcie.bytes", 0}};
  EXPECT_THAT(outcome.counters, ::testing::IsSupersetOf(expected));
  // One warp keeps one scheduler awake.
  const std::uint64_t awake = outcome.counters.at("power.issue.awake_cycles");
  EXPECT_NEAR(awake, outcome.counters.at("resident_warp_cycles"), 1);
  EXPECT_EQ(outcome.counters.at("power.issue.awake_lane_cycles"), 20 * awake);
}

TEST(Monitors, KeepKernelsThatShareAnSmApart) {
  Rig rig;
  const Kernel small(kMixed, 80, 64, 1 << 16);
  const Kernel large(kMixed, 80, 256, 1 << 16);
  rig.launch(small, 8192);
  rig.run(large, 8192);
  ASSERT_EQ(rig.outcomes.size(), 2);
  for (const auto& outcome : rig.outcomes) {
    const Counts& counts = outcome.counters;
    EXPECT_EQ(counts.at("power.issue.instructions"), counts.at("warp_instructions"));
    EXPECT_EQ(counts.at("power.shared.wavefronts"), counts.at("shared.wavefronts"));
  }
}

TEST(Monitors, SeeHostMemoryOnPcie) {
  Rig rig;
  Kernel kernel("st.global.u32 [%mine], %t;", 1, 64);
  kernel.move_to_host();
  EXPECT_EQ(rig.run(kernel).counters.at("power.pcie.bytes"), 256);
}

TEST(Monitors, ASleepingSchedulerIsNotAwake) {
  Rig rig;
  const auto outcome = rig.run(Kernel("nanosleep.u32 100000;", 1, 32));
  EXPECT_GT(outcome.cycles, 100'000);
  EXPECT_LT(outcome.counters.at("power.issue.awake_cycles"), 4000);
}

TEST(Monitors, SeveralMayShareALinkByAnyOfItsNames) {
  Rig rig({"power.a.type=memory_monitor", "power.a.byte=1pJ", "power.a.link=l2.out -> dram.in",
           "power.b.type=memory_monitor", "power.b.byte=1pJ", "power.b.link=l2.out"});
  const Counts counts = rig.run(Kernel(kMixed, 4, 256), 8192).counters;
  EXPECT_GT(counts.at("power.dram.bytes"), 4096);
  EXPECT_EQ(counts.at("power.a.bytes"), counts.at("power.dram.bytes"));
  EXPECT_EQ(counts.at("power.b.bytes"), counts.at("power.dram.bytes"));
}

}  // namespace
}  // namespace simtlm::power

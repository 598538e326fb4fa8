// The timed machine as a whole: one answer, the effect of policies, and how a run stops.
#include <gmock/gmock.h>

#include <deque>
#include <numeric>

#include "rig.hpp"

namespace simtlm::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Reason = gpu::Machine::Stop::Reason;

const std::vector<std::string> kSmall = {"sm.count=12", "tpc.count=6"};

// Every thread hashes what it sees, and stores, exchanges and adds at addresses from the hash.
// Word 0 counts the rounds, and words 1 to 1024 are fought over.
const std::string kRaces = std::string(kGridIndex) + R"(
    mov.u32 %r9, 0;
  round:
    atom.global.add.u32 %r2, [%base], 1;
    mad.lo.u32 %r0, %r0, 1664525, %r2;
    bfe.u32 %r3, %r0, 7, 10;   mad.wide.u32 %d1, %r3, 4, %base;
    bfe.u32 %r3, %r0, 19, 10;  mad.wide.u32 %d2, %r3, 4, %base;
    ld.global.u32 %r4, [%d1+4];
    st.global.u32 [%d2+4], %r0;
    atom.global.exch.b32 %r5, [%d1+4], %r4;
    ld.volatile.global.u32 %r6, [%d2+4];
    and.b32 %r3, %r5, 124;  mov.u32 %r7, tile;  add.u32 %r3, %r3, %r7;
    atom.shared.add.u32 %r7, [%r3], %r6;
    mov.u32 %r8, %clock;
    lop3.b32 %r0, %r0, %r7, %r8, 0x96;
    and.b32 %r3, %r0, 7;  setp.ne.u32 %p1, %r3, 0;
    @%p1 bra unfenced;
    membar.gl;
    red.global.add.f32 [%d2+4], 1.5;
  unfenced:
    add.u32 %r9, %r9, 1;  setp.lt.u32 %p2, %r9, 3;
    @%p2 bra round;
)";

void expect_one_answer(const std::string& platform, const std::vector<std::string>& overrides) {
  std::deque<Rig> rigs;
  for (const auto& [threads, window] : {std::pair(1U, 0U), {2, 0}, {5, 0}, {1, 1}, {3, 37}}) {
    rigs.emplace_back(gpu::RunOptions{platform, overrides, true, threads, window});
  }
  std::vector<std::uint32_t> first;
  for (Rig& rig : rigs) {
    Kernel kernel(kRaces, 24, 96);
    rig.launch(kernel);  // two at once, which race with each other too
    rig.run(kernel);
    EXPECT_EQ(kernel.word(0), 2U * 24 * 96 * 3);
    if (first.empty()) first = kernel.words(1025);
    EXPECT_EQ(kernel.words(1025), first);
    ASSERT_EQ(rig.outcomes.size(), 2U);
    for (const int i : {0, 1}) {
      EXPECT_EQ(rig.outcomes[i].cycles, rigs[0].outcomes[i].cycles);
      EXPECT_EQ(rig.outcomes[i].counters, rigs[0].outcomes[i].counters);
    }
  }
}

TEST(OneAnswer, ForRacesOnVolta) { expect_one_answer("v100", kSmall); }
TEST(OneAnswer, ForRacesOnFermi) { expect_one_answer("gtx480", {}); }
TEST(OneAnswer, ForRacesThroughQueuesOfOneEntry) {
  expect_one_answer("gtx480", {"sm.load_store.queue=1", "sm.l1.mshrs=1", "sm.icache.mshrs=1",
                               "crossbar.queue=1", "l2.mshrs=1", "l2.queue=0", "dram.queue=1",
                               "dram.write_batch=1", "l2.count=3", "dram.count=3", "l2.size=6KiB",
                               "l2.replacement=random", "sm.scheduler.policy=two_level"});
}

// Thread n adds one to word n.
const std::string kIncrement = std::string(kGridIndex) + R"(
    mad.wide.u32 %d1, %r0, 4, %base;
    ld.global.u32 %r2, [%d1];  add.u32 %r2, %r2, 1;  st.global.u32 [%d1], %r2;
)";

TEST(Machine, CyclesDoNotDependOnWhenAKernelIsLaunched) {
  Rig early(kSmall), late(kSmall);
  const Kernel kernel(kIncrement, 128, 256, 128 * 256);
  const gpu::Machine::KernelOutcome expected = early.run(kernel);
  late.machine->at(123'456'789, 0, [&] { late.launch(kernel); });
  late.machine->run();
  EXPECT_EQ(late.outcomes.at(0).cycles, expected.cycles);
  EXPECT_EQ(late.outcomes.at(0).counters, expected.counters);
}

TEST(Machine, CountsTrafficAndKeepsL2AcrossKernels) {
  Rig rig(kSmall);
  Kernel kernel(kIncrement, 64, 128, 8192);
  auto cold = rig.run(kernel).counters;
  auto warm = rig.run(kernel).counters;
  EXPECT_EQ(kernel.words(8192), std::vector<std::uint32_t>(8192, 2));
  EXPECT_EQ(cold["ptx_warp_instructions"], 11U * 256);
  EXPECT_EQ(cold["ptx_thread_instructions"], 11U * 8192);
  EXPECT_EQ(warm["l1.read_sectors"], 1024U);
  EXPECT_EQ(warm["l1.read_misses"], 1024U);
  EXPECT_EQ(warm["l2.write_sectors"], 1024U);
  EXPECT_GE(cold["dram.read_bytes"], 32768U);  // and the code
  EXPECT_EQ(warm["dram.read_bytes"], 0U);
}

// Each warp of one block computes, then waits for a load. lrr brings many warps to their loads
// together, which two_level avoids. gto lets the oldest race ahead, and the youngest finish alone.
TEST(Policies, TheSchedulerDecidesHowWellLatencyIsHidden) {
  const auto with = [](const std::string& policy) {
    return std::vector<std::string>{"sm.count=1", "tpc.count=1", "gpc.count=1",
                                    "sm.scheduler.policy=" + policy};
  };
  Rig lrr(with("lrr")), gto(with("gto")), two_level(with("two_level"));
  const Kernel kernel(
      "mov.u32 %r9, 0; mov.u32 %r1, 1; round:" + repeat(24, "mad.lo.u32 %r1, %r1, %r1, %t;") + R"(
      and.b32 %r2, %r1, 7;  mad.wide.u32 %d1, %r2, 4, %base;
      ld.volatile.global.u32 %r1, [%d1];
      add.u32 %r9, %r9, 1;  setp.lt.u32 %p1, %r9, 32;
      @%p1 bra round;
      st.global.u32 [%mine+8192], %r1;)",
      1, 1024);
  const Cycle in_turn = lrr.run(kernel).cycles;
  EXPECT_GT(gto.run(kernel).cycles * 100, in_turn * 110);
  EXPECT_LT(two_level.run(kernel).cycles * 100, in_turn * 98);
}

// One block sweeps 64 KiB twice. Its 512 lines fit 120 KiB, but not what a carve-out of 96 leaves.
TEST(Carveout, TakesItsBytesFromTheL1ForAsLongAsTheKernelRuns) {
  Rig rig;
  const Kernel kernel(R"(
      mov.u32 %r1, 0;
    NEXT:
      and.b32 %r2, %r1, 0xFFFF;  cvt.u64.u32 %d1, %r2;  add.u64 %d1, %d1, %mine;
      ld.global.u32 %r3, [%d1];  add.u32 %r1, %r1, %r3;
      add.u32 %r1, %r1, 128;  setp.lt.u32 %p1, %r1, 0x20000;  @%p1 bra NEXT;)",
                      1, 32, 1 << 14);
  EXPECT_EQ(rig.run(kernel, 3072).counters.at("l1.read_misses"), 2 * 2048);  // 32 blocks would fit
  EXPECT_EQ(rig.run(kernel, 0).counters.at("l1.read_misses"), 2048);
}

// 64 more warps, and a slice that takes 10 cycles for each turn.
TEST(Atomics, AWarpsIntegerAdditionsToOneAddressTakeOneTurnAndItsExchanges32) {
  Rig rig({"l2.atomic.interval=10"}, "v100");
  const auto cycles = [&](const std::string& atomic) {
    const auto warm = [&](unsigned blocks) {
      const Kernel kernel(atomic, blocks, 1024);
      rig.run(kernel);
      return double(rig.run(kernel).cycles);
    };
    return warm(4) - warm(2);
  };
  EXPECT_NEAR(cycles("red.global.add.u32 [%base], 1;"), 64 * 10, 64);
  EXPECT_NEAR(cycles("atom.global.exch.b32 %r1, [%base], 1;"), 64 * 32 * 10, 64);
}

TEST(Policies, AnL2ThatHoldsTheDataIsFaster) {
  Rig large({"l2.size=2MiB"}, "v100"), small({"l2.size=256KiB"}, "v100");
  const Kernel kernel(kIncrement, 1024, 256, 1 << 18);
  large.run(kernel);
  small.run(kernel);
  EXPECT_LT(large.run(kernel).cycles * 3, small.run(kernel).cycles * 2);
}

// Each thread loads one line of 2 MiB, in a scattered order, so first-come order keeps closing
// rows.
TEST(Policies, ServingRowHitsFirstIsFaster) {
  Rig reordering({"dram.policy=frfcfs"}, "gtx480"), in_order({"dram.policy=fcfs"}, "gtx480");
  const Kernel kernel(std::string(kGridIndex) + R"(
      mul.lo.u32 %r0, %r0, 10177;  and.b32 %r0, %r0, 16383;  mad.wide.u32 %d1, %r0, 128, %base;
      ld.volatile.global.u32 %r2, [%d1];)",
                      64, 256, 1 << 19);
  const auto fast = reordering.run(kernel), slow = in_order.run(kernel);
  EXPECT_LT(fast.cycles * 105, slow.cycles * 100);
}

// After any stop the GPU must work again.
void expect_stop(Rig& rig, const Kernel& kernel, Reason reason,
                 const ::testing::Matcher<std::string>& message) {
  rig.launch(kernel);
  const gpu::Machine::Stop stop = rig.machine->run();
  EXPECT_EQ(stop.reason, reason);
  EXPECT_THAT(stop.message, message);
  EXPECT_TRUE(rig.outcomes.empty());
  Kernel next(kIncrement, 32, 128);
  rig.run(next);
  EXPECT_EQ(next.words(4096), std::vector<std::uint32_t>(4096, 1));
}

TEST(Stops, AnAccessOutOfBoundsNamesItsThread) {
  Rig rig(kSmall);
  expect_stop(rig, Kernel(kIncrement, 65, 63, 4064), Reason::fault,
              AllOf(HasSubstr("probe"), HasSubstr("(64,0,0)"), HasSubstr("(32,0,0)"),
                    HasSubstr("700000003f80"), HasSubstr("probe.ptx:14")));
}

TEST(Stops, ADeadlockSaysWhoWaitsForWhat) {
  Rig rig(gpu::RunOptions{"v100", kSmall, true, 1, 0, 1'000'000'000});
  expect_stop(rig, Kernel("shr.u32 %r1, %t, 5; bar.sync %r1;", 1, 64), Reason::deadlock,
              AllOf(HasSubstr("deadlocked"), HasSubstr("warp 0"), HasSubstr("barrier 0"),
                    HasSubstr("warp 1"), HasSubstr("barrier 1"), HasSubstr("probe.ptx:10")));
}

TEST(Stops, AHostThatOnlyPollsFindsADeadlockToo) {
  Rig rig(kSmall);
  const Kernel kernel("shr.u32 %r1, %t, 5; bar.sync %r1;", 1, 64);
  rig.launch(kernel);
  rig.machine->at(kSecond, 0, [&] { rig.machine->pause(); });
  EXPECT_EQ(rig.machine->run().reason, Reason::deadlock);
}

TEST(Stops, TheCycleLimitSaysWhereAKernelSpins) {
  Rig rig(gpu::RunOptions{"v100", kSmall, true, 1, 0, 20'000});
  expect_stop(
      rig,
      Kernel("spin: ld.volatile.global.u32 %r1, [%base]; setp.eq.u32 %p1, %r1, 0; @%p1 bra spin;",
             2, 32),
      Reason::cycle_limit, AllOf(HasSubstr("--max-cycles 20000"), HasSubstr("probe.ptx:10")));
}

}  // namespace
}  // namespace simtlm::testing

// Two timed GPUs on one engine, which share the host's memory and nothing else.
#include <gmock/gmock.h>

#include <deque>

#include "rig.hpp"

namespace simtlm::testing {
namespace {

using ::testing::ElementsAre;
using Reason = gpu::Machine::Stop::Reason;

const std::vector<std::string> kTwo = {"sm.count=12", "tpc.count=6", "device.gpus=2"};

// Each thread takes tickets from word 0, and leaves a hash of all that it has seen at each ticket.
const std::string kTickets = std::string(kGridIndex) + R"(
    mov.u32 %r9, 0;
  round:
    atom.sys.global.add.u32 %r2, [%base], 1;
    atom.sys.global.exch.b32 %r3, [%base+4], %r0;
    ld.global.u32 %r4, [%mine];
    mov.u32 %r5, %clock;
    lop3.b32 %r3, %r3, %r4, %r5, 0x96;
    mad.lo.u32 %r0, %r0, 1664525, %r3;
    mad.wide.u32 %d1, %r2, 4, %base;
    st.global.u32 [%d1+8], %r0;
    membar.sys;
    add.u32 %r9, %r9, 1;  setp.lt.u32 %p2, %r9, 3;
    @%p2 bra round;
)";

// Thread n adds one to word n.
const std::string kAddOne = std::string(kGridIndex) + R"(
    mad.wide.u32 %d1, %r0, 4, %base;
    ld.global.u32 %r2, [%d1];  add.u32 %r2, %r2, 1;  st.global.u32 [%d1], %r2;
)";

TEST(OneAnswer, ForTwoGpusRacingOnHostMemory) {
  constexpr unsigned kTicketCount = 2 * 24 * 96 * 3;
  std::deque<Rig> rigs;
  for (const auto& [threads, window] : {std::pair(1U, 0U), {2, 0}, {5, 0}, {1, 1}, {3, 37}}) {
    rigs.emplace_back(gpu::RunOptions{"v100", kTwo, true, threads, window});
  }
  std::vector<std::uint32_t> first;
  for (Rig& rig : rigs) {
    Kernel kernel(kTickets, 24, 96, 16384);
    kernel.move_to_host();
    rig.launch(kernel, 0, 1);
    rig.run(kernel);
    EXPECT_EQ(kernel.word(0), kTicketCount);
    if (first.empty()) first = kernel.words(2 + kTicketCount);
    EXPECT_EQ(kernel.words(2 + kTicketCount), first);
    ASSERT_EQ(rig.outcomes.size(), 2U);
    for (const int i : {0, 1}) {
      EXPECT_EQ(rig.outcomes[i].cycles, rigs[0].outcomes[i].cycles);
      EXPECT_EQ(rig.outcomes[i].counters, rigs[0].outcomes[i].counters);
      EXPECT_EQ(rig.outcomes[i].counters.at("l2.atomic_sectors"), 0U);
    }
  }
}

TEST(HostMemory, IsReadAtTheBandwidthOfTheLink) {
  Rig rig({"sm.count=12", "tpc.count=6", "pcie.bandwidth=4GB/s"});
  Kernel kernel(kAddOne, 512, 256, 1 << 17);
  kernel.move_to_host();
  const gpu::Machine::KernelOutcome outcome = rig.run(kernel);
  EXPECT_EQ(kernel.words(1 << 17), std::vector<std::uint32_t>(1 << 17, 1));
  EXPECT_EQ(outcome.counters.at("pcie.bytes_from_host"), 512U << 10);
  EXPECT_EQ(outcome.counters.at("pcie.bytes_to_host"), 512U << 10);
  EXPECT_EQ(outcome.counters.at("l2.write_sectors"), 0U);
  // Each way carries 512 KiB and 4096 packets of 16 bytes, in 147 us. They overlap.
  EXPECT_GT(outcome.duration, 147 * kMicrosecond);
  EXPECT_LT(outcome.duration, 2 * 147 * kMicrosecond);
}

// The other GPU starts off the beat of the first's clocks, and is in mid-flight when that faults.
TEST(SeveralGpus, NeitherTheWorkNorTheFaultOfOneDisturbsAnother) {
  Rig alone({"sm.count=12", "tpc.count=6"}), both(kTwo);
  Kernel reference(kAddOne, 256, 256, 1 << 16), healthy(kAddOne, 256, 256, 1 << 16);
  Kernel faulty(kAddOne, 65, 63, 4064);
  faulty.move_to_host();
  const gpu::Machine::KernelOutcome expected = alone.run(reference);

  both.launch(faulty);
  both.machine->at(123'456, 1, [&] { both.launch(healthy, 0, 1); });
  const gpu::Machine::Stop stop = both.machine->run();
  EXPECT_EQ(stop.reason, Reason::fault);
  EXPECT_EQ(stop.gpu, 0U);
  EXPECT_TRUE(both.outcomes.empty());
  EXPECT_EQ(both.machine->run().reason, Reason::paused);
  EXPECT_EQ(both.outcomes.at(0).cycles, expected.cycles);
  EXPECT_EQ(both.outcomes.at(0).counters, expected.counters);
  EXPECT_EQ(healthy.words(1 << 16), reference.words(1 << 16));
}

TEST(SeveralGpus, FaultsOfOneMomentAreAllReported) {
  Rig rig(kTwo);
  const Kernel kernel("trap;", 1, 32);
  for (const unsigned gpu : {0, 1}) rig.launch(kernel, 0, gpu);
  for (const unsigned gpu : {0, 1}) {
    const gpu::Machine::Stop stop = rig.machine->run();
    EXPECT_EQ(stop.reason, Reason::fault);
    EXPECT_EQ(stop.gpu, gpu);
  }
}

// 120 kB take 10 us on a link, after a copy engine's 2 us.
TEST(SeveralGpus, APeerCopyTakesOneDirectionOfEachLink) {
  using Kind = gpu::Machine::Transfer::Kind;
  Rig rig(kTwo);
  std::vector<Time> ends(4);
  const auto copy = [&](unsigned number, Kind kind, unsigned from, unsigned to) {
    const auto done = [&, number] { ends[number] = rig.machine->now() / kMicrosecond; };
    rig.machine->transfer({kind, 120'000, {}, done, 0, from, to});
  };
  copy(0, Kind::between_devices, 0, 1);
  copy(1, Kind::between_devices, 1, 0);
  copy(2, Kind::to_host, 0, 0);
  copy(3, Kind::to_device, 1, 1);
  rig.machine->run();
  EXPECT_THAT(ends, ElementsAre(14, 14, 22, 24));
}

}  // namespace
}  // namespace simtlm::testing

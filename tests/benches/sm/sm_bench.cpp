// An SM with its schedulers and shared memory, between a probe dispatcher and ideal caches.
#include <gmock/gmock.h>

#include "simtlm/base/bits.hpp"
#include "simtlm/engine/memory_payload.hpp"
#include "simtlm/sm/blocks.hpp"
#include "simtlm/sm/dispatch_payload.hpp"
#include "support/bench.hpp"
#include "support/kernel.hpp"

namespace simtlm::sm {
namespace {

using engine::MemoryPayload;
using engine::Reply;
using ::testing::ElementsAre;
using testing::Kernel;
using testing::repeat;

constexpr Cycle kCacheLatency = 50;

// The far ends of the SM's sockets. Data comes back as a miss's would, after kCacheLatency.
class Surroundings : public engine::Block {
 public:
  Surroundings(const sc_core::sc_module_name& name, const engine::BlockContext& context)
      : Block(name, context),
        dispatch(*this, stage(), "dispatch",
                 [this](DispatchPayload& report) {
                   reports.push_back(report.kind);
                   ended = clock().cycle_at(now());
                   return Reply::accepted;
                 }),
        answer_(stage(), [this] { answer(); }),
        data_(*this, stage(), "data", [this](MemoryPayload& request) { return take(request); }),
        instructions_(*this, stage(), "instructions",
                      [this](MemoryPayload& request) {
                        request.time += clock().span(fetch_latency);
                        return Reply::completed;
                      }),
        constants_(*this, stage(), "constants", [](MemoryPayload&) { return Reply::completed; }),
        textures_(*this, stage(), "textures", [](MemoryPayload&) { return Reply::completed; }) {}

  engine::Initiator<DispatchPayload> dispatch;
  std::vector<DispatchPayload::Kind> reports;
  Cycle ended = 0;
  Cycle fetch_latency = 0;
  std::size_t capacity = 1000;
  std::map<MemoryPayload::Kind, unsigned> requests, sectors;

 private:
  Reply take(MemoryPayload& request) {
    ++requests[request.kind];
    sectors[request.kind] += count_bits(request.sectors);
    if (request.kind == MemoryPayload::Kind::invalidate) return Reply::completed;
    for (unsigned byte = 0; byte < engine::kLineBytes; ++byte) {
      if (request.kind == MemoryPayload::Kind::read) {
        request.data[byte] = request.home[byte];
      } else if ((request.written[byte / 32] & bit(byte % 32)) != 0) {
        request.home[byte] = request.data[byte];
      }
    }
    request.time += clock().span(kCacheLatency);
    held_.push_back(&request);
    answer_.wake_at(request.time);
    return held_.size() < capacity ? Reply::accepted : Reply::full;
  }
  void answer() {
    data_.respond(*held_.front());
    held_.pop_front();
    data_.resume();
    if (!held_.empty()) answer_.wake_at(held_.front()->time);
  }

  std::deque<MemoryPayload*> held_;
  engine::Process answer_;
  engine::MemoryTarget data_, instructions_, constants_, textures_;
};

class SmBench : public ::testing::Test {
 protected:
  void build(const testing::Settings& settings = {}, unsigned schedulers = 4,
             const testing::Settings& scheduler = {}) {
    register_blocks(bench.registry);
    engine::Block& sm = bench.add("sm", settings, {{"issue", schedulers}, {"textures", 1}});
    for (unsigned i = 0; i < schedulers; ++i) {
      bench.add("warp_scheduler", scheduler).port("issue").bind(sm.port("issue", i));
    }
    sm.port("shared_memory").bind(bench.add("shared_memory").port("in"));
    around = &bench.add_probe<Surroundings>();
    around->dispatch.bind(sm.port("dispatch"));
    for (const char* port : {"data", "instructions", "constants", "textures"}) {
      sm.port(port).bind(around->port(port));
    }
  }

  // The cycles from the block's start to the SM's last report.
  Cycle run(Kernel& kernel) {
    if (around == nullptr) build();
    const Cycle start = ++serial * 100'000;
    const Grid grid{kernel.launch.get(), 0, serial, serial << 20};
    around->reports.clear();
    around->requests.clear();
    around->sectors.clear();
    bench.at(start, [&] {
      DispatchPayload order{DispatchPayload::Kind::start_block, &grid};
      around->dispatch.send(order);
    });
    bench.run();
    counts = bench.engine.take_counts(0);
    return around->ended - start;
  }

  // What one more `step` costs in the steady state.
  double cycles_per(const std::string& before, const std::string& step, const std::string& after,
                    unsigned threads = 32) {
    const auto cycles = [&](unsigned steps) {
      Kernel kernel(before + repeat(steps, step) + after, 1, threads);
      return double(run(kernel));
    };
    const double few = cycles(32);
    return (cycles(96) - few) / 64;
  }
  double cycles_per_float_op(const std::string& step, unsigned threads = 32) {
    return cycles_per("cvt.rn.f32.u32 %f1, %t;", step, "st.global.f32 [%mine], %f1;", threads);
  }

  testing::Bench bench;
  Surroundings* around = nullptr;
  std::uint64_t serial = 0;
  engine::Counts counts;
};

const char* const kFma = "fma.rn.f32 %f1, %f1, %f1, %f1;";
const char* const kRsqrt = "rsqrt.approx.ftz.f32 %f1, %f1;";

TEST_F(SmBench, ADependentChainTakesItsUnitsLatency) {
  build(
      {{"fp32.latency", "5"}, {"sfu.latency", "23"}, {"fp64.latency", "9"}, {"int.latency", "7"}});
  EXPECT_EQ(cycles_per_float_op(kFma), 5);
  EXPECT_EQ(cycles_per_float_op(kRsqrt), 23);
  EXPECT_EQ(
      cycles_per("", "fma.rn.f64 %mine, %mine, %mine, %mine;", "st.global.b64 [%base], %mine;"), 9);
  EXPECT_EQ(cycles_per("", "shf.l.wrap.b32 %t, %t, %t, %t;", "st.global.b32 [%mine], %t;"), 7);
}

TEST_F(SmBench, GuardsAndAddressesAreReadLate) {
  build({{"guard_delay", "9"}, {"load_store.operand_delay", "3"}});
  const std::string shift = "shf.l.wrap.b32 %t, %t, %t, %t;";
  const std::string store = "st.global.b32 [%mine], %t;";
  EXPECT_EQ(cycles_per("", "setp.lt.u32 %p1, %t, 5; @%p1 " + shift, store), 4 + 9 + 4);
  EXPECT_EQ(cycles_per("mov.u32 %t, tile;", "ld.shared.u32 %t, [%t];" + shift, store, 1),
            19 + 4 + 3);
}

TEST_F(SmBench, ABranchThatIsNotTakenStallsItsWarp) {
  build({{"branch.stall", "7"}});
  EXPECT_EQ(cycles_per("setp.eq.u32 %p1, %t, 99; mov.b32 %f1, %t;", std::string(kFma) + "@%p1 ret;",
                       "st.global.f32 [%mine], %f1;"),
            1 + 7);
}

TEST_F(SmBench, LoadsOfOneLineGoAtTheRateOfTheirAddresses) {
  build({{"load_store.address_lanes", "10"}});
  EXPECT_NEAR(cycles_per("", "ld.volatile.global.u32 %r1, [%mine]; add.u32 %t, %t, %r1;",
                         "st.global.b32 [%mine], %t;", 1024),
              1024 / 10.0, 1);
}

// 32 warps hide the latency, so each round of 1024 threads takes 1024 / lanes cycles.
TEST_F(SmBench, ManyWarpsRunAtTheUnitsRate) {
  build({{"fp32.lanes", "64"}, {"sfu.lanes", "8"}, {"sfu.shared", "true"}});
  EXPECT_NEAR(cycles_per_float_op(kFma, 1024), 16, 0.5);
  EXPECT_NEAR(cycles_per_float_op(kRsqrt, 1024), 128, 1);
}

TEST_F(SmBench, UnitsOnOnePipelineTakeTurns) {
  build({{"int.runs_on", "fp32"}});
  EXPECT_NEAR(cycles_per_float_op(std::string(kFma) + "shf.l.wrap.b32 %t, %t, %t, %t;", 1024), 16,
              0.5)
      << "an unused result costs nothing";
  EXPECT_NEAR(cycles_per("mov.b32 %f1, %t;", std::string(kFma) + "shf.l.wrap.b32 %t, %t, %t, %t;",
                         "st.global.v2.b32 [%base], {%t, %f1};", 1024),
              32, 1);
}

const char* const kTwoFmas = "fma.rn.f32 %f1, %f1, %f1, %f1; fma.rn.f32 %f2, %f2, %f2, %f2;";
const char* const kFillTwo = "cvt.rn.f32.u32 %f1, %t; mov.b32 %f2, %t;";
const char* const kKeepAll = "st.global.v4.b32 [%base], {%t, %f1, %f2, %t};";

TEST_F(SmBench, DualIssueFillsKeplersLanesOnlyWithIndependentPairs) {
  build({{"fp32.lanes", "192"}, {"fp32.latency", "1"}}, 4, {{"dual_issue", "true"}});
  EXPECT_NEAR(cycles_per(kFillTwo, kTwoFmas, kKeepAll, 1024), 2 * 1024 / 192.0, 0.3);
  EXPECT_GT(counts["dual_issues"], 0U);
  EXPECT_NEAR(cycles_per_float_op(kFma, 1024), 1024 / 128.0, 0.3);
}

TEST_F(SmBench, AUnitsRateNeedNotBeWholeCycles) {
  build({{"fp32.lanes", "48"}});
  EXPECT_NEAR(cycles_per_float_op(kFma, 1024), 1024 / 48.0, 0.3);
}

// With dual issue, so that the lanes are the limit, and not the four issue ports.
TEST_F(SmBench, Fp32BorrowsTheIntegerLanes) {
  build({{"fp32.lanes", "128"}, {"fp32.borrows_int", "true"}}, 4, {{"dual_issue", "true"}});
  EXPECT_NEAR(cycles_per(kFillTwo, kTwoFmas, kKeepAll, 1024), 2 * 1024 / 128.0, 0.3);
  EXPECT_NEAR(
      cycles_per(kFillTwo, std::string(kTwoFmas) + "mad.lo.s32 %t, %t, %t, %t;", kKeepAll, 1024),
      3 * 1024 / 128.0, 1);
}

TEST_F(SmBench, ALoadTakesTheCachesLatencyAndTwoCycles) {
  const auto chase = [&](unsigned loads) {
    Kernel kernel(repeat(loads, "ld.global.u64 %base, [%base];") + "st.global.u64 [%mine], %base;",
                  1, 1);
    kernel.word(0) = std::uint32_t(Kernel::kAddress);
    kernel.word(1) = Kernel::kAddress >> 32;
    return run(kernel);
  };
  const Cycle few = chase(10);
  EXPECT_EQ(chase(20) - few, 10 * (kCacheLatency + 2));
}

TEST_F(SmBench, RequestsSectorsByStride) {
  for (const auto& [stride, lines, sectors] :
       {std::tuple(1U, 1U, 4U), {2, 2, 8}, {4, 4, 16}, {8, 8, 32}, {32, 32, 32}}) {
    Kernel kernel("mad.wide.u32 %d1, %t, " + std::to_string(4 * stride) +
                      ", %base; ld.global.u32 %r1, [%d1]; st.global.u32 [%mine+8192], %r1;",
                  1, 32);
    for (unsigned i = 0; i < 1024; ++i) kernel.word(i) = i * i;
    run(kernel);
    EXPECT_EQ(around->requests[MemoryPayload::Kind::read], lines);
    EXPECT_EQ(around->sectors[MemoryPayload::Kind::read], sectors);
    EXPECT_EQ(around->sectors[MemoryPayload::Kind::write], 4U);
    for (unsigned t = 0; t < 32; ++t) EXPECT_EQ(kernel.word(2048 + t), t * stride * t * stride);
  }
}

TEST_F(SmBench, EachBankConflictAddsAWavefrontAndACycle) {
  for (const auto& [stride, wavefronts] : {std::pair(0, 1U), {1, 1}, {2, 2}, {3, 1}, {32, 32}}) {
    // Each word holds its own address, so the loads form a chain.
    const std::string start = "mov.u32 %r2, tile; mad.lo.u32 %r1, %t, " +
                              std::to_string(4 * stride) + ", %r2; st.shared.u32 [%r1], %r1;";
    EXPECT_EQ(
        cycles_per(start, "ld.volatile.shared.u32 %r1, [%r1];", "st.global.u32 [%mine], %r1;"),
        19 + wavefronts - 1);
    EXPECT_EQ(counts["shared_memory.requests"], 97U);
    EXPECT_EQ(counts["shared_memory.wavefronts"], 97 * wavefronts);
  }
}

TEST_F(SmBench, ABarrierHoldsEveryWarpForItsLatency) {
  build({{"barrier_latency", "30"}});
  EXPECT_EQ(cycles_per("", "bar.sync 0;", "", 128), 30 + 1);  // with the NOP before it
}

TEST_F(SmBench, ABlockEndsBeforeItsStoresButAFenceWaitsForThem) {
  build({{"fence_latency", "7"}});
  Kernel plain("st.global.u32 [%mine], %t;", 1, 32);
  const Cycle acknowledged = run(plain);
  EXPECT_THAT(around->reports, ElementsAre(DispatchPayload::Kind::block_done_with_stores,
                                           DispatchPayload::Kind::stores_done));
  Kernel fenced("st.global.u32 [%mine], %t; membar.gl;", 1, 32);
  EXPECT_EQ(run(fenced), acknowledged + 1 + 7);
  EXPECT_THAT(around->reports, ElementsAre(DispatchPayload::Kind::block_done));
  EXPECT_EQ(around->requests[MemoryPayload::Kind::invalidate], 2U);  // the launch, and the fence
}

TEST_F(SmBench, AFullCacheSlowsTheWarpsAndLosesNothing) {
  build({{"load_store.queue", "1"}});
  around->capacity = 1;
  Kernel kernel("st.global.u32 [%mine], %t; st.global.u32 [%mine+4096], %t;", 1, 1024);
  EXPECT_GE(run(kernel), 64 * kCacheLatency);
  EXPECT_GT(counts["stalls.memory_throttle"], 0U);
  for (unsigned i = 0; i < 2048; ++i) ASSERT_EQ(kernel.word(i), i % 1024);
}

// A line holds 8 instructions, which take 32 cycles as a chain.
TEST_F(SmBench, WithoutPrefetchEachInstructionLineWaitsForTheCache) {
  build({{"fetch.prefetch_lines", "0"}});
  around->fetch_latency = 84;
  EXPECT_EQ(cycles_per_float_op(kFma), (7 * 4 + 84) / 8);
}

TEST_F(SmBench, PrefetchHidesTheInstructionCache) {
  build({{"fetch.prefetch_lines", "3"}});
  around->fetch_latency = 84;
  EXPECT_EQ(cycles_per_float_op(kFma), 4);
}

}  // namespace
}  // namespace simtlm::sm

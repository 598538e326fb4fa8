// Litmus tests of the PTX memory model. Each forbidden outcome is first shown to occur when the
// synchronisation is left out, so that its absence means something.
#include <gmock/gmock.h>

#include <set>

#include "rig.hpp"

namespace simtlm::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Not;
using Outcome = std::pair<unsigned, unsigned>;

constexpr unsigned kInstances = 24;
constexpr unsigned kInstanceWords = 1024;

// In these, X and Y are words in different lines, and A and B record the outcome.
const std::string kX = "[%d0]", kY = "[%d0+1024]", kA = "[%d0+2048]", kB = "[%d0+2052]";

// Holds up this SM's next requests to a line, behind atomics that take turns.
std::string congest(const std::string& offset) {
  return repeat(24, "red.global.max.u32 [%d0+" + offset + "], %t;");
}
const std::string kCongestX = congest("4"), kCongestY = congest("1028");
const std::string kAwaitY =
    "wait: ld.relaxed.gpu.global.u32 %r5, " + kY + "; setp.eq.u32 %p1, %r5, 0; @%p1 bra wait;";

std::string store(const std::string& how, const std::string& where) {
  return "st" + how + ".global.u32 " + where + ", 1;";
}
std::string observe(const std::string& how, const std::string& where, const std::string& record) {
  return "ld" + how + ".global.u32 %r6, " + where + "; st.global.u32 " + record + ", %r6;";
}

class Litmus : public ::testing::Test {
 protected:
  // Runs the two roles as blocks on different SMs, many times with different skews.
  std::set<Outcome> outcomes(const std::string& first, const std::string& second,
                             unsigned threads = 32) {
    Kernel kernel(R"(
        mov.u32 %r0, %ctaid.x;  shr.u32 %r1, %r0, 1;  mad.wide.u32 %d0, %r1, 4096, %base;
        and.b32 %r2, %r0, 1;  setp.ne.u32 %p0, %r2, 0;
        mul.lo.u32 %r3, %r0, 157;  and.b32 %r3, %r3, 255;  nanosleep.u32 %r3;
        @%p0 bra second;)" +
                      first + "ret; second:" + second,
                  2 * kInstances, threads, kInstances * kInstanceWords);
    rig.run(kernel);
    std::set<Outcome> seen;
    for (unsigned first_word = 0; first_word < kInstances * kInstanceWords;
         first_word += kInstanceWords) {
      seen.emplace(kernel.word(first_word + 512), kernel.word(first_word + 513));
    }
    return seen;
  }

  Rig rig{{"crossbar.arbitration=round_robin"}, "v100"};
  const std::string relaxed = ".relaxed.gpu";
};

TEST_F(Litmus, AReleaseOrdersTheWritersStores) {
  const std::string writer = kCongestX + store("", kX);
  const std::string reader = kAwaitY + observe(relaxed, kX, kA);
  EXPECT_THAT(outcomes(writer + store(relaxed, kY), reader), Contains(Outcome{0, 0}));
  EXPECT_THAT(outcomes(writer + store(".release.gpu", kY), reader), ElementsAre(Outcome{1, 0}));
  EXPECT_THAT(outcomes(writer + "membar.gl;" + store(".volatile", kY), reader),
              ElementsAre(Outcome{1, 0}));
  EXPECT_THAT(outcomes(writer + "red.release.gpu.global.add.u32 " + kY + ", 1;", reader),
              ElementsAre(Outcome{1, 0}));
}

TEST_F(Litmus, AnAcquireDropsWhatTheReaderHadCached) {
  const std::string writer = "nanosleep.u32 2000;" + store("", kX) + store(".release.gpu", kY);
  const auto reader = [&](const std::string& between) {
    return observe("", kX, kA) + kAwaitY + between + observe("", kX, kB);
  };
  EXPECT_THAT(outcomes(writer, reader("")), ElementsAre(Outcome{0, 0}));
  EXPECT_THAT(outcomes(writer, reader("fence.acq_rel.gpu;")), ElementsAre(Outcome{0, 1}));
  EXPECT_THAT(outcomes(writer, reader("ld.acquire.gpu.global.u32 %r5, " + kY + ";")),
              ElementsAre(Outcome{0, 1}));
}

// One warp writes, and after a barrier another releases, as in a barrier across the grid.
TEST_F(Litmus, AReleaseCoversWhatABarrierOrderedBeforeIt) {
  const auto writers = [&](const std::string& how) {
    return "setp.lt.u32 %p2, %t, 32; @%p2 bra meet;" + kCongestX + store("", kX) +
           "meet: bar.sync 0; @%p2 " + store(how, kY);
  };
  const std::string reader = kAwaitY + observe(relaxed, kX, kA);
  EXPECT_THAT(outcomes(writers(relaxed), reader, 64), Contains(Outcome{0, 0}));
  EXPECT_THAT(outcomes(writers(".release.gpu"), reader, 64), ElementsAre(Outcome{1, 0}));
}

TEST_F(Litmus, SequentiallyConsistentFencesForbidStoreBuffering) {
  const auto run = [&](const std::string& between) {
    return outcomes(kCongestX + store(relaxed, kX) + between + observe(relaxed, kY, kA),
                    kCongestY + store(relaxed, kY) + between + observe(relaxed, kX, kB));
  };
  EXPECT_THAT(run(""), Contains(Outcome{0, 0}));
  EXPECT_THAT(run("fence.sc.gpu;"), Not(Contains(Outcome{0, 0})));
}

TEST_F(Litmus, FencesForbidLoadBuffering) {
  const auto role = [&](const std::string& from, const std::string& between, const std::string& to,
                        const std::string& record) {
    return "ld.relaxed.gpu.global.u32 %r6, " + from + ";" + between + store(relaxed, to) +
           "st.global.u32 " + record + ", %r6;";
  };
  const auto run = [&](const std::string& between) {
    return outcomes(kCongestX + role(kX, between, kY, kA), kCongestY + role(kY, between, kX, kB));
  };
  EXPECT_THAT(run(""), Contains(Outcome{1, 1}));
  EXPECT_THAT(run("fence.acq_rel.gpu;"), Not(Contains(Outcome{1, 1})));
}

TEST_F(Litmus, TwoReadsOfOneWordNeverGoBack) {
  const auto seen = outcomes("nanosleep.u32 300;" + store(relaxed, kX),
                             observe(relaxed, kX, kA) + observe(relaxed, kX, kB));
  EXPECT_THAT(seen, Contains(Outcome{0, 1}));
  EXPECT_THAT(seen, Not(Contains(Outcome{1, 0})));
}

// The first load's fill is still in flight when the store passes, and must not serve the second.
TEST_F(Litmus, AThreadReadsItsOwnStorePastAFillInFlight) {
  const std::string role = "ld.global.u32 %r7, " + kX + ";" + store("", kX) + observe("", kX, kB) +
                           "st.global.u32 " + kA + ", %r7;";
  EXPECT_THAT(outcomes(role, ""), ElementsAre(Outcome{0, 1}));
}

}  // namespace
}  // namespace simtlm::testing

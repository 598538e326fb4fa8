// The micro-ops that lowering makes, the PTX counts, and the plain lowering as an oracle.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "lower/harness.hpp"
#include "simtlm/isa/operations.hpp"

namespace simtlm::lower::test {
namespace {

// The lines of the micro-ops that the body became, counting from 1.
std::vector<unsigned> lines_of(const std::string& body, const std::string& declarations = "") {
  const Machine machine(kernel(body, declarations));
  const unsigned last = std::count(body.begin(), body.end(), '\n') + 1;
  std::vector<unsigned> lines;
  for (std::uint32_t pc = 0; pc < machine.program().ops.size(); ++pc) {
    const unsigned line = machine.program().place_of(pc).line - 2;
    if (line >= 1 && line <= last) lines.push_back(line);
  }
  return lines;
}

using Lines = std::vector<unsigned>;

TEST(Passes, AnIndexedLoadIsAShiftedSumAndALoad) {
  EXPECT_EQ(lines_of("cvta.to.global.u64 %w0, %in;\n cvt.s64.s32 %w1, %t;\n shl.b64 %w2, %w1, 2;\n"
                     "add.s64 %w3, %w0, %w2;\n add.s64 %w4, %w3, 64;\n ld.global.u32 %v, [%w4];"),
            (Lines{4, 4, 6}));
}

TEST(Passes, AWideningOfAWideRegisterReadsOnlyItsLowHalf) {
  const std::string body =
      "not.b32 %a, %t; mov.b64 %w0, {%a, 7}; mov.b64 %w7, {%t, %t};"
      "cvt.s64.s32 %w1, %w0; add.s64 %w2, %w1, %w7; cvt.u64.u32 %w3, %w0; shl.b64 %w4, %w3, 2;"
      "mov.b64 {%a, %b}, %w2; mov.b64 {%c, %d}, %w4; mad.lo.u32 %v, %b, 16, %d;";
  expect_results(kernel(body), 32, [](Word t) { return (t - 1) * 16 + 3; });
}

TEST(Passes, APointerChaseIsOneMicroOpForEachLoad) {
  EXPECT_EQ(
      lines_of("mov.u64 %w0, %in;\n L: cvta.to.global.u64 %w1, %w0;\n ld.global.u64 %w2, [%w1];\n"
               "cvta.to.global.u64 %w3, %w2;\n ld.global.u64 %w4, [%w3];\n mov.u64 %w0, %w4;\n"
               "@%p bra L;\n cvt.u32.u64 %v, %w4;"),
      (Lines{1, 1, 3, 5, 7}));
}

TEST(Passes, ProductsFuseUnlessTheyNameTheirRounding) {
  const auto body = [](const std::string& rounding) {
    return "mov.b32 %f0, %t;\n mul" + rounding + ".f32 %f1, %f0, %f0;\n sub.f32 %v, %f1, 1.0;";
  };
  EXPECT_EQ(lines_of(body("")), (Lines{3}));
  EXPECT_EQ(lines_of(body(".rn")), (Lines{2, 3}));
}

TEST(Passes, SignsAndLogicCostNothing) {
  EXPECT_EQ(lines_of("abs.f32 %f0, %t;\n neg.f32 %f1, %f0;\n mul.f32 %v, %f1, %f0;"), (Lines{3}));
  EXPECT_EQ(lines_of("setp.gt.u32 %p, %t, 1;\n setp.lt.u32 %q, %t, 9;\n and.pred %s, %p, %q;\n"
                     "selp.u32 %v, 1, 0, %s;"),
            (Lines{2, 3, 4}));
}

TEST(Passes, SharedLoadsMergeOnlyWhenSurelyAligned) {
  const auto loads = [](const std::string& stride) {
    const Lines lines = lines_of("mul.lo.u32 %r0, %t, " + stride +
                                 ";\n ld.shared.u32 %a, [%r0]; ld.shared.u32 %b, [%r0+4];"
                                 "ld.shared.u32 %c, [%r0+8]; ld.shared.u32 %d, [%r0+12];\n"
                                 "st.global.v4.u32 [%in], {%a, %b, %c, %d};");
    return std::count(lines.begin(), lines.end(), 2);
  };
  EXPECT_EQ(loads("48"), 1);
  EXPECT_EQ(loads("24"), 2);
  EXPECT_EQ(loads("12"), 4);
}

TEST(Passes, ConstantLoadsMergeInPairs) {
  const Lines lines = lines_of(
      "mul.lo.u32 %r0, %t, 16;\n ld.const.u32 %a, [%r0]; ld.const.u32 %b, [%r0+4];"
      "ld.const.u32 %c, [%r0+8]; ld.const.u32 %d, [%r0+12];\n"
      "st.global.v4.u32 [%in], {%a, %b, %c, %d};");
  EXPECT_EQ(std::count(lines.begin(), lines.end(), 2), 2);
}

TEST(Passes, LoadsPassOnlyWhatCannotChangeThem) {
  const auto body = [](const std::string& between) {
    return "ld.global.u32 %a, [%mine];\n" + between + "\n ld.global.u32 %v, [%mine+4];";
  };
  EXPECT_EQ(lines_of(body("st.shared.u32 [0], %a;")), (Lines{1, 3, 2}));
  EXPECT_EQ(lines_of(body("st.global.u32 [%mine+8], %a;")), (Lines{1, 3, 2}));
  EXPECT_EQ(lines_of(body("st.global.u8 [%mine+7], %a;")), (Lines{1, 2, 3}));
  EXPECT_EQ(lines_of(body("st.u32 [%mine+8], %a;")), (Lines{1, 2, 3}));
  EXPECT_EQ(lines_of(body("st.shared.u32 [0], %a; bar.sync 0;")), (Lines{1, 2, 2, 2, 3}));
  EXPECT_EQ(lines_of(body("mov.u32 %b, %clock; st.shared.v2.u32 [0], {%a, %b};")),
            (Lines{1, 2, 3, 2}));
}

TEST(Passes, ArithmeticPassesABarrier) {
  EXPECT_EQ(lines_of("ld.global.u32 %a, [%mine];\n st.shared.u32 [0], %a; bar.sync 0;\n"
                     "popc.b32 %v, %t;"),
            (Lines{3, 1, 2, 2, 2}));
}

TEST(Passes, AShortBranchBecomesAGuard) {
  EXPECT_EQ(
      lines_of("@%p bra ELSE;\n add.u32 %v, %t, 1;\n bra END;\n ELSE: add.u32 %v, %t, 2;\n END:"),
      (Lines{2, 4}));
}

// The units of the micro-ops that a line of the body became.
std::string units_of(const std::string& body, unsigned architecture = 70, unsigned line = 1) {
  Options tuned = options();
  tuned.architecture = architecture;
  const Machine machine(kernel(body), tuned);
  std::string units;
  for (std::uint32_t pc = 0; pc < machine.program().ops.size(); ++pc) {
    if (machine.program().place_of(pc).line != line + 2) continue;
    units += units.empty() ? "" : " ";
    units += isa::kUnitNames[unsigned(machine.program().ops[pc].unit)];
  }
  return units;
}

// The expected instructions are those in ptxas's output.
TEST(Generations, SeveralInstructionsBecomeOne) {
  for (const char* body : {
           "add.s32 %a, %t, %t; sub.s32 %v, %a, 9;",                       // IADD3
           "not.b32 %a, %t; and.b32 %b, %a, 12; xor.b32 %v, %b, %t;",      // LOP3
           "shr.u32 %a, %t, 31; add.s32 %v, %a, %t;",                      // LEA.HI
           "shr.u64 %w0, %mine, 32; cvt.u32.u64 %a, %w0; abs.s32 %v, %a;"  // IABS
       }) {
    EXPECT_EQ(units_of(body), "int") << body;
  }
  EXPECT_EQ(units_of("add.s32 %a, %t, %t; sub.s32 %v, %a, 9;", 35), "int int");
}

TEST(Generations, EachGenerationMultipliesInItsOwnWay) {
  const std::string product = "mul.lo.s32 %v, %t, %t;";
  EXPECT_EQ(units_of(product, 13), "int int int int");
  EXPECT_EQ(units_of("mul24.lo.s32 %v, %t, %t;", 13), "int");
  EXPECT_EQ(units_of(product, 61), "int int int");
  EXPECT_EQ(units_of(product, 70), "fp32");
  EXPECT_EQ(units_of(product, 86), "int");
}

TEST(Generations, HopperConvertsIntegersOnTheIntegerUnit) {
  EXPECT_EQ(units_of("cvt.rn.f32.s32 %v, %t;", 80), "convert");
  EXPECT_EQ(units_of("cvt.rn.f32.s32 %v, %t;", 90), "int");
  EXPECT_EQ(units_of("cvt.rm.f32.s32 %v, %t;", 90), "convert");
}

TEST(Generations, ADivisionBranchesRoundItsSlowPath) {
  EXPECT_EQ(units_of("div.rn.f32 %v, %t, %t;", 80),
            "branch sfu sfu fp32 fp32 fp32 fp32 fp32 branch branch");
  EXPECT_EQ(units_of("mov.u32 %a, %ctaid.x;\n div.rn.f32 %v, %a, %a;", 80, 2),
            "sfu sfu fp32 fp32 fp32 fp32 fp32 branch");
}

TEST(Generations, OnlyBranchesThatMayPartLanesOpenARegion) {
  const auto slots = [](const std::string& index, unsigned architecture) {
    Options tuned = options();
    tuned.architecture = architecture;
    const std::string body = "mov.u32 %a, " + index + "; setp.eq.u32 %p, %a, 0; @%p bra END;";
    return Machine(kernel(body + "membar.cta; END:"), tuned).program().ops.size();
  };
  EXPECT_EQ(slots("%tid.y", 70), slots("%ctaid.y", 70) + 3);  // BMOV, BSSY and BSYNC
  EXPECT_EQ(slots("%tid.y", 80), slots("%ctaid.y", 80) + 2);
}

TEST(Generations, UniformWorkLeavesTheLanesFromTuringOn) {
  const std::string body = "mov.u32 %a, %ntid.x; shr.u32 %b, %a, 5;\n xor.b32 %v, %b, %t;";
  EXPECT_EQ(units_of(body, 75), "uniform");
  EXPECT_EQ(units_of(body, 75, 2), "int");
  EXPECT_EQ(units_of(body, 70).find("uniform"), std::string::npos);
}

TEST(Generations, ACountedLoopIsUnrolledUnlessItSaysNot) {
  const auto body = [](const std::string& pragma) {
    return "mov.u32 %a, 0; mov.u64 %w0, %in;\n L: " + pragma +
           "\n ld.global.u32 %b, [%w0];\n add.u32 %v, %v, %b;"
           "\n add.s64 %w0, %w0, 4; add.s32 %a, %a, 1; setp.le.u32 %p, %a, %t; @%p bra L;";
  };
  Lines lines = lines_of(body(""));
  lines.erase(std::remove_if(lines.begin(), lines.end(), [](unsigned n) { return n < 3 || n > 4; }),
              lines.end());
  EXPECT_EQ(lines, (Lines{3, 3, 3, 3, 4, 4, 3, 4})) << "four loads and two IADD3, then the rest";
  EXPECT_EQ(units_of(body(".pragma \"nounroll\";"), 70, 3), "load_store");
  expect_results(kernel(body("")), 64, [](Word t) { return (t + 1) * (200 + t) / 2; });
}

TEST(Passes, ADivisionTakesManySlots) { EXPECT_GT(lines_of("div.u32 %v, 1000, %t;").size(), 8U); }

TEST(Passes, AnAtomicWithNoReaderIsAReduction) {
  const Machine machine(kernel("atom.global.add.u32 %a, [%mine], %t;"));
  for (std::uint32_t pc = 0; pc < machine.program().ops.size(); ++pc) {
    if (machine.program().place_of(pc).line != 3) continue;
    EXPECT_EQ(isa::unpack<isa::MemoryMode>(machine.program().ops[pc].mode).access(),
              isa::AccessKind::reduction);
    return;
  }
  FAIL() << "the atomic has gone";
}

TEST(Passes, RegistersAreReused) {
  std::string chain = "mov.u32 %r0, %t;";
  for (int i = 1; i < 32; ++i) {
    chain += "xor.b32 %r" + std::to_string(i) + ", %r" + std::to_string(i - 1) + ", %t;";
  }
  // One for the chain, %t, two for %mine, and the five spare ones.
  EXPECT_LE(Machine(kernel(chain + "mov.u32 %v, %r31;")).program().live_registers, 9U);
}

TEST(Passes, AGuardedFirstWriteHoldsNoRegisterBeforeItsBlock) {
  std::string body = "setp.lt.u32 %p, %t, 9;";
  for (int i = 0; i < 32; ++i) {
    body += fmt::format(
        "@%p ld.global.u32 %r{0}, [%in]; @%p st.global.u32 [%mine], %r{0};"
        "@%p bra L{0}; membar.cta; L{0}:",
        i);
  }
  EXPECT_LE(Machine(kernel(body)).program().live_registers, 10U);
}

// Otherwise lowering a long loop takes time for each pair of a root and a block.
TEST(Passes, ARootInALoopHoldsNoRegisterForTheWholeLoop) {
  const auto registers = [](unsigned roots) {
    std::string body = "L:";
    for (unsigned i = 0; i < roots; ++i) body += "sqrt.rn.f32 %v, %v;";
    return Machine(kernel(body + "@%p bra L;")).program().scoreboard_size();
  };
  EXPECT_EQ(registers(100), registers(10));
}

// The side exit is the shorter way out of the loop, unless its own loop's copies count.
TEST(Passes, UnrollingDoesNotChangeWhereLanesMeet) {
  expect_results(kernel("mov.u32 %a, 0; L: setp.eq.u32 %p, %a, 99; @%p bra SIDE;"
                        "add.s32 %a, %a, 1; setp.lt.u32 %p, %a, %t; @%p bra L; bra END;"
                        "SIDE: add.s32 %a, %a, -1; setp.ne.u32 %p, %a, 0; @%p bra SIDE; exit;"
                        "END: activemask.b32 %b; popc.b32 %c, %b; add.u32 %v, %c, %t;"),
                 32, [](Word t) { return 32 + t; });
}

// The harness adds 5 instructions before the body and 2 after it. Of 48 threads, 8 run the
// 3 instructions of the first arm, all in warp 0, and 40 run the 1 of the second, in both warps.
TEST(Counts, AreThoseOfThePtx) {
  for (const Options& options : all_options()) {
    Machine machine(
        kernel("setp.ge.u32 %p, %t, 8; @%p bra ELSE; mov.u32 %a, %t; ld.shared.u32 %v, [0];"
               "bra END; ELSE: mov.u32 %a, 2; END:"),
        options);
    ASSERT_EQ(machine.run(48), State::finished);
    const auto counters = machine.grid().counters();
    EXPECT_EQ(counters.at("ptx_thread_instructions"), 48U * 9 + 8 * 3 + 40 * 1);
    EXPECT_EQ(counters.at("ptx_warp_instructions"), 2U * 9 + 3 + 2 * 1);
    EXPECT_EQ(counters.at("shared.requests"), 1U);
  }
}

// Race-free programs of nested branches and loops, which reuse a few registers heavily.
class RandomProgram {
 public:
  explicit RandomProgram(unsigned seed) : random_(seed) {}

  std::string text() {
    std::string body =
        "mov.u32 %d, s; mad.lo.u32 %d, %t, 16, %d; mad.wide.u32 %w7, %t, 16, %in;"
        "mov.u64 %w0, 5; setp.lt.u32 %p, %t, 9; mov.pred %q, 0;\n";
    for (int i = 0; i < kRegisters; ++i) {
      body +=
          "mad.lo.u32 %r" + std::to_string(i) + ", %t, " + number(99) + ", " + number(99) + ";\n";
    }
    body += statements(0);
    for (int i = 0; i < kRegisters; i += 1 + pick(2)) {
      body += "mad.lo.u32 %v, %v, 31, %r" + std::to_string(i) + ";\n";
    }
    return kernel(body,
                  ".shared .align 16 .b8 s[1024];"
                  ".func (.reg .b32 r) f(.reg .b32 x) { .reg .pred p; .reg .b32 y; mov.u32 r, x;"
                  "and.b32 y, x, 3; setp.eq.u32 p, y, 0; @p ret; sub.u32 y, x, 1;"
                  "call (y), f, (y); mad.lo.u32 r, y, 3, x; }");
  }

 private:
  static constexpr int kRegisters = 6;
  static constexpr unsigned kDeepest = 3;

  unsigned pick(unsigned count) { return random_() % count; }
  std::string number(unsigned limit) { return std::to_string(pick(limit)); }

  // Capitals stand for random operands, and # for a name that is new in each use of the pattern.
  std::string fill(const std::string& pattern, unsigned depth) {
    const std::string name = std::to_string(names_++);
    std::string text;
    for (const char letter : pattern) {
      if (letter == 'R') {
        text += "%r" + number(kRegisters);
      } else if (letter == 'X') {
        text += pick(4) == 0 ? number(9) : "%r" + number(kRegisters);
      } else if (letter == 'P') {
        text += pick(2) == 0 ? "%p" : "%q";
      } else if (letter == 'G') {
        text += std::array{"", "", "", "", "@%p ", "@!%q "}[pick(6)];
      } else if (letter == 'O') {
        text += std::to_string(4 * pick(4));
      } else if (letter == 'B') {
        text += statements(depth + 1);
      } else if (letter == 'F') {
        text += statements(kDeepest);
      } else {
        text += letter == '#' ? name : std::string(1, letter);
      }
    }
    return text + "\n";
  }

  std::string statements(unsigned depth) {
    constexpr std::array kPatterns = {
        "Gmov.u32 R, X;",
        "mov.u32 R, R;",
        "Gadd.u32 R, R, X;",
        "Gxor.b32 R, R, X;",
        "Gshl.b32 R, R, 2;",
        "Gmul.lo.u32 R, R, X;",
        "Gdiv.u32 R, R, 3;",
        "Gsetp.lt.u32 P, R, X;",
        "Gor.pred P, P, P;",
        "mov.pred P, P;",
        "selp.b32 R, X, X, P;",
        "Gst.shared.u32 [%d+O], R;",
        "Gld.shared.u32 R, [%d+O];",
        "Gst.global.u32 [%w7+O], R;",
        "Gld.global.u32 R, [%w7+O];",
        "Gcall (R), f, (R);",
        ".reg .b32 a#, b#; ld.shared.u32 a#, [%d+O]; ld.shared.u32 b#, [%d+O]; sub.u32 R, a#, b#;",
        ".reg .b64 a#; mul.wide.s32 a#, R, X; Gadd.s64 %w0, %w0, a#; mov.b64 {R, _}, %w0;",
        ".reg .pred a#; setp.ne.u32 a#, R, X; Gor.pred P, P, a#;",
        ".reg .b32 a#; @%p mov.u32 a#, R; @%p add.u32 R, a#, X;",
        ".reg .b32 a#, b#; and.b32 a#, R, X; not.b32 b#, a#; Gxor.b32 R, b#, X;",
        ".reg .b32 a#, b#; neg.s32 a#, R; sub.s32 b#, X, a#; Gadd.s32 R, b#, X;",
        ".reg .b32 a#, b#; add.s32 a#, R, 5; add.s32 b#, 9, a#; mad.lo.s32 R, 3, 7, b#;",
        ".reg .b32 a#; .reg .pred b#; and.b32 a#, R, 6; setp.eq.u32 b#, a#, 0; not.pred P, b#;",
        ".reg .pred a#; not.pred a#, P; @a# shr.u32 R, R, 1; Gxor.pred P, a#, P;",
        ".reg .b64 a#, b#; mov.b64 a#, {R, R}; shr.u64 b#, a#, 32; Gcvt.u32.u64 R, b#;",
        ".reg .b32 a#, b#; xor.b32 a#, %r0, %r1; mov.u32 R, X; xor.b32 b#, %r0, %r1;"
        "mad.lo.u32 R, a#, 3, b#;",
        // Those that nest come last.
        ".reg .b32 n#; .reg .pred a#; and.b32 n#, R, 15; l#: F add.s32 n#, n#, -1;"
        "setp.ge.s32 a#, n#, 0; @a# bra l#;",
        ".reg .b32 n#, m#; .reg .pred a#; and.b32 n#, R, 7; l#: setp.eq.u32 a#, 17, n#;"
        "add.s32 m#, n#, 1; add.u32 R, R, n#; F mov.u32 n#, m#; @!a# bra l#; add.u32 R, R, m#;",
        ".reg .b32 a#; mov.u32 a#, R; B add.u32 R, a#, X;",
        ".reg .b32 a#; shl.b32 a#, R, 3; B add.u32 R, a#, X;",
        ".reg .pred a#; setp.gt.s32 a#, R, X; B and.pred P, a#, P;",
        "@P bra e#; B e#:",
        "@!P bra e#; B bra j#; e#: B j#:",
        "@P bra t#; bra e#; t#: B e#:",
        ".reg .pred a#; setp.eq.u32 a#, R, 4; @!a# bra e#; B st.global.u32 [%mine], R; exit; e#:",
        ".reg .b32 n#; .reg .pred a#; and.b32 n#, R, 3; l#: B @P bra e#; B sub.s32 n#, n#, 1;"
        "setp.ge.s32 a#, n#, 0; @a# bra l#; e#:",
    };
    constexpr unsigned kFlat = 27;
    std::string text;
    for (unsigned count = 1 + pick(depth == 0 ? 24 : 4); count > 0; --count) {
      text += fill(kPatterns[pick(depth < kDeepest ? kPatterns.size() : kFlat)], depth);
    }
    return text;
  }

  std::mt19937 random_;
  unsigned names_ = 0;
};

TEST(Oracle, OptimisedProgramsAgreeWithPlainOnes) {
  constexpr unsigned kThreads = 40;
  for (unsigned seed = 0; seed < 500; ++seed) {
    const std::string text = RandomProgram(seed).text();
    Machine plain(text, options(isa::Divergence::stack, false));
    Options tuned = options();
    tuned.architecture = std::array{13, 35, 61, 70, 75, 90}[seed % 6];
    Machine optimised(text, tuned);
    ASSERT_EQ(plain.run(kThreads), State::finished) << text;
    ASSERT_EQ(optimised.run(kThreads), State::finished) << text;
    ASSERT_EQ(optimised.results(kThreads), plain.results(kThreads)) << text;
    ASSERT_TRUE(std::equal(plain.in(), plain.in() + Machine::kWords, optimised.in())) << text;
    for (const char* counter : {"ptx_thread_instructions", "ptx_warp_instructions"}) {
      ASSERT_EQ(optimised.grid().counters().at(counter), plain.grid().counters().at(counter))
          << counter << text;
    }
    // A thread alone cannot diverge.
    Machine alone(text, options(isa::Divergence::stack, false));
    ASSERT_EQ(alone.run(1), State::finished) << text;
    ASSERT_EQ(alone.out()[0], optimised.out()[0]) << text;
  }
}

}  // namespace
}  // namespace simtlm::lower::test

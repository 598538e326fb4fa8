// Progress, deadlocks, faults and bad input.
#include <gmock/gmock.h>

#include "lower/harness.hpp"
#include "simtlm/ptx/parser.hpp"

namespace simtlm::lower::test {
namespace {

using isa::Divergence;
using Kind = isa::Fault::Kind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kSpinLock =
    "L: atom.global.cas.b32 %a, [%in], 100, 0; setp.ne.u32 %p, %a, 100; @%p bra L;"
    "ld.volatile.global.u32 %v, [%in+4]; add.u32 %v, %v, 1; st.volatile.global.u32 [%in+4], %v;"
    "membar.gl; atom.global.exch.b32 %a, [%in], 100;";

TEST(Progress, ASpinLockFinishesWhenThreadsAreIndependent) {
  for (const bool optimise : {false, true}) {
    Machine machine(kernel(kSpinLock), options(Divergence::independent, optimise));
    ASSERT_EQ(machine.run(64, 6), State::finished);
    EXPECT_EQ(machine.in()[1], 101U + 64 * 6);
  }
}

TEST(Progress, ASpinLockStarvesItsHolderOnAStack) {
  Machine machine(kernel(kSpinLock), options(Divergence::stack));
  EXPECT_EQ(machine.run(32, 1, 20'000), State::running);
  EXPECT_EQ(machine.in()[1], 101U);
  EXPECT_EQ(machine.grid().describe(), "warp 0 of block (0,0,0) is running, at k.ptx:3");
}

TEST(Progress, ALoopThatDivergesInsideStillGivesWay) {
  Machine machine(kernel(
      "setp.eq.u32 %p, %t, 0; @%p bra SET; and.b32 %b, %t, 1; setp.eq.u32 %q, %b, 0;"
      "L: @%q bra SKIP; membar.cta; SKIP: ld.volatile.global.u32 %v, [%in]; setp.ne.u32 %p, %v, 1;"
      "@%p bra L; SET: st.volatile.global.u32 [%in], 1;"));
  EXPECT_EQ(machine.run(32), State::finished);
}

TEST(Progress, ResidentBlocksWaitForEachOther) {
  const std::string body =
      "red.global.add.u32 [%in], 1; L: ld.relaxed.gpu.global.u32 %v, [%in];"
      "setp.lt.u32 %p, %v, 104; @%p bra L;";
  Machine machine(kernel(body));
  EXPECT_EQ(machine.run(1, 4), State::finished);
  EXPECT_EQ(machine.grid().finished_blocks(), 4U);
}

// Lane 0 makes the first warp arrive, so both arrive twice.
TEST(Progress, BeforeVoltaABarrierCountsAnyLaneAsItsWarp) {
  const std::string body =
      "and.b32 %a, %t, 31; setp.ne.u32 %p, %a, 0; @%p bra ON; bar.sync 1; ON: bar.sync 0;";
  EXPECT_EQ(Machine(kernel(body, "", 20), options(Divergence::stack)).run(64), State::finished);
  EXPECT_EQ(Machine(kernel(body)).run(64), State::deadlocked);
}

TEST(Deadlock, SaysWhichBarrierLacksThreads) {
  Machine machine(kernel("setp.lt.u32 %p, %t, 32; @%p bar.sync 2, 64;\n@!%p bar.sync 5;"));
  ASSERT_EQ(machine.run(96), State::deadlocked);
  EXPECT_EQ(machine.grid().describe(),
            "warp 0 of block (0,0,0) waits at barrier 2 for 32 more threads, at k.ptx:3\n"
            "warp 1 of block (0,0,0) waits at barrier 5 for 32 more threads, at k.ptx:4\n"
            "warp 2 of block (0,0,0) waits at barrier 5 for 32 more threads, at k.ptx:4");
}

TEST(Deadlock, SaysWhereAWarpsLanesWait) {
  Machine machine(kernel("setp.lt.u32 %p, %t, 8; @%p bar.warp.sync -1;\nbarrier.sync 0;"));
  ASSERT_EQ(machine.run(32), State::deadlocked);
  EXPECT_EQ(machine.grid().describe(),
            "warp 0 of block (0,0,0) has threads that wait for each other: lanes 0x000000ff at a "
            ".sync operation, at k.ptx:3; lanes 0xffffff00 at a barrier, at k.ptx:4");
}

TEST(Faults, NameTheKernelBlockThreadAddressAndLine) {
  std::string text = kernel(
      "mov.u32 %a, %ctaid.x; mad.lo.u32 %a, %a, 990, %t; mad.wide.u32 %w0, %a, 4, %in;\n"
      "ld.global.u32 %v, [%w0];");
  text.replace(text.find(" k("), 3, " _Z4copyPjS_(");
  Machine machine(text);
  ASSERT_EQ(machine.run(64, 2), State::faulted);
  EXPECT_EQ(
      machine.grid().fault().message,
      "k.ptx:4: thread (34,0,0) of block (1,0,0) in kernel copy(unsigned int*, unsigned int*) "
      "reads 4 bytes at global address 0x100101000, out of bounds of every allocation");
}

TEST(Faults, StopEveryKindOfBadAccess) {
  const struct {
    Kind kind;
    const char* text;
    const char* body;
    const char* declarations = "";
  } cases[] = {
      {Kind::illegal_address, "writes 4 bytes at global address 0x0,", "st.u32 [0], 1;"},
      {Kind::illegal_address, "0x1000ffffc", "atom.global.add.u32 %v, [%in+-4], 1;"},
      {Kind::misaligned_address, "0x100100004", "ld.global.v2.u32 {%v, %a}, [%in+4];"},
      {Kind::illegal_address, "shared address 0x40", "st.shared.u8 [64], 1;"},
      {Kind::illegal_address, "shared address 0xfffffffc", "ld.shared.u32 %v, [%v+-4];"},
      {Kind::misaligned_address, "shared address 0x2", "ld.shared.u32 %v, [2];"},
      // One lane alone, above and below the first lane's address.
      {Kind::illegal_address, "shared address 0x40",
       "setp.eq.u32 %p, %t, 9; selp.u32 %a, 64, 60, %p; ld.shared.u32 %v, [%a];"},
      {Kind::illegal_address, "shared address 0xfffffffc",
       "setp.eq.u32 %p, %t, 9; selp.u32 %a, -4, 0, %p; ld.shared.u32 %v, [%a];"},
      {Kind::misaligned_address, "shared address 0x6",
       "setp.eq.u32 %p, %t, 9; selp.u32 %a, 6, 8, %p; ld.shared.u32 %v, [%a];"},
      {Kind::illegal_address, "local address 0x0", "st.local.u32 [0], 1;"},
      {Kind::illegal_address, "constant address 0x10", "ld.const.u32 %v, [16];"},
      {Kind::illegal_address, "writes to constant", "cvta.const.u64 %w0, c; st.u32 [%w0], 1;",
       ".const .u32 c;"},
      {Kind::illegal_address, "shared address 0x40", "cp.async.ca.shared.global [64], [%in], 4;"},
      {Kind::illegal_address, "passes address 0x8", "call (%v), vprintf, (8, 0);",
       ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);"},
      {Kind::illegal_address, "frees address 0x8", "call free, (8);",
       ".extern .func free(.param .b64 p);"},
      {Kind::trap, "thread (3,0,0)", "setp.gt.u32 %p, %t, 2; @%p trap;"},
      {Kind::illegal_instruction, "barrier 16", "mov.u32 %a, 16; bar.sync %a;"},
      {Kind::illegal_instruction, "branch 1 of a table of 1",
       "T: .branchtargets A; brx.idx %t, T; A:"},
      {Kind::illegal_instruction, "no function", "P: .callprototype _ (); call %in, P;"},
      {Kind::illegal_instruction, "overwritten", "call f;", ".func f() { st.local.u32 [0], 999; }"},
      {Kind::stack_overflow, "overflows its stack", "call f;", ".func f() { call f; }"},
  };
  for (const auto& test : cases) {
    for (const Options& options : all_options()) {
      Machine machine(kernel(test.body, test.declarations), options);
      ASSERT_EQ(machine.run(32), State::faulted) << test.body;
      EXPECT_EQ(machine.grid().fault().kind, test.kind) << test.body;
      EXPECT_THAT(machine.grid().fault().message, HasSubstr(test.text));
    }
  }
}

TEST(BadInput, IsRefusedWithItsPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"  shlf.sync.up.b32 %v, %t, 1, 0, -1;",
       "k.ptx:3:3: unknown instruction 'shlf'; did you mean"},
      {"mov.u32 %v, %laneidx;", "did you mean '%laneid'"},
      {"ld.global.quickly.u32 %v, [%in];",
       "k.ptx:3:1: ld.global.quickly.u32 has the modifier .quickly"},
      {"ld.global.u32 %v;", "takes 2 operands, not 1"},
      {"ld.global.u64 %v, [%in];", "k.ptx:3:15: ld.global.u64 needs a register for a 64-bit value"},
      {"ld.global.v2.u32 %v, [%in];", "needs a vector of 2"},
      {"ld.global.u32 %v, %in;", "needs an address"},
      {"ld.shared.u32 %v, [in_];", "cannot reach 'in_'"},
      {"st.param.u64 [in_], 0;", "cannot write"},
      {"atom.global.inc.f32 %f0, [%in], 1.0;", "not an atomic operation"},
      {"bra %t;", "only go to a label"},
      {"barrier.cluster.arrive;", "thread block clusters"},
      {"wgmma.fence.sync.aligned;", "sm_90"},
      {"mbarrier.expect_tx.shared.b64 [0], 16;", "the tensor memory accelerator"},
      {"cvt.rs.f16x2.f32 %v, %f0, %f1, %a;", "stochastic rounding"},
      {"atom.global.add.v2.u32 {%a, %b}, [%in], {1, 1};", "not an atomic operation"},
      {"mma.sync.aligned.m16n8k8.row.col.f32.f16.bf16.f32 %a, %a, %a, %a;", "suit each other"},
      {"mma.sp.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {_, _, _, _}, {0, 0}, {0, 0},"
       "{0, 0, 0, 0}, 0, 2;",
       "needs a selector below 2"},
      {"call missing;", "needs 'missing', which is not defined"},
      {"ld.global.u32 %v, [elsewhere];", "'elsewhere', which is not defined"},
      {".local .b8 l[600000]; st.local.u8 [l], 0;", "bytes of local memory"},
  };
  for (const auto& [body, message] : cases) {
    const std::string text =
        kernel(body, ".extern .func missing(); .extern .global .u32 elsewhere;");
    EXPECT_THAT([&] { Machine{text}; }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST(BadInput, OldPtxRunsUnlessItsAddressesHave32Bits) {
  const auto text = [](const std::string& address) {
    return ".version 1.4\n.target sm_10\n.reg .u32 %ra<17>;\n"
           ".entry k(.param .u64 out, .param .u64 in) { .reg .u32 %r; .reg .u64 %d;"
           "ld.param.u64 %d, [out]; cvt.u32.u16 %r, %tid.x; st.global.u32 [" +
           address + "], %r; exit; }";
  };
  Machine machine(text("%d"));
  machine.out()[0] = 9;
  ASSERT_EQ(machine.run(1), State::finished);
  EXPECT_EQ(machine.out()[0], 0U);
  EXPECT_THAT([&] { Machine{text("%r")}; },
              ThrowsMessage<Unsupported>(HasSubstr("32-bit addresses")));
  EXPECT_THAT([&] { Machine{text("%ra1")}; }, ThrowsMessage<InputError>(HasSubstr("%ra1")));
}

TEST(BadInput, AMissingUnitIsNamed) {
  Options lacking;
  lacking.missing_units = {isa::Unit::fp64};
  const std::string text = kernel("add.f64 %w0, %w1, %w2;");
  EXPECT_THAT([&] { Machine(text, lacking); },
              ThrowsMessage<Unsupported>(HasSubstr("k.ptx:3:1: add.f64 needs a fp64 unit")));
}

// PTX has had the conversion since sm_10, and OpenCL's vload_half needs it on every device.
TEST(BadInput, ConvertingAHalfNeedsNoHalfUnit) {
  Options fermi;
  fermi.architecture = 20;
  fermi.missing_units = {isa::Unit::half};
  EXPECT_EQ(Machine(kernel("mov.b16 %h0, 0; cvt.f32.f16 %v, %h0;"), fermi).run(1), State::finished);
}

TEST(BadInput, MattersOnlyToKernelsThatReachItButCheckListsAll) {
  const std::string text = kernel("") +
                           ".func f() { frob; }\n.entry second() { call f;\n mapa.u64 _, 0, 0; }\n"
                           ".entry third() { call f; }\n";
  EXPECT_EQ(Machine(text).run(1), State::finished);
  EXPECT_THAT(check(ptx::parse(text, "k.ptx"), {}),
              ElementsAre(HasSubstr("k.ptx:7:2: mapa.u64"), HasSubstr("k.ptx:5:13: unknown")));
}

}  // namespace
}  // namespace simtlm::lower::test

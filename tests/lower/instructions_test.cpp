// Each family of instructions, with results worked out from the PTX manual.
#include <gtest/gtest.h>

#include "lower/harness.hpp"

namespace simtlm::lower::test {
namespace {

struct Case {
  const char* name;
  unsigned threads;
  Word (*expected)(Word t);
  const char* body;
  const char* declarations = "";
};

// clang-format off
const Case kCases[] = {
  // Loads and stores.
  {"GlobalLoadInAPartialWarp", 40, [](Word t) { return 101 + t; },
   "mad.wide.u32 %w0, %t, 4, %in; ld.global.u32 %v, [%w0+4];"},
  {"VectorLoad", 48, [](Word t) { return 103 + 4 * t + 1000 * (100 + 4 * t); },
   "mad.wide.u32 %w0, %t, 16, %in; ld.global.nc.L1::evict_last.v4.u32 {%a, _, %c, %d}, [%w0];"
   "mad.lo.u32 %v, %a, 1000, %d;"},
  {"WideVectorsInSharedMemory", 32, [](Word t) { return 2 * (31 - t) + 7; },
   "mov.u32 %a, s; mad.lo.u32 %b, %t, 16, %a; mul.wide.u32 %w0, %t, 2;"
   "st.shared.v2.u64 [%b], {%w0, 7}; bar.sync 0; mad.lo.s32 %b, %t, -16, %a;"
   "ld.shared.v2.u64 {%w1, %w2}, [%b+496]; add.u64 %w1, %w1, %w2; cvt.u32.u64 %v, %w1;",
   ".shared .align 16 .b8 s[512];"},
  {"Registers128", 1, [](Word) { return Word(102 * 1000 + 100); },
   ".reg .b128 x, y; ld.relaxed.gpu.global.b128 x, [%in]; mov.b128 {%w0, %w1}, x; mov.b128 y, {%w1, %w0};"
   "st.global.b128 [%in], y; ld.global.v4.u32 {%a, _, %c, _}, [%in]; mad.lo.u32 %v, %a, 1000, %c;"},
  {"WordsOf128", 1, [](Word) { return Word(4321); },
   ".reg .b128 x; mov.b128 x, {1, 2, 3, 4}; st.global.b128 [%in], x; ld.global.b128 x, [%in];"
   "mov.b128 {%a, %b, %c, %d}, x; mad.lo.u32 %v, %d, 10, %c; mad.lo.u32 %v, %v, 10, %b;"
   "ld.global.u32 %a, [%in]; mad.lo.u32 %v, %v, 10, %a;"},
  {"Vectors256", 32, [](Word t) { return 106 + 8 * t + 1000 * (101 + 8 * t); },
   "mad.wide.u32 %w0, %t, 32, %in; mov.u64 %w4, %w0; ld.global.v4.u64 {%w0, %w1, %w2, %w3}, [%w0];"
   "st.global.v4.u64 [%w4], {%w3, %w2, %w1, %w0}; ld.global.v8.u32 {%a, _, _, _, _, _, _, %b}, [%w4];"
   "mad.lo.u32 %v, %b, 1000, %a;"},
  {"Extension", 1, [](Word) { return Word(-2 + 0xFFFE - 1); },
   "st.global.u16 [%in], 0xFFFE; ld.global.s8 %a, [%in]; ld.global.u16 %b, [%in];"
   "ld.global.s16 %w0, [%in]; mov.b64 {%c, %d}, %w0; add.u32 %v, %a, %b; add.u32 %v, %v, %d;"},
  {"NarrowStoreFromAWideRegister", 1, [](Word) { return Word(0xCD64); },
   "mov.u64 %w0, 0x12345678ABCD; st.global.u8 [%in+1], %w0; ldu.global.u32 %a, [%in+4];"
   "ld.global.u32 %v, [%in];"},
  {"LocalMemoryIsEachThreads", 64, [](Word t) { return t % 2 != 0 ? t : 5; },
   ".local .align 8 .b8 l[8]; st.local.v2.u32 [l], {5, %t}; and.b32 %a, %t, 1; mov.u64 %w0, l;"
   "mad.wide.u32 %w0, %a, 4, %w0; bar.sync 0; ld.local.u32 %v, [%w0];"},
  {"Constants", 3, [](Word t) { return 30 + 10 * (t + 1); },
   "mov.u64 %w0, c; mad.wide.u32 %w0, %t, 4, %w0; ld.const.u32 %a, [%w0]; ld.const.u32 %b, [c+8];"
   "add.u32 %v, %a, %b;", ".const .u8 pad = 1; .const .u32 c[3] = {10, 20, 30};"},
  {"InitialisedPointers", 1, [](Word) { return Word(2 + 9); },
   "ld.global.u64 %w0, [p]; ld.u32 %a, [%w0]; ld.global.u64 %w0, [p+8]; ld.u32 %b, [%w0];"
   "add.u32 %v, %a, %b;",
   ".global .u32 g[2] = {1, 2}; .const .u32 c = 9; .global .u64 p[2] = {generic(g)+4, generic(c)};"},
  {"IndexedParameter", 1, [](Word) { return Word(100); },
   "mov.u64 %w0, out_; cvt.u64.u32 %w1, %t; add.u64 %w0, %w0, %w1; ld.param.u64 %w1, [%w0+8];"
   "ld.global.u32 %v, [%w1];"},
  {"OneGenericLoadFromFourSpaces", 32, [](Word t) { return std::array{100U, 1U, 2U, 3U}[t % 4]; },
   ".local .u32 l; st.shared.u32 [s], 1; st.local.u32 [l], 2; and.b32 %a, %t, 3; mov.u64 %w0, %in;"
   "setp.eq.u32 %p, %a, 1; @%p cvta.shared.u64 %w0, s; setp.eq.u32 %p, %a, 2;"
   "@%p cvta.local.u64 %w0, l; setp.eq.u32 %p, %a, 3; @%p cvta.const.u64 %w0, c; ld.u32 %v, [%w0];",
   ".shared .u32 s; .const .u32 c = 3;"},
  {"AddressSpaces", 1, [](Word) { return Word(1 + 4 + 16); },
   "cvta.shared.u64 %w0, s; isspacep.shared %p, %w0; @%p add.u32 %v, %v, 1; isspacep.global %p, %w0;"
   "@%p add.u32 %v, %v, 2; isspacep.global %p, %in; @%p add.u32 %v, %v, 4; isspacep.local %p, %w0;"
   "@%p add.u32 %v, %v, 8; cvta.to.shared.u64 %w0, %w0; st.shared.u32 [%w0], 16; ld.u32 %a, [s];"
   "add.u32 %v, %v, %a;", ".shared .u32 s;"},
  {"DynamicSharedFollowsStatic", 1, [](Word) { return Word(16 + 64 + 128); },
   "st.shared.u8 [s], 1; st.shared.u32 [d+60], 1; mov.u32 %a, d; mov.u32 %b, %dynamic_smem_size;"
   "mov.u32 %c, %total_smem_size; add.u32 %v, %a, %b; add.u32 %v, %v, %c;",
   ".shared .u8 s[3]; .shared .u8 unused[999]; .extern .shared .align 16 .b8 d[];"},
  {"ReservedSharedIsApart", 1, [](Word) { return Word(7); },
   "mov.u32 %a, %reserved_smem_offset_1; st.shared.u8 [s], 1; st.shared.u32 [d+60], 2;"
   "st.shared.u64 [%a], 0; st.shared.u64 [%a+280], 4; ld.shared.u8 %v, [s]; ld.shared.u32 %b, [d+60];"
   "ld.shared.u32 %c, [%a+280]; add.u32 %v, %v, %b; add.u32 %v, %v, %c;",
   ".shared .u8 s; .extern .shared .align 4 .b8 d[];"},
  {"HintsAndFences", 1, [](Word) { return Word(6); },
   "createpolicy.fractional.L2::evict_last.b64 %w0, 1.0; prefetch.global.L2 [%in];"
   "st.release.gpu.global.L2::cache_hint.u32 [%in], 6, %w0; membar.gl; fence.acq_rel.cta;"
   "griddepcontrol.wait; fence.proxy.async.shared::cta; mov.u64 %w1, %pm7_64;"
   "nanosleep.u32 10; ld.acquire.sys.global.u32 %v, [%in];"},

  // Atomics are performed in lane order.
  {"GlobalAtomic", 32, [](Word t) { return 100 + 2 * t; }, "atom.global.add.u32 %v, [%in], 2;"},
  {"CompareAndSwap", 4, [](Word t) { return Word(t <= 1 ? 0 : 7); },
   "cvt.u64.u32 %w0, %t; sub.u64 %w0, %w0, 1; atom.shared.cas.b64 %w1, [s], %w0, 7; cvt.u32.u64 %v, %w1;",
   ".shared .u64 s;"},
  {"Reductions", 64, [](Word) { return Word(63 + 164); },
   "red.shared.max.u32 [s], %t; atom.add.u32 %d, [%in], 1; bar.sync 0; ld.shared.u32 %a, [s];"
   "ld.volatile.global.u32 %b, [%in]; add.u32 %v, %a, %b;", ".shared .u32 s;"},
  {"VectorAtomic", 1, [](Word) { return Word(1 + 2 * 10 + 11 * 100 + 42 * 10000); },
   "st.global.v2.f32 [%in], {1.0, 2.0}; mov.f32 %f0, 40.0; mov.f32 %f1, 10.0;"
   "atom.global.add.v2.f32 {%f0, %f1}, [%in], {%f1, %f0}; ld.global.v2.f32 {%f2, %f3}, [%in];"
   "fma.rn.f32 %f0, %f1, 10.0, %f0; fma.rn.f32 %f0, %f2, 100.0, %f0;"
   "fma.rn.f32 %f0, %f3, 10000.0, %f0; cvt.rzi.u32.f32 %v, %f0;"},
  {"VectorReductionOfHalves", 1, [](Word) { return Word(0x3C004000); },
   "st.global.u32 [%in+4], 0xC0004000; mov.b32 %a, 0x3C003C00;"
   "red.global.max.noftz.v2.f16x2 [%in], {%a, %a}; ld.volatile.global.u32 %v, [%in+4];"},

  // Lanes together.
  {"ShuffleDown", 32, [](Word t) { return t % 8 < 5 ? t + 3 + 100 : t; },
   "shfl.sync.down.b32 %v|%p, %t, 3, 0x181F, -1; @%p add.u32 %v, %v, 100;"},
  {"ShuffleUp", 32, [](Word t) { return t >= 2 ? t - 2 : t; }, "shfl.sync.up.b32 %v, %t, 2, 0, -1;"},
  {"ShuffleButterfly", 64, [](Word t) { return t ^ 5; }, "shfl.sync.bfly.b32 %v, %t, 5, 31, -1;"},
  {"ShuffleIndex", 32, [](Word t) { return t / 16 * 16 + 3; }, "shfl.idx.b32 %v, %t, 19, 0x101F;"},
  {"Ballot", 20, [](Word) { return Word(0xFFFF0); },
   "setp.lt.u32 %p, %t, 4; vote.sync.ballot.b32 %v, !%p, -1;"},
  {"VotesInTiles", 32, [](Word t) { return Word(t < 16 ? 7 : 2); },
   "setp.lt.u32 %p, %t, 16; selp.b32 %a, 0xFFFF, 0xFFFF0000, %p; setp.lt.u32 %p, %t, 20;"
   "vote.sync.all.pred %q, %p, %a; @%q add.u32 %v, %v, 1; vote.sync.any.pred %q, %p, %a;"
   "@%q add.u32 %v, %v, 2; vote.sync.uni.pred %q, %p, %a; @%q add.u32 %v, %v, 4;"},
  {"MatchAny", 32, [](Word t) { return 0x11111111U << t % 4; },
   "and.b32 %a, %t, 3; mov.b64 %w0, {1, %a}; match.any.sync.b64 %v, %w0, -1;"},
  {"MatchAll", 64, [](Word t) { return t < 32 ? ~0U : 0; },
   "max.u32 %a, %t, 40; match.all.sync.b32 %b|%p, %a, -1; selp.b32 %v, %b, 0, %p;"},
  {"Redux", 32, [](Word) { return Word(496 - 3 + -1); },
   "redux.sync.add.u32 %a, %t, -1; sub.u32 %d, %t, 3; redux.sync.min.s32 %b, %d, -1;"
   "redux.sync.max.u32 %c, %d, -1; add.u32 %v, %a, %b; add.u32 %v, %v, %c;"},
  {"ElectsOneInEachTile", 32, [](Word t) { return t / 16 * 16 + (t % 16 == 0 ? 100 : 0); },
   "setp.lt.u32 %p, %t, 16; selp.b32 %a, 0xFFFF, 0xFFFF0000, %p; elect.sync %v|%q, %a;"
   "@%q add.u32 %v, %v, 100;"},
  {"LaneRegisters", 64, [](Word t) { return t / 32 * 100 + t % 32 + (1U << t % 32) + 64; },
   "mov.u32 %a, %lanemask_le; mov.u32 %b, %lanemask_lt; sub.u32 %a, %a, %b; mov.u32 %b, %warpid;"
   "mov.u32 %c, %laneid; mad.lo.u32 %v, %b, 100, %c; add.u32 %v, %v, %a; mov.u16 %h0, %ntid.x;"
   "cvt.u32.u16 %a, %h0; add.u32 %v, %v, %a;"},
  {"ClocksAdvance", 1, [](Word) { return Word(1); },
   "mov.u64 %w0, %clock64; mov.u64 %w1, %clock64; setp.gt.u64 %p, %w1, %w0; selp.u32 %v, 1, 0, %p;"},

  // Barriers.
  {"BarrierReductions", 96, [](Word) { return Word(40 + 200); },
   "setp.lt.u32 %p, %t, 40; bar.red.popc.u32 %v, 0, %p; bar.red.and.pred %q, 1, %p;"
   "@%q add.u32 %v, %v, 100; barrier.red.or.pred %q, 1, 96, !%p; @%q add.u32 %v, %v, 200;"},
  {"ProducerAndConsumer", 96, [](Word t) { return Word(t < 32 ? 9 : 0); },
   "setp.ge.u32 %p, %t, 64; @%p bra END; setp.lt.u32 %p, %t, 32; @%p bra TAKE; st.shared.u32 [s], 9;"
   "bar.arrive 3, 64; bra END; TAKE: bar.sync 3, 64; ld.shared.u32 %v, [s]; END:", ".shared .u32 s;"},
  {"ExitsReleaseABarrier", 96, [](Word t) { return Word(t < 40); },
   "setp.ge.u32 %p, %t, 40; @%p exit; bar.sync 0; mov.u32 %v, 1;"},
  {"BarriersMeetAcrossPlaces", 64, [](Word t) { return Word(t % 2 != 0 ? 2 : 1); },
   "and.b32 %a, %t, 1; setp.eq.u32 %p, %a, 0; @%p bra EVEN; st.shared.u32 [s], 1; barrier.sync 0;"
   "ld.shared.u32 %v, [s+4]; bra END; EVEN: st.shared.u32 [s+4], 2; barrier.sync 0;"
   "ld.shared.u32 %v, [s]; END:", ".shared .u32 s[2];"},
  {"ShufflesMeetAcrossPlaces", 32, [](Word t) { return t < 16 ? t + 16 + 200 : t - 16 + 100; },
   "add.u32 %a, %t, 100; add.u32 %b, %t, 200; setp.lt.u32 %p, %t, 16; @%p bra LOW;"
   "shfl.sync.bfly.b32 %v, %b, 16, 31, -1; bra END; LOW: shfl.sync.bfly.b32 %c, %a, 16, 31, -1;"
   "mov.u32 %v, %c; END:"},
  {"WarpBarrierOrdersPaths", 32, [](Word t) { return Word(t == 0 ? 0 : 5); },
   "setp.eq.u32 %p, %t, 0; @%p bra ONE; bar.warp.sync -1; ld.shared.u32 %v, [s]; bra END;"
   "ONE: st.shared.u32 [s], 5; bar.warp.sync -1; END:", ".shared .u32 s;"},

  // Control flow.
  {"LoopsReconverge", 32, [](Word t) { return (t + 1) * t / 2 - 1; },
   "mov.u32 %a, 0; L: add.u32 %v, %v, %a; add.u32 %a, %a, 1; setp.le.u32 %p, %a, %t; @%p bra L;"
   "activemask.b32 %b; add.u32 %v, %v, %b;"},
  {"EarlyExitsKeepReconvergence", 32, [](Word t) { return t == 3 ? 77 : ~8U; },
   "setp.ge.u32 %p, %t, 8; @%p bra JOIN; setp.ne.u32 %p, %t, 3; @%p bra ON; st.global.u32 [%mine], 77;"
   "bra OUT; ON: membar.cta; JOIN: activemask.b32 %v; st.global.u32 [%mine], %v; OUT: ret;"},
  {"IndexedBranch", 32, [](Word t) { return t % 3 == 1 ? 19U : 9U; },
   "rem.u32 %a, %t, 3; T: .branchtargets A, B, A; brx.idx %a, T; A: mov.u32 %v, 10; bra END;"
   "B: mov.u32 %v, 20; END: activemask.b32 %b; add.u32 %v, %v, %b;"},
  {"SwapInALoop", 4, [](Word t) { return Word(t % 2 == 0 ? 21 : 12); },
   "mov.u32 %a, 1; mov.u32 %b, 2; mov.u32 %d, 0; L: mov.u32 %c, %a; mov.u32 %a, %b; mov.u32 %b, %c;"
   "add.u32 %d, %d, 1; setp.le.u32 %p, %d, %t; @%p bra L; mad.lo.u32 %v, %a, 10, %b;"},
  {"SignsAndSubtractions", 8, [](Word t) { return Word(100 - 3 * int(t) - std::abs(int(t) - 4)); },
   "cvt.rn.f32.u32 %f0, %t; mul.f32 %f1, %f0, 3.0; sub.f32 %f2, 100.0, %f1; sub.f32 %f3, %f0, 4.0;"
   "abs.f32 %f4, %f3; neg.f32 %f5, %f4; add.f32 %f6, %f2, %f5; cvt.rzi.s32.f32 %v, %f6;"},

  // Calls.
  {"RegisterParameters", 32, [](Word t) { return t < 9 ? 3 * t : 0; },
   "setp.lt.u32 %p, %t, 9; @%p call (%v), f, (%t, 3);",
   ".func (.reg .b32 r) f(.reg .b32 x, .reg .b32 y) { mul.lo.u32 r, x, y; ret; }"},
  {"Recursion", 12, [](Word t) { return std::array{0U, 1U, 1U, 2U, 3U, 5U, 8U, 13U, 21U, 34U, 55U, 89U}[t] + 0xFFF; },
   ".param .b32 x; .param .b32 y; st.param.b32 [x], %t; call (y), fib, (x); ld.param.b32 %v, [y];"
   "activemask.b32 %a; add.u32 %v, %v, %a;",
   ".func (.param .b32 r) fib(.param .b32 n) { .reg .b32 a, b, c; .reg .pred p; .param .b32 x, y;"
   "ld.param.b32 a, [n]; setp.lt.u32 p, a, 2; @p bra END; sub.u32 b, a, 1; st.param.b32 [x], b;"
   "call (y), fib, (x); ld.param.b32 c, [y]; ld.param.b32 a, [n]; sub.u32 b, a, 2; st.param.b32 [x], b;"
   "call (y), fib, (x); ld.param.b32 a, [y]; @!p add.u32 a, a, c; END: st.param.b32 [r], a; ret; }"},
  {"FunctionPointers", 32, [](Word t) { return t % 2 != 0 ? t + 1 : 2 * t; },
   "and.b32 %a, %t, 1; mov.u64 %w0, table; mad.wide.u32 %w0, %a, 8, %w0; ld.global.u64 %w0, [%w0];"
   "P: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%v), %w0, (%t), P;",
   ".func (.reg .b32 r) f(.reg .b32 x) { add.u32 r, x, x; ret; }"
   ".func (.reg .b32 r) g(.reg .b32 x) { add.u32 r, x, 1; ret; } .global .u64 table[2] = {f, g};"},
  {"Alloca", 8, [](Word t) { return t + 1; },
   "stacksave.u64 %w2; alloca.u64 %w0, 8, 64; alloca.u64 %w1, 4; st.local.u32 [%w0+4], %t;"
   "st.local.u32 [%w1], 1; ld.local.u32 %a, [%w0+4]; ld.local.u32 %b, [%w1]; add.u32 %v, %a, %b;"
   "stackrestore.u64 %w2; cvt.u32.u64 %a, %w0; and.b32 %a, %a, 63; add.u32 %v, %v, %a;"},
  {"Heap", 4, [](Word t) { return t; },
   "call (%w0), malloc, (16); st.u32 [%w0+12], %t; ld.u32 %v, [%w0+12]; call free, (%w0);",
   ".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);"},

  // Asynchronous copies.
  {"CopyFillsWithZeros", 32, [](Word t) { return t < 16 ? 100 + 2 * t : 0; },
   "mov.u32 %a, s; mad.lo.u32 %a, %t, 8, %a; st.shared.u64 [%a], -1; mad.wide.u32 %w0, %t, 8, %in;"
   "setp.lt.u32 %p, %t, 16; selp.u32 %b, 4, 0, %p; cp.async.ca.shared.global [%a], [%w0], 8, %b;"
   "cp.async.wait_all; ld.shared.v2.u32 {%c, %d}, [%a]; add.u32 %v, %c, %d;",
   ".shared .align 8 .b8 s[256];"},
  {"CopyOfPartOfAWord", 1, [](Word) { return Word(0x00BBCCDD); },
   "st.global.u32 [%in+4], 0xAABBCCDD; st.shared.v2.u64 [s], {-1, -1}; membar.cta;"
   "cp.async.cg.shared::cta.global.L2::128B [s], [%in], 16, 7; cp.async.wait_all;"
   "ld.shared.v4.u32 {_, %v, %a, %b}, [s]; or.b32 %a, %a, %b; or.b32 %v, %v, %a;",
   ".shared .align 16 .b8 s[16];"},
  {"CopyIgnoresItsSource", 32, [](Word t) { return Word(t < 8 ? 0 : 100); },
   "shl.b32 %a, %t, 2; st.shared.u32 [%a], 9; setp.lt.u32 %p, %t, 8; selp.b64 %w0, 0, %in, %p;"
   "cp.async.ca.shared.global.L2::cache_hint [%a], [%w0], 4, %p, %w1; cp.async.wait_all;"
   "ld.shared.u32 %v, [%a]; mov.u32 %b, s;", ".shared .u32 s[32];"},
  {"CopiesArriveOnlyWithNoinc", 32, [](Word) { return Word(100); },
   "setp.eq.u32 %p, %t, 0; @%p mbarrier.init.shared.b64 [m], 32; bar.sync 0;"
   "@%p cp.async.ca.shared.global [s], [%in], 4; cp.async.mbarrier.arrive.shared.b64 [m]; bar.sync 0;"
   "mbarrier.test_wait.parity.shared.b64 %q, [m], 0; @%q trap; bar.sync 0;"
   "cvta.shared.u64 %w0, m; cp.async.mbarrier.arrive.noinc.b64 [%w0];"
   "L: mbarrier.try_wait.parity.shared::cta.b64 %q, [m], 0, 1000; @!%q bra L; ld.shared.u32 %v, [s];",
   ".shared .u64 m; .shared .u32 s;"},
  {"PendingCountIsFromBeforeTheArrival", 1, [](Word) { return Word(9 * 10 + 7); },
   "mbarrier.init.shared.b64 [m], 9; mbarrier.arrive.shared.b64 _, [m], 9;"
   "mbarrier.arrive.noComplete.shared.b64 %w0, [m], 2; mbarrier.arrive_drop.noComplete.shared.b64 %w1, [m], 3;"
   "mbarrier.pending_count.b64 %a, %w0; mbarrier.pending_count.b64 %b, %w1; mad.lo.u32 %v, %a, 10, %b;"
   "mbarrier.inval.shared.b64 [m];", ".shared .u64 m;"},
  {"DroppedThreadsLeaveLaterPhases", 64, [](Word t) { return Word(t < 40 ? 3 : 0); },
   "setp.eq.u32 %p, %t, 0; @%p mbarrier.init.shared.b64 [m], 64; bar.sync 0; setp.ge.u32 %p, %t, 40;"
   "@%p mbarrier.arrive_drop.shared.b64 _, [m]; @%p exit; AGAIN: mbarrier.arrive.shared.b64 _, [m];"
   "and.b32 %a, %v, 1; L: mbarrier.test_wait.parity.shared.b64 %p, [m], %a; @!%p bra L;"
   "add.u32 %v, %v, 1; setp.lt.u32 %p, %v, 3; @%p bra AGAIN;", ".shared .u64 m;"},
  {"MemoryBarrier", 64, [](Word) { return Word(64); },
   "setp.eq.u32 %p, %t, 0; @%p mbarrier.init.shared.b64 [m], 64; bar.sync 0; red.shared.add.u32 [s], 1;"
   "mbarrier.arrive.shared.b64 %w0, [m]; L: mbarrier.test_wait.shared.b64 %p, [m], %w0; @!%p bra L;"
   "mbarrier.test_wait.parity.shared.b64 %p, [m], 0; @%p ld.shared.u32 %v, [s];",
   ".shared .u64 m; .shared .u32 s;"},
};
// clang-format on

class Instructions : public testing::TestWithParam<unsigned> {};

TEST_P(Instructions, GiveTheManualsResults) {
  const Case& test = kCases[GetParam()];
  expect_results(kernel(test.body, test.declarations), test.threads, test.expected);
}

INSTANTIATE_TEST_SUITE_P(, Instructions, testing::Range<unsigned>(0, std::size(kCases)),
                         [](const auto& info) { return kCases[info.param].name; });

std::string characters(const char* name, const std::string& text) {
  std::string list;
  for (const char character : text) list += std::to_string(character) + ",";
  return std::string(".global .u8 ") + name + "[] = {" + list + "0};";
}

TEST(SystemCalls, PrintfFormatsEachThreadsArguments) {
  Machine machine(kernel(
      ".local .align 8 .b8 l[40]; st.local.u32 [l], %t; st.local.f64 [l+8], 2.5;"
      "cvta.global.u64 %w0, word; st.local.u64 [l+16], %w0; st.local.u64 [l+24], -5000000000;"
      "st.local.v2.u32 [l+32], {-3, 65}; cvta.global.u64 %w0, format; cvta.local.u64 %w1, l;"
      "call (%v), vprintf, (%w0, %w1);",
      characters("format", "%03d %.2f %.3s %lld %*c|100%%\n") + characters("word", "lanes") +
          ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);"));
  ASSERT_EQ(machine.run(2), State::finished);
  EXPECT_EQ(machine.printed(),
            "000 2.50 lan -5000000000 A  |100%\n001 2.50 lan -5000000000 A  |100%\n");
  EXPECT_EQ(machine.out()[0], 6U);
}

TEST(SystemCalls, AFailedAssertionNamesItsPlace) {
  Machine machine(kernel(
      "setp.eq.u32 %p, %t, 5; @%p call __assertfail, (what, file, 12, where, 1);",
      characters("what", "x > 0") + characters("file", "a.cu") + characters("where", "void f()") +
          ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d,"
          ".param .b64 e);"));
  ASSERT_EQ(machine.run(8), State::faulted);
  EXPECT_EQ(machine.grid().fault().kind, isa::Fault::Kind::assertion);
  EXPECT_EQ(machine.grid().fault().message,
            "k.ptx:3: thread (5,0,0) of block (0,0,0) in kernel k stops at a.cu:12: void f(): "
            "Assertion `x > 0` failed");
}

// Drives one warp by hand, as the timed machine does, and holds back its copies' data.
TEST(AsyncCopies, AWarpWaitsOnlyForItsOlderGroups) {
  Machine machine(kernel(
      "cp.async.ca.shared.global [s], [%in], 4; cp.async.commit_group;"
      "cp.async.ca.shared.global [s+4], [%in], 4; cp.async.commit_group; cp.async.wait_group 1;",
      ".shared .u32 s[2];"));
  isa::ThreadBlock block;
  block.start(machine.launch(1), 0, 0);
  isa::Warp& warp = block.warp(0);
  std::array<isa::GlobalAccess, 3> accesses{};
  isa::Step step;
  step.global = accesses.data();
  while (warp.state() == isa::Warp::State::running) {
    if ((warp.step(step) & isa::effect::kGlobal) != 0) ++step.global;
  }
  ASSERT_EQ(step.global, &accesses[2]);
  EXPECT_EQ(warp.state(), isa::Warp::State::awaits_copies);
  warp.complete(accesses[1]);
  EXPECT_EQ(warp.state(), isa::Warp::State::awaits_copies);
  warp.complete(accesses[0]);
  EXPECT_EQ(warp.state(), isa::Warp::State::running);
}

}  // namespace
}  // namespace simtlm::lower::test

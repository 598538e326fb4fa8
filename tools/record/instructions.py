"""The forms of the instructions that compute on registers, across a warp, or atomically."""
from typing import Iterator

from case import Case, forms

UNARY, BINARY, TERNARY, CONVERT = "T = T", "T = T T", "T = T T T", "T = S"
RND, IRND = "<.rn|.rz|.rm|.rp>", "<.rni|.rzi|.rmi|.rpi>"
FTZ, SAT = "<|.ftz>", "<|.sat>"
I32, INT, BITS = "<.u32|.s32>", "<.u16|.s16|.u32|.s32|.u64|.s64>", "<.b16|.b32|.b64>"
ANY_INT = "<.u8|.s8|.u16|.s16|.u32|.s32|.u64|.s64>"
WORDS = "<.u32|.s32|.u64|.s64>"
F16, BF16 = "<.f16|.f16x2>", "<.bf16|.bf16x2>"
ORDER = "<.eq|.ne|.lt|.le|.gt|.ge>"
COMPARE = "<.eq|.ne|.lt|.le|.gt|.ge|.equ|.neu|.ltu|.leu|.gtu|.geu|.num|.nan>"
EXTREME = "<|.NaN><|.xorsign.abs>"
SIGNS = "<.u32.u32.u32|.s32.s32.s32|.u32.s32.u32|.s32.u32.u32>"
MIXED_SIGNS = "<.u32.u32.u32|.s32.s32.s32|.u32.s32.s32|.s32.u32.s32>"
VIDEO = "<vadd|vsub|vabsdiff|vmin|vmax>"
SIMD = "<vadd|vsub|vavrg|vabsdiff|vmin|vmax>"
CARRY = "; addc.$T e, 0, 0"
GROUPS = "match.any.sync.b32 m, b, -1; "

Table = list[tuple[str, str]]

INTEGER: Table = [
    (f"<add|sub|min|max|mul.lo|mul.hi|div|rem>{INT}", BINARY),
    ("<add|sub>.sat.s32", BINARY),
    ("<neg|abs><.s16|.s32|.s64>", UNARY),
    ("<add|min|max><.u16x2|.s16x2>", BINARY),
    ("<min|max>.relu<.s16x2|.s32>", BINARY),
    ("mul.wide<.u16|.s16|.u32|.s32>", "W = T T"),
    ("mad.wide<.u16|.s16|.u32|.s32>", "W = T T W"),
    (f"<mad.lo|mad.hi|sad>{INT}", TERNARY),
    ("<mad|mad24>.hi.sat.s32", TERNARY),
    (f"mul24<.lo|.hi>{I32}", BINARY),
    (f"mad24<.lo|.hi>{I32}", TERNARY),
    (f"<dp4a|dp2a.lo|dp2a.hi>{I32}{I32}", TERNARY),
    (f"<add|sub>.cc{WORDS} d, a, b; <addc|subc>.$T e, 0, 0", "T T = T T"),
    (f"<add|sub>.cc<.u32|.u64> d, c, x; <addc|subc>.cc.$T d, a, b{CARRY}", "T T = T T T T"),
    (f"mad<.lo|.hi>.cc{WORDS} d, a, b, c{CARRY}", "T T = T T T"),
    (f"<add|sub>.cc{WORDS} d, x, a; madc<.lo|.hi>.cc.$T d, a, b, c{CARRY}", "T T = T T T T"),
    (f"add.cc{WORDS} d, x, a; madc<.lo|.hi>.$T d, a, b, c", "T = T T T T"),
]

LOGIC: Table = [
    ("<and|or|xor><.pred|.b16|.b32|.b64>", BINARY),
    ("not.pred", UNARY),
    (f"<not|cnot>{BITS}", UNARY),
    ("lop3.b32 d, a, b, c, <0x1E|0x96|0xCA|0xE8>", TERNARY),
    ("lop3<.and|.or>.b32 d|e, a, b, c, 0x80, x", "T pred = T T T pred"),
    (f"<shl|shr>{BITS}", "T = T count"),
    (f"shr{INT}", "T = T count"),
    ("shf<.l|.r><.wrap|.clamp>.b32", "T = T T count"),
    ("prmt.b32<|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16>", TERNARY),
    ("<popc|clz><.b32|.b64>", "u32 = T"),
    (f"bfind<|.shiftamt>{WORDS}", "u32 = T"),
    ("brev<.b32|.b64>", UNARY),
    ("rem.u32 t, c, 9; sub.s32 t, t, 4; fns.b32 d, a, b, t", "T = T lane T"),
    (f"bfe{WORDS}", "T = T count count"),
    (f"bfe{WORDS} d, a, b, <0|5|32|255>", "T = T lane"),
    ("bfi<.b32|.b64>", "T = T T count count"),
    ("bfi<.b32|.b64> d, a, b, c, <0|5|32|255>", "T = T T lane"),
    (f"szext<.clamp|.wrap>{I32}", "T = T count"),
    ("bmsk<.clamp|.wrap>.b32", "T = count count"),
    ("selp<.b16|.f32|.f64>", "T = T T pred"),
    ("slct<.b16|.f32|.b64>.s32", "T = T T S"),
    (f"slct{FTZ}<.b16|.f32|.b64>.f32", "T = T T S"),
]

VIDEOS: Table = [
    (f"{VIDEO}{MIXED_SIGNS}{SAT} d, <a, b|a.b1, b.h1>", BINARY),
    (f"{VIDEO}{MIXED_SIGNS}{SAT}<.add|.min|.max>", TERNARY),
    (f"{VIDEO}{MIXED_SIGNS}{SAT} <d.b0|d.b2|d.h0|d.h1>, a.h0, b, c", TERNARY),
    (f"<vshl|vshr>{I32}{I32}.u32{SAT}<.clamp|.wrap>", "T = T count"),
    (f"<vshl|vshr><.u32.u32|.s32.s32>.u32{SAT}.clamp<.add|.max> d, a.h1, b.b0, c", "T = T count T"),
    ("<vshl|vshr><.u32.u32|.s32.s32>.u32.sat.clamp <d.b1|d.h1>, a, b, c", "T = T count T"),
    ("<vshl|vshr>.u32.u32.u32.sat.wrap.min", "T = T count T"),
    ("<vadd|vsub|vabsdiff>.u32.u32.s32.sat<.add|.min|.max>", TERNARY),
    (f"vset{I32}{I32}{ORDER}", BINARY),
    ("vset<.u32.u32|.s32.s32>.lt<.add|.min|.max> d, a.b3, b.h0, c", TERNARY),
    (f"vmad{SIGNS}{SAT}<|.shr7|.shr15> d, <a, b, c|-a, b, c|a.h1, b.b2, -c>", TERNARY),
    (f"vmad{SIGNS}.po{SAT}<|.shr7>", TERNARY),
    (f"{SIMD}<2|4>{MIXED_SIGNS}<|.sat|.add>", TERNARY),
    (f"{SIMD}2.s32.s32.s32<.sat|.add> d.h1, a.h12, b.h30, c", TERNARY),
    (f"{SIMD}4.s32.s32.s32<.sat|.add> d.b31, a.b7250, b.b1634, c", TERNARY),
    (f"vset<2|4><.u32.u32|.s32.s32>{ORDER}<|.add>", TERNARY),
]

FLOATING: Table = [
    (f"<add|sub|mul>{RND}{FTZ}{SAT}.f32", BINARY),
    (f"fma{RND}{FTZ}{SAT}.f32", TERNARY),
    (f"div{RND}{FTZ}.f32", BINARY),
    (f"<rcp|sqrt>{RND}{FTZ}.f32", UNARY),
    (f"<add|sub|mul|div>{RND}.f64", BINARY),
    (f"fma{RND}.f64", TERNARY),
    (f"<rcp|sqrt>{RND}.f64", UNARY),
    ("<abs|neg><.f32|.ftz.f32|.f64>", UNARY),
    ("copysign<.f32|.f64>", BINARY),
    (f"<min|max>{FTZ}{EXTREME}.f32", BINARY),
    ("<min|max>.f64", BINARY),
    (f"<add|sub|mul>.rn{FTZ}{SAT}{F16}", BINARY),
    (f"fma.rn{FTZ}<|.sat|.relu>{F16}", TERNARY),
    (f"<abs|neg>{FTZ}{F16}", UNARY),
    (f"<min|max>{FTZ}{EXTREME}{F16}", BINARY),
    (f"<add|sub|mul>.rn{BF16}", BINARY),
    (f"fma.rn<|.relu>{BF16}", TERNARY),
    (f"<abs|neg>{BF16}", UNARY),
    (f"<min|max>{EXTREME}{BF16}", BINARY),
]

COMPARISON: Table = [
    (f"setp{ORDER}{INT}", "pred = T T"),
    ("setp<.lo|.ls|.hi|.hs><.u16|.u32|.u64>", "pred = T T"),
    (f"setp{COMPARE}<.f32|.ftz.f32|.f64|.f16|.ftz.f16|.bf16>", "pred = T T"),
    (f"setp{COMPARE}<.f16x2|.ftz.f16x2|.bf16x2>", "pred pred = T T"),
    ("setp.lt<.and|.or|.xor><.s32|.u64|.f32|.f64|.f16x2> d|e, a, b, <c|!c>",
     "pred pred = T T pred"),
    ("set<.lt|.geu><.u32|.f32|.f16|.bf16><.f32|.f64>", "T = S S"),
    ("set<.lt|.geu>.ftz<.s32|.f32|.f16>.f32", "T = S S"),
    ("set.le<.s32|.f32|.f16|.bf16><.s16|.u32|.s64>", "T = S S"),
    (f"set<.lt|.geu>{FTZ}<.u16.f16|.s32.f16|.f16.f16|.f16x2.f16x2|.u32.f16x2>", "T = S S"),
    ("set<.lt|.geu><.u16.bf16|.s32.bf16|.bf16.f16|.bf16x2.bf16x2|.u32.bf16x2>", "T = S S"),
    ("set.gt<.and|.or|.xor><.u32.s32|.f32.f64|.f16x2.f16x2>", "T = S S pred"),
    ("testp<.finite|.infinite|.number|.notanumber|.normal|.subnormal><.f32|.f64>", "pred = T"),
]

CONVERSION: Table = [
    (f"cvt{ANY_INT}{ANY_INT}", CONVERT),
    ("cvt.sat<.u8|.u16|.u32|.u64><.s8|.s16|.s32|.s64>", CONVERT),
    ("cvt.sat<.s8.u8|.s8.s16|.u8.u16|.s16.u16|.s32.u32|.s64.u64>", CONVERT),
    (f"cvt.sat<.u8|.s8|.u16|.s16>{WORDS}", CONVERT),
    (f"cvt.sat{I32}<.u64|.s64>", CONVERT),
    (f"cvt{RND}<.f16|.f32|.f64>{ANY_INT}", CONVERT),
    (f"cvt{RND}.bf16{INT}", CONVERT),
    ("cvt.rn.sat<.f16|.f32|.f64><.s32|.u64>", CONVERT),
    (f"cvt{IRND}{ANY_INT}<.f16|.f32|.f64>", CONVERT),
    (f"cvt{IRND}{INT}.bf16", CONVERT),
    (f"cvt{IRND}.ftz{ANY_INT}.f32", CONVERT),
    (f"cvt<|.rni|.rzi|.rmi|.rpi>{SAT}<.f16.f16|.f32.f32|.ftz.f32.f32|.f64.f64>", CONVERT),
    ("cvt<|.rni|.rzi|.rmi|.rpi>.bf16.bf16", CONVERT),
    (f"cvt{SAT}<.f32.f16|.ftz.f32.f16|.f64.f16|.f64.f32|.ftz.f64.f32>", CONVERT),
    ("cvt<.f32|.ftz.f32|.f64>.bf16", CONVERT),
    (f"cvt{RND}{SAT}<.f16.f32|.ftz.f16.f32|.f16.f64|.f32.f64|.ftz.f32.f64>", CONVERT),
    (f"cvt{RND}<.bf16.f32|.ftz.bf16.f32|.bf16.f64|.bf16.f16|.f16.bf16>", CONVERT),
    ("cvt<.rn|.rz><.relu|.satfinite|.relu.satfinite><.f16|.bf16>.f32", CONVERT),
    ("cvt<.rn|.rz><|.relu><|.satfinite><.f16x2|.bf16x2>.f32", "T = S S"),
    ("cvt<.rna|.rna.satfinite|.rn|.rz|.rn.relu|.rz.relu>.tf32.f32", CONVERT),
    ("cvt.rn.satfinite<|.relu><.e4m3x2|.e5m2x2>.f32", "T = S S"),
    ("cvt.rn.satfinite<|.relu><.e4m3x2|.e5m2x2>.f32 d, a, a", CONVERT),
    ("cvt.rn.satfinite<|.relu><.e4m3x2|.e5m2x2>.f16x2", CONVERT),
    ("cvt.rn<|.relu>.f16x2<.e4m3x2|.e5m2x2>", CONVERT),
    ("cvt.pack.sat<.u16|.s16>.s32", "u32 = S S"),
    ("cvt.pack.sat<.u8|.s8|.u4|.s4|.u2|.s2>.s32.b32", "u32 = S S S"),
]

APPROXIMATE: Table = [
    (f"<rcp|sqrt|rsqrt|ex2|lg2|sin|cos>.approx{FTZ}.f32", UNARY),
    (f"div<.approx|.full>{FTZ}.f32", BINARY),
    ("tanh.approx<.f32|.f16|.bf16>", UNARY),
    ("ex2.approx<.f16|.ftz.bf16>", UNARY),
    ("<rsqrt.approx|rsqrt.approx.ftz|rcp.approx.ftz>.f64", UNARY),
]

WARP: Table = [
    ("shfl.sync<.up|.down|.bfly|.idx>.b32 d|e, a, b, c, -1", "T pred = T count T"),
    ("shfl.sync<.up|.down|.bfly|.idx>.b32 d|e, a, b, <0|31|0x181F|0x1800>, -1", "T pred = T lane"),
    (GROUPS + "vote.sync<.all|.any|.uni>.pred d, <a|!a>, m", "pred = pred few"),
    (GROUPS + "vote.sync.ballot.b32 d, <a|!a>, m", "T = pred few"),
    (GROUPS + "redux.sync<.add.u32|.min.u32|.min.s32|.max.u32|.max.s32|.and.b32|.or.b32|.xor.b32>"
     " d, a, m", "T = T few"),
    (GROUPS + "match.all.sync.b32 d|e, a, m", "T pred = T few"),
    (GROUPS + "elect.sync d|e, m", "T pred = few few"),
    ("match.any.sync<.b32|.b64> d, a, -1", "b32 = T T"),
    ("match.all.sync<.b32|.b64> d|e, a, -1", "b32 pred = T T"),
    ("@b exit; vote.sync<.all|.any|.uni>.pred d, a, -1", "pred = pred pred"),
    ("@b exit; vote.sync.ballot.b32 d, !a, -1", "T = pred pred"),
    ("@b exit; <match.any.sync.b32|redux.sync.add.s32> d, a, -1", "T = few pred"),
    ("@b exit; match.all.sync.b32 d|e, a, -1", "T pred = few pred"),
    ("movmatrix.sync.aligned.m8n8.trans.b16", "b32 = b32"),
]

ATOMICS: Table = [
    ("add<.u32|.s32|.u64|.f32|.f64>", "b"),
    ("add.noftz<.f16|.f16x2|.bf16|.bf16x2>", "b"),
    ("<inc|dec>.u32", "b"),
    (f"<min|max>{WORDS}", "b"),
    ("<and|or|xor|exch><.b32|.b64>", "b"),
    (f"cas{BITS}", "b, c"),
]


def of_table(table: Table) -> Iterator[Case]:
    yield from {case.name: case for row in table for case in forms(*row)}.values()


def atomics() -> Iterator[Case]:
    """Source a is in memory, and e is what it becomes."""
    for pattern, operands in ATOMICS:
        signature = "T T = T T" + " T" * operands.count(",")
        for space, at in ("global", "in"), ("shared", "cell"):
            for case in forms(f"atom.{space}.{pattern}", signature):
                bits = f"volatile.{space}.b{8 * case.word_bytes}"
                code = (f"st.{bits} [{at}], a; {case.name} d, [{at}], {operands}; "
                        f"ld.{bits} e, [{at}]")
                yield Case(case.name, code, case.results, case.sources, case.rows)
    for case in forms("red.global<.add|.min|.max>.noftz.v2<.f16|.bf16>", "b32 = T T"):
        code = f"{case.name} [in], {{b, a}}; ld.volatile.global.b32 d, [in]"
        yield Case(case.name, code, case.results, case.sources, case.rows)

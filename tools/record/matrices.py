"""mma and wmma, on several mixtures of values that show how sums are aligned and rounded."""
import functools
import re
from typing import Iterator

from case import Case, expand
from values import FLOATS, Dice, Rows, edges

FORMATS = FLOATS | {"tf32": (8, 23), "e4m3": (4, 3), "e5m2": (5, 2)}
WARPS = 8  # of each mixture
MIXTURES = ("near", "spread", "positive", "sparse", "tiny", "huge", "zeros", "edges")

MMA = [
    "mma.m16n8<k8|k16>.row.col<.f32.f16.f16.f32|.f16.f16.f16.f16|.f32.bf16.bf16.f32>",
    "mma.m16n8<k4|k8>.row.col.f32.tf32.tf32.f32",
    "mma.m16n8k32.row.col.f32<.e4m3|.e5m2><.e4m3|.e5m2>.f32",
    "mma.m8n8k4<.row.col|.col.row><.f32.f16.f16.f32|.f16.f16.f16.f16|.f32.f16.f16.f16>",
    "mma.m8n8k4.row.col<.rn|.rz|.rm|.rp>.f64.f64.f64.f64",
    "mma.m16n8<k4|k8|k16>.row.col.f64.f64.f64.f64",
    "mma<.m8n8k16|.m16n8k16|.m16n8k32>.row.col<|.satfinite>.s32<.s8.s8|.u8.s8>.s32",
    "mma<.m8n8k32|.m16n8k32|.m16n8k64>.row.col<|.satfinite>.s32<.s4.s4|.u4.s4>.s32",
    "mma<.m8n8k128|.m16n8k128|.m16n8k256>.row.col.s32.b1.b1.s32<.and|.xor>.popc",
    "mma.sp.m16n8k16.row.col<.f32.f16.f16.f32|.f16.f16.f16.f16|.f32.bf16.bf16.f32> <0|3>",
    "mma.sp.m16n8k32.row.col<.f32.f16.f16.f32|.f16.f16.f16.f16|.f32.bf16.bf16.f32> <0|1>",
    "mma.sp.m16n8<k8|k16>.row.col.f32.tf32.tf32.f32 <0|1>",
    "mma.sp.m16n8k64.row.col<.f32.e4m3.e5m2.f32|.s32.s8.u8.s32> 0",
    "mma.sp<.m16n8k32.row.col.s32.s8.u8|.m16n8k64.row.col.s32.s4.u4>.s32 <0|1>",
    "mma.sp.m16n8k128.row.col.s32.s4.u4.s32 0",
]
WMMA = [
    "<m16n16k16|m32n8k16|m8n32k16> <f32 f16 f32|f16 f16 f16|f32 bf16 f32|s32 s8 s32>",
    "m16n16k16 <f32 f16 f16|f16 f16 f32>",
    "m16n16k8 f32 tf32 f32",
    "m8n8k4 f64 f64 f64",
]


def element_bits(kind: str) -> int:
    return 1 + sum(FORMATS[kind]) if kind in FORMATS else int(kind[1:])


def element(kind: str, mixture: str, is_sum: bool, dice: Dice) -> int:
    if kind not in FORMATS:
        near_limit = is_sum and mixture in ("huge", "edges")
        return 2**31 - 2**12 + dice.bits(13) if near_limit else dice.bits(element_bits(kind))
    exponent_bits, fraction_bits = FORMATS[kind]
    bias, sign = (1 << exponent_bits - 1) - 1, 1 << exponent_bits + fraction_bits
    if mixture == "edges" and dice.below(12) == 0:
        like = kind.replace("tf32", "f32")
        return dice.pick(edges(like)) if like in FLOATS else dice.pick((0x7C, 0x7F, 0xFC, 1))
    if dice.below(16) < {"sparse": 10, "zeros": 14}.get(mixture, 0):
        return sign * dice.bits(1)
    # The products of tiny and huge values lie round the limits of the sum.
    far = bias if is_sum or bias <= 15 else bias // 2 + 5
    centre, spread = {"spread": (0, 9), "sparse": (0, 12), "positive": (0, 0), "tiny": (-far, 5),
                      "huge": (far - 7, 3), "zeros": (-far, 12)}.get(mixture, (0, 2))
    exponent = min(max(bias + centre - spread + dice.below(2 * spread + 1), 0), 2 * bias)
    negative = 0 if mixture == "positive" else dice.bits(1)
    return negative * sign | exponent << fraction_bits | dice.bits(fraction_bits)


def register(kind: str, mixture: str, is_sum: bool, dice: Dice) -> int:
    if kind.startswith("meta"):  # pairs of ascending indices
        pairs = (4, 14) if kind == "meta32" else (4, 8, 9, 12, 13, 14)
        return sum(dice.pick(pairs) << shift for shift in range(0, 32, 4))
    if kind not in FORMATS and not is_sum:
        return dice.bits(32)
    return sum(element(kind, mixture, is_sum, dice) << shift
               for shift in range(0, 32, element_bits(kind)))


@functools.cache
def column(name: str, kind: str) -> list[int]:
    dice = Dice(name + kind)
    return [register(kind, mixture, name[0] == "c", dice)
            for mixture in MIXTURES for _ in range(32 * WARPS)]


def fragment(letter: str, kind: str, elements: int) -> dict[str, str]:
    count = elements * min(element_bits(kind), 32) // 1024
    return {f"{letter}{n}": kind for n in range(count)}


def vector(registers: dict[str, str]) -> str:
    return "{" + ", ".join(registers) + "}"


def make_case(name: str, code: str, results: dict[str, str], sources: dict[str, str]) -> Case:
    def rows() -> Rows:
        return list(zip(*(column(*source) for source in sources.items())))

    def stored(registers: dict[str, str]) -> dict[str, str]:
        return {reg: "b64" if kind == "f64" else "b32" for reg, kind in registers.items()}

    return Case(name, code, stored(results), stored(sources), rows)


def extent(text: str) -> list[int]:
    return [int(size) for size in re.findall(r"m(\d+)n(\d+)k(\d+)", text)[0]]


def mma(name: str) -> Case:
    opcode, _, selector = name.partition(" ")
    m, n, k = extent(opcode)
    kinds = re.findall(r"\.((?:[bsuf]|bf|tf)\d+|e\dm\d)", opcode)
    products = 4 if k == 4 and kinds[1] == "f16" else 1
    sizes = (m * n, m * k // (2 if selector else 1), n * k, m * n)
    d, a, b, c = (fragment(letter, kind, size * products)
                  for letter, kind, size in zip("dabc", kinds, sizes))
    code = f"{opcode.replace('.m', '.sync.aligned.m', 1)} {', '.join(map(vector, (d, a, b, c)))}"
    if not selector:
        return make_case(name, code, d, a | b | c)
    metadata = {"meta": "meta32" if kinds[1] == "tf32" else "meta"}
    return make_case(name, f"{code}, meta, {selector}", d, a | b | c | metadata)


def wmma(text: str) -> Case:
    """Fragments are opaque, so the matrices pass through shared memory."""
    shape, d_kind, kind, c_kind = text.split()
    m, n, k = extent(shape)
    word = 8 if kind == "f64" else 4
    bits = f"b{8 * word}"
    d, a, b, c = (fragment(*part) for part in (("d", d_kind, m * n), ("a", kind, m * k),
                                               ("b", kind, n * k), ("c", c_kind, m * n)))
    lines = ["mov.u32 m, cells", f"mad.lo.u32 cell, lane, {word}, m"]
    vectors = []
    for letter, part, layout in ("a", a, "row"), ("b", b, "col"), ("c", c, "row"), ("d", d, "row"):
        part_kind = part[letter + "0"]
        count = 8 if letter in "ab" and kind == "f16" else len(part)
        vectors.append(vector({f"f{letter}{i}": "" for i in range(count)}))
        lines.append(f".reg .{bits} f{letter}<{count}>")
        access = f"{letter}.sync.aligned.{layout}.{shape}.shared.{part_kind}"
        if letter != "d":
            lines += [f"st.shared.{bits} [cell+{32 * word * i}], {r}" for i, r in enumerate(part)]
            lines += ["bar.sync 0", f"wmma.load.{access} {vectors[-1]}, [m]", "bar.sync 0"]
    types = f"{d_kind}.{c_kind}" if kind == "f16" else f"{d_kind}.{kind}.{kind}.{c_kind}"
    operands = ", ".join(vectors[3:] + vectors[:3])
    lines += [f"wmma.mma.sync.aligned.row.col.{shape}.{types} {operands}",
              f"wmma.store.{access} [m], {vectors[3]}", "bar.sync 0"]
    lines += [f"ld.shared.{bits} {r}, [cell+{32 * word * i}]" for i, r in enumerate(d)]
    return make_case(f"wmma.{shape}.{types}", ";\n".join(lines), d, a | b | c)


def cases() -> Iterator[Case]:
    yield from (mma(name) for pattern in MMA for name in expand(pattern))
    yield from (wmma(text) for pattern in WMMA for text in expand(pattern))

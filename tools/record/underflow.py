"""Results within a few ulps of the least normal number, which show when .ftz flushes."""
import dataclasses
import functools
import struct
from typing import Iterator

from case import Case, forms
from instructions import RND
from values import FLOATS, RANDOM_ROWS, Dice, Rows, single, value_of

FORMS = [
    (f"<mul|div>{RND}.ftz.f32", "T = T T"),
    (f"fma{RND}.ftz.f32", "T = T T T"),
    (f"rcp{RND}.ftz.f32", "T = T"),
    (f"cvt{RND}.ftz.f32.f64", "T = S"),
    ("mul.rn.ftz.f16", "T = T T"),
    ("fma.rn.ftz.f16", "T = T T T"),
]


def nearest(kind: str, value: float) -> int:
    if kind == "f32":
        return single(value)
    return int.from_bytes(struct.pack("<e" if kind == "f16" else "<d", value), "little")


def row(operation: str, kind: str, dice: Dice) -> list[int]:
    exponent_bits, fraction_bits = FLOATS[kind]
    unit = 1 << fraction_bits
    least = value_of(kind, unit)
    result = dice.pick((1, -1)) * least * (1 + dice.between(-1.5, 0.5) / unit)
    first = 2 * unit + dice.pick((dice.bits(fraction_bits), unit - 1 - dice.below(3)))
    addend = dice.bits(1) << exponent_bits + fraction_bits | unit + dice.bits(fraction_bits)
    a, c = value_of(kind, first), value_of(kind, addend)
    return {"mul": [first, nearest(kind, result / a)],
            "fma": [first, nearest(kind, (result - c) / a), addend],
            "cvt": [nearest("f64", result)],
            "div": [first, nearest("f32", a / result)],
            "rcp": [nearest("f32", 1 / result)]}[operation]


@functools.cache
def rows(operation: str, kind: str) -> Rows:
    dice = Dice(operation + kind)
    return [row(operation, kind, dice) for _ in range(RANDOM_ROWS)]


def cases() -> Iterator[Case]:
    for case in (case for form in FORMS for case in forms(*form)):
        near = functools.partial(rows, case.name[:3], case.results["d"])
        yield dataclasses.replace(case, rows=near)

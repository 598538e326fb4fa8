"""The inputs of each type: its edge values, then seeded random ones."""
import functools
import itertools
import math
import random
import struct
from typing import Sequence

Rows = Sequence[Sequence[int]]

# Bits of exponent and of fraction.
FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
# Beyond their names: `count` is a shift or a bit position, `lane` is below 32, `few` is below 3.
OTHER_BITS = {"pred": 1, "count": 32, "lane": 32, "few": 32, "e4m3x2": 16, "e5m2x2": 16}
SMALL = {"pred": 2, "lane": 32, "few": 3}
COUNTS = (0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 288, 1 << 31, 2**32 - 1)
EDGE_ROWS, RANDOM_ROWS = 3072, 1024


class Dice:
    """Uses only getrandbits, whose sequence is the same in every release of Python."""
    salt = ""  # of every seed; set it before any inputs are made

    def __init__(self, seed: str) -> None:
        self.bits = random.Random(seed + self.salt).getrandbits

    def below(self, limit: int) -> int:
        return self.bits(48) % limit

    def pick(self, choices: Sequence[int]) -> int:
        return choices[self.below(len(choices))]

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.bits(30) / 2**30


def bits_of(kind: str) -> int:
    if kind in OTHER_BITS:
        return OTHER_BITS[kind]
    return 32 if kind.endswith("x2") else int(kind.lstrip("bfstu"))


def single(value: float) -> int:
    return int.from_bytes(struct.pack("<f", value), "little")


def value_of(kind: str, bits: int) -> float:
    if kind == "bf16":
        return value_of("f32", bits << 16)
    letter = {"f16": "<e", "f32": "<f", "f64": "<d"}[kind]
    return float(struct.unpack(letter, bits.to_bytes(bits_of(kind) // 8, "little"))[0])


def float_edges(kind: str, many: bool) -> list[int]:
    exponent_bits, fraction_bits = FLOATS[kind]
    least, bias = 1 << fraction_bits, (1 << exponent_bits - 1) - 1
    one, infinity, half = bias * least, (2 * bias + 1) * least, least // 2
    sizes = [0, 1, least - 1, least, least + 1, 2 * least - 1, one - least, one - 2, one - 1, one,
             one + 1, one + half, one + least + half // 2, one - (fraction_bits + 1) * least,
             infinity - 2 * least, infinity - least, infinity - 1, infinity, infinity + 5,
             infinity + half + half // 4 + 3]
    if many:  # round the limits of every other type
        powers = (-150, -149, -134, -133, -127, -126, -25, -24, -14, -10, -9, -6, 7, 8, 9, 15, 16,
                  23, 24, 31, 32, 52, 63, 64, 127, 128)
        steps = [0, 1, -1, half] + [-(least >> n) for n in (4, 9, 11, 12, 24, 25) if least >> n]
        sizes += [one + p * least + step for p in powers if abs(p) < bias for step in steps]
        sizes += [infinity + half, infinity + least - 1, infinity + half // 2]
    return [size | sign for size in sizes for sign in (0, infinity + least)]


@functools.cache
def edges(kind: str, many: bool = False) -> Sequence[int]:
    if kind in SMALL:
        return range(SMALL[kind])
    if kind == "count":
        return COUNTS
    if kind in FLOATS:
        return float_edges(kind, many)
    if kind in ("e4m3x2", "e5m2x2"):
        return [byte << 8 | 255 - byte for byte in range(256)]
    if kind.endswith("x2"):
        halves = edges(kind[:-2], many)
        return [low | halves[(7 * n + 3) % len(halves)] << 16 for n, low in enumerate(halves)]
    width = bits_of(kind)
    powers = range(width) if many else (1, 7, 8, 15, 16, 23, 24, 31, 32, 63)
    sizes = {(1 << p) + step for p in powers if p < width for step in (-1, 0)} | {0, 3}
    return sorted({sign * size % 2**width for size in sizes for sign in (1, -1)})


def random_float(kind: str, dice: Dice) -> int:
    """Mostly of moderate size, and often with few bits set, which makes ties."""
    exponent_bits, fraction_bits = FLOATS[kind]
    bias = (1 << exponent_bits - 1) - 1
    centre, spread = ((bias, 2), (bias, 6), (bias, 30), (bias, 160), (0, 3), (bias // 2, 2),
                      (bias, 2), (bias, bias))[dice.below(8)]
    exponent = min(max(centre - spread + dice.below(2 * spread + 1), 0), 2 * bias)
    cleared = dice.below(fraction_bits) * dice.below(2)
    fraction = dice.bits(fraction_bits) >> cleared << cleared
    return (dice.bits(1) << exponent_bits | exponent) << fraction_bits | fraction


def random_value(kind: str, dice: Dice) -> int:
    if kind in SMALL or kind == "count":
        return dice.below(SMALL.get(kind, 70))
    if kind in FLOATS:
        return random_float(kind, dice)
    if kind[:-2] in FLOATS:
        return random_float(kind[:-2], dice) << 16 | random_float(kind[:-2], dice)
    width = bits_of(kind)
    value = dice.bits(width) >> dice.below(width) * dice.below(2)
    return value ^ dice.below(2) * ((1 << width) - 1)


@functools.cache
def mixed_rows(kinds: tuple[str, ...], many_edges: bool = True) -> Rows:
    """Every combination of edge values, or a sample if they are too many; then random values."""
    dice = Dice(" ".join(kinds))
    columns = [edges(kind, many_edges and len(kinds) == 1) for kind in kinds]
    rows: list[Sequence[int]]
    if math.prod(map(len, columns)) <= EDGE_ROWS:
        rows = list(itertools.product(*columns))
    else:
        rows = [[dice.pick(column) for column in columns] for _ in range(EDGE_ROWS)]
    count = RANDOM_ROWS + -len(rows) % 32
    return rows + [[random_value(kind, dice) for kind in kinds] for _ in range(count)]

"""Texture fetches. A case is named by its instruction and the words that describe its texture."""
import functools
import itertools
import math
import struct
from typing import Iterator

from case import Case, Texture, expand
from values import Dice, Rows, single

ROWS = 1024
# The driver's number for each format, and its letter for `struct`.
FORMATS = {"u8": (1, "B"), "u16": (2, "H"), "u32": (3, "I"), "s8": (8, "b"), "s16": (9, "h"),
           "f16": (16, "e"), "f32": (32, "f")}
ADDRESS_MODES = ("wrap", "clamp", "mirror", "border")
# The size, the array's flags, and the axes of a coordinate.
SHAPES = {"1d": ((7, 0, 0), 0, 1), "2d": ((7, 5, 0), 0, 2), "3d": ((7, 5, 3), 0, 3),
          "a1d": ((7, 0, 3), 1, 1), "a2d": ((7, 5, 3), 1, 2), "cube": ((4, 4, 6), 4, 3),
          "acube": ((4, 4, 12), 5, 3)}
# The first of these words that a name has overrides the size, along the axes that the shape has.
SIZES = {"wide": (1000, 0, 0), "long": (8193, 0, 0), "longest": (70001, 0, 0), "deep": (3, 3, 2049),
         "square": (100, 100, 6), "uneven": (23, 13, 9), "levels": (16, 8, 0)}
GRADIENTS = {1: ", {gx}, {gy}", 2: ", {gx, gy}, {gz, gw}", 3: ", {gx, gy, gz, g}, {gu, gv, gw, gt}"}
FLAGS = {"integers": 1, "normalised": 2, "srgb": 0x10, "trilinear": 0x20}
MODES = "<clamp|border|normalised wrap|normalised clamp|normalised mirror|normalised border>"

# Texels hold their `place` (x, y, z, level), a 1 in the channel of their `corner`, or noise.
FETCHES = [
    f"tex<.1d|.2d|.3d> place <point|linear> {MODES}",
    "tex.1d place wide <point|linear> <clamp|normalised wrap|normalised mirror>",
    "tex.2d place <point|linear> <wrap|mirror>",
    "tex<.a1d|.a2d> place <point|linear> <clamp|border>",
    "tex<.cube|.acube> place <point|linear> normalised <clamp|wrap>",
    f"tex.2d place offset <point|linear> {MODES}",
    "tex<.1d|.2d|.3d|.a2d> place exact <clamp|border>",
    "tex.1d <f32|u8 integers> <one|two|four> exact buffer",
    "tex<.2d|.3d> corner linear clamp",
    "tex.3d corner upper linear clamp",
    "tex<.1d|.2d|.3d> <f32|f16|u8|s8|u16|s16> linear border",
    "tex.2d <f32|f16|u8|s8|u16|s16|u8 srgb|u8 integers|s16 integers|u32 integers> point border",
    "tex.1d <f32|f16|u8|s8|u16|s16|u8 srgb> wide point clamp",
    "tex.2d u8 srgb linear clamp",
    "tex.2d <f32|u8|u8 integers> <one|two> point border",
    "tex.1d <f32|f16> special wide <point|linear> clamp",
    "tld4<.r|.g>.2d place <point|linear> <clamp|border|normalised wrap>",
    "tex<|.level|.grad>.2d place levels normalised clamp point <|between|between trilinear>"
    "<| biased>",
    "tex.level.2d <place|corner|f32> levels normalised clamp linear between trilinear",
    "tex.level.2d <f16|u8|s8|s16|u8 srgb|f32 spread> levels normalised clamp linear between",
    "tex.level.3d <corner|u8|f32 spread> uneven levels normalised wrap linear between",
    "tex.grad<.1d|.2d|.3d> place uneven levels normalised clamp point between",
    "tex.grad.3d place near uneven levels normalised clamp point between",
    "tex<|.level|.grad>.cube place square levels normalised clamp linear between",
    "tex.level.2d place levels exact <clamp|border|normalised wrap>",
    "tex.level.a2d place uneven levels exact clamp",
    "tex.1d one <long|longest> <point|linear> normalised wrap",
    "tex.3d one deep linear normalised wrap",
    "tex<.2d|.3d> <f32|f16> <special|spread> linear clamp",
    "tex.2d u8 srgb two linear border",
    "tld4.r.2d <s8|s16|u8 srgb|u32 integers|f32 special|f16 special> point border",
    "tld4.a.2d place levels normalised clamp point between biased",
    "tld4.r.2d place offset point normalised wrap",
]


def texels(words: frozenset[str], kind: str, channels: int, level: int,
           size: tuple[int, int, int]) -> bytes:
    dice, letter = Dice(f"{kind} {level}"), FORMATS[kind][1]
    values: list[float] = []
    for z, y, x in itertools.product(*(range(max(side, 1)) for side in reversed(size))):
        if "place" in words:
            values += [x + 1, y + 1, z + 1, level + 1]
        elif "corner" in words:
            lit = (z + level) % 2 == ("upper" in words)
            values += [lit and channel == x % 2 + y % 2 * 2 for channel in range(4)]
        elif "special" in words:
            specials = (0.0, -0.0, 1, -3, math.inf, -math.inf, math.nan, 1e-40, -1e-6, 2e-38, 65504)
            values += [specials[dice.below(len(specials))] for _ in range(channels)]
        elif "spread" in words:
            values += [dice.between(-1, 1) * 2.0**(dice.below(32) - 20) for _ in range(channels)]
        elif kind[0] == "f":
            values += [dice.between(-1, 1) * 2**dice.below(6) for _ in range(channels)]
        else:
            bits = int(kind[1:])
            values += [dice.bits(bits) - (kind[0] == "s") * 2**(bits - 1) for _ in range(channels)]
    return struct.pack(f"<{len(values)}{letter}", *values)


def coordinate(side: int, normalised: bool, dice: Dice, near: bool = False) -> int:
    """Inside and outside, on the steps of the weights and just beside them, and far away."""
    choice, scale = dice.below(16), side if normalised else 1
    if choice == 0 and not near:
        far = (math.nan, math.inf, 1e30, 2**31, 1e7 + 1, 70000.3, 1e-40, 1e-10, 0)
        return single(far[dice.below(len(far))]) | dice.bits(1) << 31
    texel = dice.between(-2 * side, 3 * side) if choice < 5 else dice.between(0, side)
    if choice % 2 == 0:
        return single(texel / scale)
    steps = dice.pick((1, 2, 512))
    return max(single(round(texel * steps) / steps / scale) + dice.below(3) - 1, 0)


def rows(name: str, sources: tuple[str, ...], texture: Texture) -> Rows:
    dice, words = Dice(name), name.split()

    def value(source: str) -> int:
        if source in "xyz" and "cube" in words[0]:
            return single(dice.between(-1, 1) if dice.below(4) else dice.pick((-1, 1)))
        if source in "xyz":
            side = texture.size["xyz".index(source)]
            if "exact" in words:
                return (dice.below(side + 4) - 2) % 2**32
            return coordinate(side, "normalised" in words, dice, "near" in words)
        if source == "lod" and "exact" in words:
            return (dice.below(texture.levels + 2) - 1) % 2**32
        if source == "lod":
            return coordinate(texture.levels, False, dice)
        if source[0] == "g":
            return single(dice.between(-1, 1) / 2**dice.below(6) * min(dice.below(3), 1))
        reach = 32 if "tld4" in words[0] else 8
        return dice.below(5) if source == "layer" else (dice.below(2 * reach) - reach) % 2**32

    return [[value(source) for source in sources] for _ in range(ROWS)]


def texture_of(shape: str, words: frozenset[str]) -> Texture:
    size, array_flags, _ = SHAPES[shape]
    x, y, z = next((sides for word, sides in SIZES.items() if word in words), size)
    size = x, y if size[1] else 0, z if size[2] else 0
    kind = next((word for word in FORMATS if word in words), "f32")
    channels = 1 if "one" in words else 2 if "two" in words else 4
    return Texture(size, FORMATS[kind][0], channels,
                   functools.partial(texels, words, kind, channels), array_flags,
                   levels=4 if "levels" in words else 0,
                   address_mode=next((n for n, m in enumerate(ADDRESS_MODES) if m in words), 1),
                   linear="linear" in words,
                   flags=sum(flag for word, flag in FLAGS.items() if word in words),
                   linear_between_levels="between" in words,
                   bias_and_clamps=(0.8, 0.25, 2.5) if "biased" in words else (0, 0, 16),
                   in_linear_memory="buffer" in words)


def fetch(name: str) -> Case:
    opcode, *words = name.split()
    shape = opcode.split(".")[-1]
    texture = texture_of(shape, frozenset(words))
    point = ["layer"] * (shape[0] == "a") + list("xyz"[:SHAPES[shape][2]])
    padded = point + point[-1:] * (len(point) == 3)
    extra = (", lod" * (".level" in opcode) + GRADIENTS[SHAPES[shape][2]] * (".grad" in opcode)
             + ", {ox, oy}" * ("offset" in words))
    result = "u32" if "integers" in words else "f32"
    code = (f"{opcode}.v4.{result}.{'s32' if 'exact' in words else 'f32'} {{d0, d1, d2, d3}}, "
            f"[image, {{{', '.join(padded)}}}]{extra}")
    sources = tuple(point + [word.strip(",{}") for word in extra.split()[1:]])
    return Case(name, code, {f"d{n}": result for n in range(4)}, dict.fromkeys(sources, "b32"),
                functools.partial(rows, name, sources, texture), texture)


def cases() -> Iterator[Case]:
    return (fetch(" ".join(name.split())) for pattern in FETCHES for name in expand(pattern))

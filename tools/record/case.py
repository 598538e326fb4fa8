"""A case is a few PTX instructions, which each thread runs on one row of inputs from memory."""
import re
from dataclasses import dataclass
from typing import Callable, Iterator

from values import Rows, bits_of, mixed_rows

TYPE = re.compile(r"pred|(?:[bsuf]|bf|tf)\d+(?:x2)?|e\dm\dx2")


@dataclass(frozen=True)
class Texture:
    """The fields have the driver API's values."""
    size: tuple[int, int, int]
    format: int
    channels: int
    texels: Callable[[int, tuple[int, int, int]], bytes]  # of a level, given its size
    array_flags: int = 0
    levels: int = 0
    address_mode: int = 1
    linear: bool = False
    flags: int = 0
    linear_between_levels: bool = False
    bias_and_clamps: tuple[float, float, float] = (0, 0, 16)
    in_linear_memory: bool = False


@dataclass(frozen=True)
class Case:
    name: str
    code: str
    results: dict[str, str]  # the type of each register
    sources: dict[str, str]
    rows: Callable[[], Rows]  # whole warps
    texture: Texture | None = None

    @property
    def word_bytes(self) -> int:
        return max(register_bits(kind) for kind in self.results.values()) // 8


def register_bits(kind: str) -> int:
    return max(bits_of(kind), 16)


def expand(pattern: str) -> Iterator[str]:
    """`<a|b>` is a choice, and `<|a>` is optional."""
    choice = re.search(r"<([^<>]*)>", pattern)
    if choice is None:
        yield pattern
        return
    for word in choice[1].split("|"):
        yield from expand(pattern[:choice.start()] + word + pattern[choice.end():])


def forms(pattern: str, signature: str) -> Iterator[Case]:
    """`signature` has the types of results d and e, `=`, and those of sources a, b, c and x.

    T and S are the first and second types in the opcode, and W is twice T. An opcode with no
    operands takes all of them in order. Later instructions may use $T and $S too.
    """
    for text in expand(pattern):
        types = [word for word in text.split()[0].split(".") if TYPE.fullmatch(word)] or ["b32"]
        named = {"T": types[0], "S": types[:2][-1], "W": f"b{2 * bits_of(types[0])}"}
        outputs, inputs = ([named.get(word, word) for word in side.split()]
                           for side in signature.split("="))
        results, sources = dict(zip("de", outputs)), dict(zip("abcx", inputs))
        text = text.replace("$T", named["T"]).replace("$S", named["S"])
        code = text if " " in text else f"{text} {'|'.join(results)}, {', '.join(sources)}"
        yield Case(text, code, results, sources, rows_of(tuple(inputs)))


def rows_of(kinds: tuple[str, ...]) -> Callable[[], Rows]:
    return lambda: mixed_rows(kinds)


def kernel(case: Case) -> str:
    """Blocks are single warps. Each input has 8 bytes, and each result has case.word_bytes."""
    word = 8 * case.word_bytes
    lines = [f".reg .{'pred' if kind == 'pred' else f'b{register_bits(kind)}'} {name}"
             for name, kind in (case.results | case.sources).items()]
    lines += [f".reg .b{word} word", ".reg .b32 lane, row, cell, m, t", ".reg .pred p",
              ".reg .b64 in, out, image", ".shared .align 32 .b8 cells[4096]",
              "ld.param.u64 in, [inputs]", "ld.param.u64 out, [outputs]",
              "ld.param.u64 image, [object]", "mov.u32 lane, %tid.x", "mov.u32 row, %ctaid.x",
              "mad.lo.u32 row, row, 32, lane", "mov.u32 cell, cells",
              "mad.lo.u32 cell, lane, 8, cell",
              f"mad.wide.u32 in, row, {8 * len(case.sources)}, in",
              f"mad.wide.u32 out, row, {case.word_bytes * len(case.results)}, out"]
    for n, (name, kind) in enumerate(case.sources.items()):
        if kind == "pred":
            lines += [f"ld.global.b32 t, [in+{8 * n}]", f"setp.ne.b32 {name}, t, 0"]
        else:
            lines.append(f"ld.global.b{register_bits(kind)} {name}, [in+{8 * n}]")
    lines.append(case.code)
    for n, (name, kind) in enumerate(case.results.items()):
        lines.append(f"selp.b{word} word, 1, 0, {name}" if kind == "pred"
                     else f"cvt.u{word}.u{register_bits(kind)} word, {name}")
        lines.append(f"st.global.b{word} [out+{case.word_bytes * n}], word")
    return (".version 8.5\n.target sm_90\n.address_size 64\n"
            ".entry run(.param .u64 inputs, .param .u64 outputs, .param .u64 object) {\n"
            + ";\n".join(lines) + ";\nret;\n}\n")

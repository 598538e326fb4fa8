"""mma's sums, against the rule in docs/arithmetic.md done term by term. Needs `simtlm run`."""
import dataclasses
import math
import struct
import unittest

import matrices
from driver import Gpu
from values import single, value_of

GPU = Gpu()
Term = tuple[float, int]  # a value and its exponent


def unpack(kind: str, word: int) -> list[Term]:
    if kind in ("f32", "tf32"):
        values = [value_of("f32", word & (0xFFFFE000 if kind == "tf32" else 0xFFFFFFFF))]
    else:
        values = [value_of(kind, word & 0xFFFF), value_of(kind, word >> 16)]
    return [(x, max(math.frexp(x)[1] - 1, -14 if kind == "f16" else -126)) for x in values]


def fused_sum(terms: list[Term], kind: str) -> int:
    total = sum(value for value, _ in terms)
    if math.isfinite(total):
        unit = 2.0**(max([-133] + [exponent for value, exponent in terms if value]) - 25)
        total = sum(int(value / unit) for value, _ in terms) * unit
    if math.isnan(total):
        return 0x7FFF if kind == "f16" else 0x7FFFFFFF
    if abs(total) >= (65520 if kind == "f16" else 2**128):
        total *= math.inf
    elif kind == "f32":
        unit = 2.0**max(math.frexp(total)[1] - 24, -149)
        total = math.copysign(int(total / unit) * unit, total)
    bits = single(total) if kind == "f32" else int.from_bytes(struct.pack("<e", total), "little")
    return bits if value_of(kind, bits) else 0


class TensorSums(unittest.TestCase):
    def expect_rule(self, shape: str, kind: str, sums: str) -> None:
        case = matrices.mma(f"mma.{shape}.row.col.{sums}.{kind}.{kind}.{sums}")
        rows = [row for n, row in enumerate(case.rows()) if n // 32 % 4 == 0]
        results = GPU.run(dataclasses.replace(case, rows=lambda: rows))
        found = list(memoryview(results).cast("B").cast("H")) if sums == "f16" else list(results)
        for first in range(0, len(rows), 32):
            def line(number: int, registers: slice) -> list[Term]:
                lanes = rows[first + 4 * number:first + 4 * number + 4]
                return [term for row in lanes for word in row[registers]
                        for term in unpack(kind, word)]

            for lane in range(32):
                addends = [term for word in rows[first + lane][6:] for term in unpack(sums, word)]
                for n, c in enumerate(addends):
                    a = line(lane // 4, slice(n // 2, 4, 2))
                    b = line(lane % 4 * 2 + n % 2, slice(4, 6))
                    terms = [c] + [(x * y, e + f) for (x, e), (y, f) in zip(a, b)]
                    self.assertEqual(found[4 * (first + lane) + n], fused_sum(terms, sums), terms)

    def test_every_type(self) -> None:
        for form in (("m16n8k16", "f16", "f32"), ("m16n8k16", "f16", "f16"),
                     ("m16n8k16", "bf16", "f32"), ("m16n8k8", "tf32", "f32")):
            with self.subTest(form):
                self.expect_rule(*form)

    def test_products_below_the_kept_bits_are_lost(self) -> None:
        case = matrices.mma("mma.m16n8k16.row.col.f32.f16.f16.f32")
        # To 1.0, sixteen products of 2^-25 add 4 ulps, and sixteen of 2^-26 add nothing.
        for b, ulps in (0x0C000C00, 4), (0x08000800, 0):
            row = [0x08000800] * 4 + [b] * 2 + [single(1)] * 4
            results = GPU.run(dataclasses.replace(case, rows=lambda: [row] * 32))
            self.assertEqual(set(results), {single(1) + ulps})


if __name__ == "__main__":
    unittest.main()

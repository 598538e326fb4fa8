"""How far an approximate instruction may be from a record. docs/recording.md has the findings."""
import math

from case import Case, expand
from values import FLOATS, value_of

# Ulps, and the least size of an ulp for functions whose error is absolute near their zeros.
TOLERANCES = {name: allowance for pattern, allowance in {
    "<rcp|sqrt|rsqrt|ex2>.approx<|.ftz>.f32": (3, 0),
    "div<.approx|.full><|.ftz>.f32": (3, 0),
    "lg2.approx<|.ftz>.f32": (4, 2**-23),
    "<sin|cos>.approx<|.ftz>.f32": (4, 2**-23),
    "tanh.approx.f32": (256, 0),
    "<tanh.approx.f16|tanh.approx.bf16|ex2.approx.f16|ex2.approx.ftz.bf16>": (2, 0),
    "rsqrt.approx.f64": (4, 0),
    "<rsqrt|rcp>.approx.ftz.f64": (2**33, 0),  # only the upper word is computed
}.items() for name in expand(pattern)}


def distance(case: Case, result: int, recorded: int) -> float:
    """In ulps of the recorded value. NaNs, infinities and the sign of a zero must be the same."""
    kind = case.results["d"]
    got, wanted = value_of(kind, result), value_of(kind, recorded)
    if not math.isfinite(got - wanted) or got == wanted:
        return 0 if result == recorded else math.inf
    least = TOLERANCES[case.name][1]
    exponent_bits, fraction_bits = FLOATS[kind]
    normal = max(abs(wanted), 2.0**(2 - 2**(exponent_bits - 1)))
    return abs(got - wanted) / max(math.ldexp(1, math.frexp(normal)[1] - 1 - fraction_bits), least)

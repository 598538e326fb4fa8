#!/usr/bin/env python3
"""Compares the micro-ops of programs' kernels with their cubins' instructions, unit by unit.

Usage: compare_mix.py [--simtlm COMMAND] [--platform NAME] PROGRAM...
Needs NVIDIA's cuobjdump and nvdisasm on the PATH. Each cell is micro-ops/instructions.
"""
import argparse
import collections
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

Mix = collections.Counter[str]

# The first pattern that matches the start of an opcode gives its unit.
UNITS = {
    "uniform": r"U[A-Z]|R2UR|VOTEU",
    "tensor": r"[HIDB]MMA",
    "fp32": r"FADD|FMUL|FFMA",
    "fp64": r"D[A-Z]{3}",
    "half": r"H(ADD|MUL|FMA|SET|MNMX)",
    "sfu": r"MUFU|FCHK",
    "convert": r"[FI]2[FI](\.|$)|FRND|POPC|FLO|BREV|S2U?R|REDUX",
    "branch": r"BRA|BRX|BSSY|BSYNC|BMOV|BREAK|BAR|EXIT|CALL|RET|WARPSYNC|YIELD|NANOSLEEP",
    "load_store": r"LD|ST|ATOM|RED|SHFL|MATCH|TEX|TLD|SU[A-Z]|MEMBAR|CCTL",
    "int": r"",
}


def unit_of(opcode: str, architecture: int) -> str:
    if opcode.startswith("IMAD"):  # see docs/lowering.md on the doubled FP32 pipe
        multiplies = not re.match(r"IMAD\.(MOV|SHL|IADD|X)", opcode)
        return "int" if multiplies and architecture >= 86 else "fp32"
    return next(unit for unit, pattern in UNITS.items() if re.match(pattern, opcode))


def mixes_in(listing: str, architecture: int) -> dict[str, Mix]:
    """By kernel. Leaves out padding, and the slow paths of divisions and roots with their calls."""
    mixes: dict[str, Mix] = {}
    mix = Mix()
    for name, code in re.findall(r"^(\.text\.\S+|\$\S+):$(.*?)(?=^\.text\.|^\$|\Z)", listing,
                                 re.M | re.S):
        if name.startswith(".text."):
            mix = mixes[name.removeprefix(".text.")] = Mix()
        elif "$__internal" in name or "$__cuda" in name:
            continue
        code = re.sub(r"^(\.L_x_\d+):\s+(/\*\w+\*/\s+)?BRA `\(\1\).*", "", code,
                      flags=re.M | re.S)
        code = re.sub(r"(BRA[^\n]*\n)((?!.*BRA|\.L).*\n)*.*CALL.*slowpath.*\n((?!\.L).*\n)*", r"\1",
                      code)
        for guard, opcode in re.findall(r"^\s*(?:/\*\w+\*/\s+)?(@\S+ +)?([A-Z][\w.]*)", code, re.M):
            mix["int" if guard.startswith("@!PT") else unit_of(opcode, architecture)] += 1
    return mixes


def output_of(*command: object, folder: str = ".") -> str:
    return subprocess.run([str(word) for word in command], cwd=folder, check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def compare(program: Path, simtlm: str, platform: str) -> None:
    table = output_of(simtlm, "check", "--mix", "--platform", platform, program).splitlines()
    columns = table[0].split()
    rows = [dict(zip(columns, line.split())) for line in table[1:-1]]
    real: dict[tuple[str, str], Mix] = {}
    with tempfile.TemporaryDirectory() as folder:
        output_of("cuobjdump", "-xelf", "all", program.resolve(), folder=folder)
        for target in {row["cubin_for"] for row in rows} - {"-"}:
            for cubin in Path(folder).glob(f"*.{target}.cubin"):
                mixes = mixes_in(output_of("nvdisasm", "-c", cubin), int(target[3:]))
                real.update({(name, target): mix for name, mix in mixes.items()})
    for row in rows:
        if mix := real.get((row["kernel"], row["cubin_for"])):
            cells = [f"{row[unit]}/{mix[unit]}" for unit in UNITS]
            print(*(cell.rjust(10) for cell in [f"{row['micro_ops']}/{mix.total()}", *cells]),
                  row["kernel"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simtlm", default="simtlm")
    parser.add_argument("--platform", default="v100")
    parser.add_argument("programs", metavar="PROGRAM", nargs="+", type=Path)
    arguments = parser.parse_args()
    for tool in (arguments.simtlm, "cuobjdump", "nvdisasm"):
        if shutil.which(tool) is None:
            sys.exit(f"compare_mix.py: cannot find {tool}")
    print(*(title.rjust(10) for title in ["all", *UNITS]), "kernel")
    try:
        for program in arguments.programs:
            compare(program, arguments.simtlm, arguments.platform)
    except subprocess.CalledProcessError as error:
        sys.exit(f"compare_mix.py: {error}")


if __name__ == "__main__":
    main()

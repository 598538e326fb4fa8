#!/usr/bin/env python3
"""Records what a GPU's instructions compute, or compares a GPU with such a record.

Run it as it is on a card, or under `simtlm run` to simulate one.
"""
import argparse
import hashlib
import sys
from array import array
from pathlib import Path
from typing import Sequence

from case import Case, expand
from driver import DriverError, Gpu
from families import FAMILIES
from tolerances import TOLERANCES, distance
from values import Dice

HEADER = "# simtlm instruction record, format 1"
# Of an approximate case, a short record keeps the first rows and a spread of the rest.
FIRST_ROWS, SPREAD_WORDS = 40, 64


class RecordError(Exception):
    pass


def digest(results: "array[int]") -> str:
    return hashlib.sha256(results.tobytes()).hexdigest()[:12]


def sample(case: Case, count: int) -> Sequence[int]:
    first = FIRST_ROWS if len(case.sources) == 1 else 0
    return [*range(first), *range(first, count, (count - first) // SPREAD_WORDS | 1)]


def entry(case: Case, results: "array[int]", full: bool) -> str:
    """`digest HEX`, `sample HEX...` or `all HEX...`."""
    if full:
        return "all " + " ".join(f"{word:x}" for word in results)
    if case.name not in TOLERANCES:
        return "digest " + digest(results)
    return "sample " + " ".join(f"{results[n]:x}" for n in sample(case, len(results)))


def difference(case: Case, results: "array[int]", recorded: str) -> str | None:
    form, *words = recorded.split()
    if form == "digest":
        return None if words == [digest(results)] else "the results have another digest"
    places = range(len(results)) if form == "all" else sample(case, len(results))
    if len(places) != len(words):
        return "the record has another number of results"
    rows, width = case.rows(), len(case.results)
    wrong = [(n, want) for n, want in zip(places, (int(word, 16) for word in words))
             if results[n] != want]
    if wrong and case.name in TOLERANCES:
        ulps = {n: distance(case, results[n], want) for n, want in wrong}
        print(f"{case.name}: up to {max(ulps.values()):.3g} ulp away")
        wrong = [(n, want) for n, want in wrong if ulps[n] > TOLERANCES[case.name][0]]
    if not wrong:
        return None
    n, want = wrong[0]
    return (f"{len(wrong)} of {len(places)} differ; from {' '.join(map(hex, rows[n // width]))}, "
            f"{list(case.results)[n % width]} is {results[n]:#x} and not {want:#x}")


def write(gpu: Gpu, family: str, path: Path, full: bool) -> None:
    lines = [f"{case.name}\t{entry(case, gpu.run(case), full)}" for case in FAMILIES[family]()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([HEADER, *lines, ""]))


def lines_of(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig", errors="replace").splitlines()


def read(path: Path) -> dict[str, str]:
    lines = lines_of(path)
    if lines[:1] != [HEADER]:
        raise RecordError(f"{path}:1: expected '{HEADER}'")
    entries = {}
    for number, line in enumerate(lines[1:], 2):
        name, _, recorded = line.partition("\t")
        form, _, words = recorded.partition(" ")
        if form in ("digest", "sample", "all") and set(words) <= set("0123456789abcdef "):
            entries[name] = recorded
        elif line.strip():
            raise RecordError(f"{path}:{number}: expected a case, a tab, and its results")
    return entries


def known_differences(path: Path) -> dict[str, str]:
    """The reason for each case that is expected to differ from a record."""
    reasons: dict[str, str] = {}
    for number, line in enumerate(lines_of(path) if path.exists() else [], 1):
        pattern, _, reason = (part.strip() for part in line.strip().partition("\t"))
        if not pattern or pattern.startswith("#"):
            continue
        if not reason:
            raise RecordError(f"{path}:{number}: expected a case, a tab, and why it differs")
        reasons |= dict.fromkeys(expand(pattern), reason)
    return reasons


def check(gpu: Gpu, family: str, path: Path) -> bool:
    entries, known = read(path), known_differences(path.with_suffix(".known.txt"))
    cases = {case.name: case for case in FAMILIES[family]()}
    agreeing = excused = 0
    names = cases | entries | known
    for name in names:
        if name not in cases or name not in entries:
            print(f"{name}: {'not in the record' if name in cases else 'no such case'}")
            continue
        problem = difference(cases[name], gpu.run(cases[name]), entries[name])
        if problem and name in known:
            excused += 1
            print(f"{name}: {problem} (known: {known[name]})")
        elif problem or name in known:
            print(f"{name}: {problem or 'agrees, but is listed as a known difference'}")
        else:
            agreeing += 1
    print(f"{family}: {agreeing} of {len(names)} cases agree"
          + (f", and {excused} are known to differ" if excused else ""))
    return agreeing + excused == len(names)


def recorded_families(folder: Path) -> list[str]:
    """A record may have been written in part, or before a family existed."""
    found = [family for family in FAMILIES if (folder / f"{family}.txt").exists()]
    if not found:
        raise RecordError(f"{folder}: it has no record, such as integer.txt")
    for family in FAMILIES:
        if family not in found:
            print(f"{family}: not recorded, so not checked")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=("write", "write-full", "check"),
                        help="a full record has every result, so `check` can say which differ")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--family", choices=FAMILIES, action="append", help="default: all")
    parser.add_argument("--seed", default="",
                        help="a word that picks other random inputs; `check` needs the record's")
    arguments = parser.parse_args()
    Dice.salt = arguments.seed
    try:
        gpu, agrees, checks = Gpu(), True, arguments.action == "check"
        families = arguments.family or (recorded_families(arguments.folder) if checks else FAMILIES)
        for family in families:
            path = arguments.folder / f"{family}.txt"
            if checks:
                agrees &= check(gpu, family, path)
            else:
                write(gpu, family, path, arguments.action == "write-full")
    except (OSError, DriverError, RecordError) as error:
        print(f"record: {error}", file=sys.stderr)
        return 2
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())

"""Usage: test_recorder.py SIMTLM RECORDER"""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Callable

SIMTLM, RECORDER = sys.argv[1:3]


class Recorder(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def record(self, action: str, *options: str, status: int = 0, vectors: str = "") -> str:
        result = subprocess.run(
            [SIMTLM, "run", "--platform", "a100", "--mode", "functional", "--threads", "1", "--",
             sys.executable, "-B", RECORDER, action, str(self.folder), *options],
            env=os.environ | {"SIMTLM_HOST_VECTORS": vectors}, text=True, capture_output=True)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def alter(self, family: str, name: str, index: int, change: Callable[[int], int]) -> None:
        """Changes one of a case's recorded words."""
        path = self.folder / f"{family}.txt"
        before, found, rest = path.read_text().partition(f"\n{name}\t")
        line, _, after = rest.partition("\n")
        form, *words = line.split()
        words[index] = f"{change(int(words[index], 16)):x}"
        path.write_text(f"{before}{found}{form} {' '.join(words)}\n{after}")

    def test_every_case_gives_the_same_bits_with_any_host_vectors(self) -> None:
        self.record("write", vectors="baseline")
        self.assertNotIn("ulp away", self.record("check"))
        self.record("check", "--family=matrix", vectors="avx2")

    def test_finds_a_changed_result(self) -> None:
        self.record("write", "--family=atomic")
        self.alter("atomic", "atom.global.inc.u32", 0, lambda digest: digest ^ 1)
        self.assertIn("atom.global.inc.u32: the results have another digest",
                      self.record("check", "--family=atomic", status=1))
        self.record("write-full", "--family=atomic")
        self.alter("atomic", "atom.global.add.u32", 3, lambda _: 7)  # the sum of 0 and 1
        self.assertIn("from 0x0 0x1, e is 0x1 and not 0x7",
                      self.record("check", "--family=atomic", status=1))

    def test_a_known_difference_must_differ(self) -> None:
        family, known = "--family=warp", self.folder / "warp.known.txt"
        self.record("write", family)
        self.alter("warp", "match.any.sync.b32 d, a, -1", 0, lambda digest: digest ^ 1)
        for text, status, message in (
                ("# why\n\nmatch.any.sync.b32 d, a, -1\todd\n", 0, "digest (known: odd)"),
                (" # why\n match.any.sync.b32 d, a, -1 \t\todd\n", 0, "digest (known: odd)"),
                ("match.any.sync<.b32|.b64> d, a, -1\todd\n", 1, ".b64 d, a, -1: agrees, but"),
                ("match.any.sync.b32 d, a, -1\todd\nadd\todd\n", 1, "add: no such case"),
                ("match.any.sync.b32 d, a, -1\n", 2, "warp.known.txt:1: expected")):
            known.write_text(text)
            self.assertIn(message, self.record("check", family, status=status))

    def test_checks_the_families_that_a_record_has(self) -> None:
        self.assertIn("it has no record", self.record("check", status=2))
        self.record("write", "--family=warp")
        report = self.record("check")
        self.assertIn("underflow: not recorded", report)
        self.assertIn("warp: 50 of 50", report)

    def test_a_seed_picks_other_inputs(self) -> None:
        self.record("write", "--family=warp", "--seed=other")
        self.record("check", "--family=warp", "--seed=other")
        self.assertIn("another digest", self.record("check", "--family=warp", status=1))

    def test_allows_approximations_their_ulps_but_not_another_zero(self) -> None:
        family, one = "--family=approximate", 18  # the row whose input is 1.0
        self.record("write", family)
        self.alter("approximate", "ex2.approx.f32", one, lambda two: two + 3)
        self.assertIn("ex2.approx.f32: up to 3 ulp away", self.record("check", family))
        self.alter("approximate", "ex2.approx.f32", one, lambda near: near + 1)
        self.alter("approximate", "sqrt.approx.f32", 1, lambda _: 0)
        report = self.record("check", family, status=1)
        self.assertIn("from 0x3f800000, d is 0x40000000 and not 0x40000004", report)
        self.assertIn("from 0x80000000, d is 0x80000000 and not 0x0", report)

    def test_refuses_a_broken_record(self) -> None:
        path, header = self.folder / "warp.txt", "# simtlm instruction record, format 1\n"
        self.assertIn("warp.txt", self.record("check", "--family=warp", status=2))
        for text, status, message in (("", 2, "warp.txt:1: expected"),
                                      (header + "add\tall xyz\n", 2, "warp.txt:2: expected"),
                                      (header + "add\tall 1\n", 1, "add: no such case"),
                                      (header, 1, "not in the record")):
            path.write_text(text)
            self.assertIn(message, self.record("check", "--family=warp", status=status))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

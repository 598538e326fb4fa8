"""Lowering stays close to ptxas on the bundled programs. Usage: SIMTLM PROGRAM..."""
import statistics
import subprocess
import sys
import unittest

SIMTLM, *PROGRAMS = sys.argv[1:]


def rows_of(program: str) -> list[dict[str, str]]:
    """For the architecture that the program was compiled for."""
    def table(*options: str) -> list[dict[str, str]]:
        titles, *lines, _ = subprocess.check_output([SIMTLM, "check", "--mix", *options, program],
                                                    text=True).splitlines()
        return [dict(zip(titles.split(), line.split())) for line in lines]

    target = table()[0]["cubin_for"].removeprefix("sm_")
    return table("--set", f"device.compute_capability={target[:-1]}.{target[-1]}")


class ResemblanceTest(unittest.TestCase):
    def test_counts_are_near_the_cubins(self) -> None:
        rows = [row for program in PROGRAMS for row in rows_of(program)]
        self.assertGreaterEqual(len(rows), len(PROGRAMS))
        # No bound holds below, since ptxas unrolls some loops many times over.
        for ours, real, typical, above in (("micro_ops", "cubin", 0.15, 0.3),
                                           ("registers", "cubin_registers", 0.25, 0.5)):
            errors = {row["kernel"]: int(row[ours]) / int(row[real]) - 1 for row in rows}
            self.assertLessEqual(statistics.median(map(abs, errors.values())), typical, errors)
            self.assertLessEqual(max(errors.values()), above, errors)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

"""A platform against its card: a few points of github.com/RRZE-HPC/gpu-benches."""
import csv
import subprocess
import sys
import unittest

SIMTLM, KERNELS, PLATFORM = sys.argv[1:4]

# Cycles by footprint in KiB, one on each plateau.
LATENCY = {
    "v100": {"19.2": 28.0, "1008.1": 212.1, "9494.6": 425.4},
    "a100": {"21.1": 33.1, "1086.6": 205.6, "31329.8": 412.9, "63642.6": 546.8},
}
# GB/s by kernel, at an eighth of full occupancy and at all of it.
BANDWIDTH = {
    "v100": {"init": (599, 897), "read": (263, 867), "scale": (426, 809)},
    "a100": {"read": (323, 1776), "scale": (579, 1737)},
}


def measure(program: str, column: str, *arguments: str) -> list[float]:
    done = subprocess.run([SIMTLM, "run", "--platform", PLATFORM, "--", f"{KERNELS}/{program}",
                           *arguments], capture_output=True, text=True, check=True)
    return [float(row[column]) for row in csv.DictReader(done.stdout.splitlines()[:-1])]


class Silicon(unittest.TestCase):
    def test_load_latency_on_each_plateau(self) -> None:
        silicon = LATENCY[PLATFORM]
        simulated = measure("pointer_chase", "cycles_per_load", *silicon)
        for got, cycles in zip(simulated, silicon.values(), strict=True):
            self.assertAlmostEqual(got, cycles, delta=0.1 * cycles)

    def test_bandwidth_at_low_and_full_occupancy(self) -> None:
        for kernel, (low, full) in BANDWIDTH[PLATFORM].items():
            got_low, got_full = measure("stream", "gb_per_s", kernel, "128x2", "1024x2")
            self.assertAlmostEqual(got_low, low, delta=0.2 * low, msg=kernel)
            self.assertAlmostEqual(got_full, full, delta=0.1 * full, msg=kernel)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

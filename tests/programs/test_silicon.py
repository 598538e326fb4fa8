"""The v100 platform against a real V100: a few points of github.com/RRZE-HPC/gpu-benches."""
import csv
import subprocess
import sys
import unittest

SIMTLM, KERNELS = sys.argv[1:3]


def measure(program, *arguments):
    done = subprocess.run([SIMTLM, "run", "--platform", "v100", "--", f"{KERNELS}/{program}",
                           *arguments], capture_output=True, text=True, check=True)
    return list(csv.DictReader(done.stdout.splitlines()[:-1]))


class V100(unittest.TestCase):
    def test_load_latency_on_each_plateau(self):
        silicon = {"19.2": 28.0, "1008.1": 212.1, "9494.6": 425.4}
        rows = measure("pointer_chase", *silicon)
        for row, cycles in zip(rows, silicon.values(), strict=True):
            self.assertAlmostEqual(float(row["cycles_per_load"]), cycles, delta=0.05 * cycles)

    def test_bandwidth_at_low_and_full_occupancy(self):
        silicon = {"128x2": {"init": 599, "read": 263, "scale": 426, "triad": 638},
                   "1024x2": {"init": 897, "read": 867, "scale": 809, "triad": 788}}
        rows = measure("stream", *silicon)
        for row, kernels, tolerance in zip(rows, silicon.values(), (0.25, 0.1), strict=True):
            for kernel, bandwidth in kernels.items():
                self.assertAlmostEqual(float(row[kernel]), bandwidth, delta=tolerance * bandwidth)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

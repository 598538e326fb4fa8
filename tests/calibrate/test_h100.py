"""The h100 platform against measurements/h100. With --table, prints docs/accuracy-h100.md's
figures for whole programs, which takes several minutes."""
import csv
import json
import statistics
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from command import ROOT, SIMTLM, CommandTest

CARD = ROOT / "measurements/h100"
# The quick suite's points under these names are all within the share given.
BENCHMARKS = {"fp32.fma.latency": 0.01, "sfu.rsqrt.latency": 0.01, "convert": 0.03, "tensor": 0.05,
              "shared.latency": 0.01, "atomic.shared.int": 0.04, "l1.latency": 0.01,
              "l2.latency": 0.01, "l2.write": 0.08, "dram.latency": 0.02, "dram.read": 0.2,
              "launch.kernel": 0.02}


def rows_of(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in file.read_text().splitlines() if line[0] != "#"))


def simulate(profile: Path, folder: Path) -> list[Any]:
    """The launches of the run that `profile`, PROGRAM.SCALE.csv, recorded."""
    program, scale = profile.stem.split(".")
    stats = folder / f"{profile.stem}.json"
    subprocess.run([SIMTLM, "run", "--platform=h100", "--stats", stats, "--",
                    SIMTLM.parents[1] / "kernels" / program, scale],
                   check=True, capture_output=True)
    return list(json.loads(stats.read_text())["kernels"])


def microseconds(profile: Path, launches: list[Any]) -> tuple[float, float]:
    """The card's and the platform's."""
    return (sum(float(row["gpu__time_duration.sum"]) for row in rows_of(profile)[1:]) / 1e3,
            sum(launch["time_s"] for launch in launches) * 1e6)


class H100(CommandTest):
    def test_microbenchmarks(self) -> None:
        self.simtlm("calibrate", "run", "--platform=h100", "--out=sim.csv", *BENCHMARKS)
        card = {(row["benchmark"], row["setting"]): float(row["value"])
                for row in rows_of(CARD / "microbench.csv")}
        for row in rows_of(self.folder / "sim.csv"):
            wanted = card[row["benchmark"], row["setting"]]
            share = min((share for name, share in BENCHMARKS.items()
                         if row["benchmark"].startswith(name)), default=0.005)
            self.assertAlmostEqual(float(row["value"]), wanted, delta=share * wanted, msg=row)

    def test_the_watts_of_steady_loops_are_priced_as_recorded(self) -> None:
        chosen = ("#", "benchmark,", "idle,", "fp64.add,", "l1.load128,")
        lines = (CARD / "watts.csv").read_text().splitlines(keepends=True)
        self.write("w.csv", "".join(line for line in lines if line.startswith(chosen)))
        rows = self.simtlm("calibrate", "price", "w.csv", "--platform=h100").stdout.splitlines()
        self.assertEqual(len(rows), 6)
        for _, card, platform, _ in map(str.split, rows[1:-1]):
            self.assertAlmostEqual(float(platform), float(card), delta=0.15 * float(card))
        self.refused(["calibrate", "price", "w.csv", "--set=sm.count=2"],
                     "v100 runs no fp64.add with sms=132")

    def test_a_bad_row_of_steady_loops_is_refused_with_its_line(self) -> None:
        for row, message in (("--full,,1,Glanes/s,300", "w.csv:3: no steady loop is called"),
                             ("sleep,sms=1 warps=1 lanes=32,1e-320,Glanes/s,130",
                              "w.csv:3: sleep needs a rate")):
            self.write("w.csv", f"# format: 1\nbenchmark,setting,value,unit,watts\n{row}\n")
            self.refused(["calibrate", "price", "w.csv"], message)

    def test_a_whole_program_and_its_profile(self) -> None:
        profile = CARD / "counters/blackscholes.8.csv"
        card, platform = microseconds(profile, simulate(profile, self.folder))
        self.assertAlmostEqual(platform, card, delta=0.15 * card)
        table = self.simtlm("calibrate", "counters", str(profile), "--stats", "blackscholes.8.json")
        self.assertRegex(table.stdout, r"l1.read_sectors +1 +360000 +360000 ")


def print_table(rows: dict[str, tuple[float, float]], unit: str) -> None:
    print(f"| Run | Card, {unit} | simtlm, {unit} | Error |")
    for name, (card, platform) in rows.items():
        print(f"| {name} | {card:.1f} | {platform:.1f} | {platform / card - 1:+.1%} |")
    errors = [abs(platform / card - 1) for card, platform in rows.values()]
    print(f"Mean {statistics.mean(errors):.1%}, median {statistics.median(errors):.1%}\n")


def print_tables(folder: Path) -> None:
    profiles = sorted(CARD.glob("counters/*.csv"))
    runs = {profile.stem: simulate(profile, folder) for profile in profiles}
    print_table({profile.stem: microseconds(profile, runs[profile.stem]) for profile in profiles},
                "us")
    watts = {row["benchmark"]: float(row["watts"]) for row in rows_of(CARD / "program_watts.csv")}
    print_table({name: (watts[name], runs[f"{name}.64"][0]["power_w"]) for name in watts}, "W")
    sys.stdout.flush()
    subprocess.run([SIMTLM, "calibrate", "counters", *profiles,
                    *(f"--stats={folder / name}.json" for name in runs)], check=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["--table"]:
        with tempfile.TemporaryDirectory() as scratch:
            print_tables(Path(scratch))
    else:
        unittest.main()

"""The microbenchmarks find what a platform file says, and an overlay says it again."""
import csv
import os
import re
import shutil
import subprocess
import unittest
from unittest import mock

from command import SIMTLM, CommandTest

CHANGES = {"clocks.core": "1250MHz", "sm.count": "4", "sm.blocks": "16", "l2.size": "3MiB",
           "sm.fp32.latency": "7", "sm.fp32.lanes": "32", "sm.fp64.lanes": "4",
           "sm.sfu.latency": "31", "sm.shared.latency": "27", "sm.l1.latency": "37",
           "sm.barrier_latency": "45", "dispatcher.launch_latency": "5us"}
BENCHMARKS = ["fp32.fma", "fp64.fma.throughput", "sfu.rsqrt.latency", "shared.latency",
              "l1.latency", "barrier", "launch.kernel"]


def readings(text: str) -> dict[tuple[str, str], float]:
    rows = csv.DictReader(line for line in text.splitlines() if not line.startswith("#"))
    return {(row["benchmark"], row["setting"]): float(row["value"]) for row in rows}


class Microbench(CommandTest):
    def measure(self, changes: dict[str, str], *arguments: str) -> str:
        sets = [f"--set={path}={value}" for path, value in changes.items()]
        return self.simtlm("calibrate", "run", *sets, *arguments).stdout

    def test_an_overlay_recovers_the_platform_that_was_measured(self) -> None:
        self.measure(CHANGES, "--out", "card.csv", *BENCHMARKS)
        card = readings((self.folder / "card.csv").read_text())
        for point, expected in [(("device.clock", ""), 1250), (("fp32.fma.latency", ""), 7),
                                (("fp32.fma.throughput", "warps=32"), 32),
                                (("shared.latency", "stride=1"), 27)]:
            self.assertAlmostEqual(card[point], expected, delta=0.03 * expected, msg=point)

        self.simtlm("calibrate", "overlay", "card.csv", "--platform", "v100", "--out", "card.yaml")
        overlay = (self.folder / "card.yaml").read_text()
        found = dict(re.findall(r"^(\w+\.[\w.]+): (\S+)  # \S+.* is \d", overlay, re.MULTILINE))
        self.assertEqual(found, CHANGES, overlay)
        again = readings(self.measure({}, "--platform", "card.yaml", *BENCHMARKS))
        self.assertEqual(again, card)

    def test_an_overlay_finds_the_memory_s_latencies_and_says_what_it_cannot(self) -> None:
        changes = {"l2.latency": "90", "dram.latency": "200"}
        card = self.measure(changes, "l2.latency", "dram.latency")
        self.write("card.csv", card + "fp32.fma.throughput,warps=32,4096,lanes/cycle\n")
        overlay = self.simtlm("calibrate", "overlay", "card.csv", "--platform", "v100", "--set",
                              "sm.fp32.lanes=128").stdout
        found = dict(re.findall(r"^([\w.]+): (\d+)  #", overlay, re.MULTILINE))
        for path, value in changes.items():
            self.assertAlmostEqual(int(found[path]), int(value), delta=2, msg=overlay)
        self.assertIn("sm.fp32.lanes: '128'  # from --set", overlay)
        self.assertIn("# sm.fp32.lanes was left alone", overlay)

    def test_an_overlay_finds_the_size_of_l1_but_never_takes_l2_for_it(self) -> None:
        def overlay(size: str) -> str:
            self.measure({"sm.l1.size": size}, "--platform=gtx480", "--out=card.csv", "chase")
            return self.simtlm("calibrate", "overlay", "card.csv", "--platform=gtx480").stdout

        (kib,) = re.findall(r"^sm.l1.size: (\d+)KiB", overlay("96KiB"), re.MULTILINE)
        self.assertAlmostEqual(int(kib), 96, delta=2)
        self.assertNotIn("sm.l1.size", overlay("48KiB"))  # shared memory takes all of that

    def test_an_overlay_keeps_a_removal_and_a_base_from_gpgpu_sim(self) -> None:
        self.write("card.csv", "benchmark,setting,value,unit\ndevice.sms,,3,count\n")
        self.simtlm("calibrate", "overlay", "card.csv", "--set", "power=null", "--out", "card.yaml",
                    "--platform", self.write("a.config", "-gpgpu_n_clusters 2"))
        table = self.simtlm("platforms", "card.yaml").stdout
        self.assertRegex(table, r"\nsm.count +3 ")
        self.assertNotIn("power.board", table)

    def test_an_overlay_passes_no_odd_reading_in_silence(self) -> None:
        header = "benchmark,setting,value,unit\n"
        command = ["calibrate", "overlay", "card.csv", "--platform", "gtx480"]
        self.write("card.csv", header + "device.clock,,1.4,GHz\n")
        self.refused(command, "card.csv: device.clock is in GHz, but in MHz for gtx480")
        self.write("card.csv", header + "device.sms,,-3,count\n")
        self.assertIn("# sm.count was left alone", self.simtlm(*command).stdout)

    def test_the_whole_suite_runs_on_the_oldest_platform(self) -> None:
        self.measure({}, "--platform", "fx5600", "--out", "card.csv")
        points = readings((self.folder / "card.csv").read_text())
        # Eight lanes, and 384 bits at 1600 MT/s.
        self.assertAlmostEqual(points["fp32.fma.throughput", "warps=16"], 8, delta=0.3)
        self.assertLess(points["dram.write", "warps=24"], 76.8)
        table = self.simtlm("calibrate", "compare", "card.csv", "--platform", "fx5600").stdout
        self.assertIn("Mean absolute error: 0.0%", table)

    def test_skips_what_the_device_lacks(self) -> None:
        text = self.measure({}, "--platform", "gtx480", "shuffle", "tensor", "atomic.shared.int")
        self.assertIn("# skipped: shuffle.latency needs compute capability 3.0", text)
        points = readings(text)
        self.assertNotIn(("tensor.wmma.latency", ""), points)
        self.assertAlmostEqual(points["atomic.shared.int", "stride=1"],
                               32 * points["atomic.shared.int", "stride=32"], delta=0.1)

    def test_failures_name_their_cause(self) -> None:
        self.refused(["calibrate", "run", "fp128"], "no benchmark starts with 'fp128'")
        self.refused(["calibrate", "run", "--out", ""], "--out needs a file's name")
        self.refused(["calibrate", "run", "--platform", "v9"], "unknown platform 'v9'")
        with mock.patch.dict(os.environ, CUDA_VISIBLE_DEVICES=""):
            done = self.simtlm("calibrate", "run", "--gpu", status=2)
        self.assertRegex(done.stderr, "there is no GPU to run on|libcudart.*cannot open")

    def test_a_tree_elsewhere_uses_its_own_program(self) -> None:
        (self.folder / "bin").mkdir()
        command = [shutil.copy(SIMTLM, self.folder / "bin"), "calibrate", "run", "--gpu"]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertIn("libexec/simtlm/microbench: the microbenchmarks are not there", done.stderr)
        (self.folder / "libexec/simtlm").mkdir(parents=True)
        (self.folder / "libexec/simtlm/microbench").symlink_to(shutil.which("echo") or "")
        for words in (["--full", "fp32"], ["fp32"]):  # a card always gets the full suite
            done = subprocess.run([*command, *words], capture_output=True, text=True)
            self.assertEqual(done.stdout, "fp32 --full\n")

    @mock.patch.dict(os.environ, LD_LIBRARY_PATH=os.environ["MOCK_NVML_FOLDER"])
    def test_steady_loops_get_their_watts(self) -> None:
        self.write("milliwatts", "250000")
        program = SIMTLM.parents[1] / "libexec/simtlm/microbench"
        done = self.simtlm("calibrate", "watts", "--", str(SIMTLM), "run", "--set", "sm.count=2",
                           "--", str(program), "--steady", "0", "idle", "fp64.fma")
        self.assertRegex(done.stdout, r"\nidle,sms=0,0,Glanes/s,250.0,1001,1002,65\n"
                         r"fp64.fma,sms=2 warps=32 lanes=32,[\d.]+,Glanes/s,250.0,1001,1002,65\n\Z")


if __name__ == "__main__":
    unittest.main()

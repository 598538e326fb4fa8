"""The results file, the summary, and the commands that only print."""
import json
import os
import subprocess
import unittest

from command import PTX_HEADER, ROOT, SAXPY, SIMTLM, CommandTest


class Results(CommandTest):
    def test_shipped_workloads_pass(self) -> None:
        workloads = sorted(ROOT.glob("kernels/*.yaml"))
        self.assertGreaterEqual(len(workloads), 5)
        for workload in workloads:
            for mode in ("timing", "functional"):
                with self.subTest(workload=workload.name, mode=mode):
                    self.assertEqual(self.simtlm("run", "--mode", mode, str(workload)).stdout, "")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_shipped_workloads_catch_a_wrong_kernel(self) -> None:
        for name, right, wrong in [
            ("saxpy", "fma.rn.f32 \t%f4, %f2, %f1, %f3", "fma.rn.f32 \t%f4, %f3, %f1, %f2"),
            ("sgemm", "%tid.y", "%tid.x"),
            ("reduce", "shfl.sync.down", "shfl.sync.up"),
            ("histogram", ".add.u32", ".max.u32"),
            ("transpose", "%ctaid.y", "%ctaid.z"),
        ]:
            ptx = (ROOT / f"kernels/{name}.ptx").read_text()
            self.write(f"{name}.ptx", ptx.replace(right, wrong))
            workload = self.write("w.yaml", (ROOT / f"kernels/{name}.yaml").read_text())
            done = self.simtlm("run", "--mode", "functional", workload, status=3)
            self.assertIn("but should be", done.stderr)

    def test_fields_of_a_timed_run(self) -> None:
        results = self.results("--threads", "2", "--set", "l2.size=3 MB", SAXPY)
        self.assertEqual([results[key] for key in ("format", "platform", "mode", "status")],
                         [1, "v100", "timing", 0])
        self.assertEqual(f"simtlm {results['version']}\n", self.simtlm("--version").stdout)
        self.assertEqual(results["resolved_platform"]["l2.size"], "3MiB")
        self.assertEqual(results["host"]["threads"], 2)
        for key in ("wall_s", "cpu_s", "peak_rss_mb"):
            self.assertGreater(results["host"][key], 0)

        kernel, = results["kernels"]
        self.assertEqual(kernel["name"], "saxpy(int, float, float const*, float const*, float*)")
        self.assertEqual((kernel["grid"], kernel["block"]), ([391, 1, 1], [256, 1, 1]))
        # Two arrays of 100000 floats are read and one is written, in 32-byte sectors.
        self.assertEqual(kernel["l1"]["read_sectors"], 25000)
        self.assertEqual(kernel["l2"]["write_sectors"], 12500)
        self.assertLessEqual({"read_bytes", "write_bytes"}, kernel["dram"].keys())
        self.assertEqual((kernel["shared"]["requests"], kernel["shared"]["wavefronts"]), (0, 0))
        self.assertGreater(sum(kernel["stalls"].values()), 0)
        cycles = kernel["cycles"]
        self.assertAlmostEqual(kernel["ipc"], kernel["warp_instructions"] / cycles)
        self.assertAlmostEqual(kernel["thread_ipc"], kernel["ptx_thread_instructions"] / cycles)
        # 3125 warps each make three accesses, on 80 SMs of 32 lanes. Three idle ones may issue
        # them too.
        accesses = kernel["utilization"]["load_store"] * 80 * cycles
        self.assertAlmostEqual(accesses, 3 * 3125, delta=9.5)
        self.assertGreater(kernel["time_s"], cycles / 1380e6)
        self.assertFalse({"thread_instructions", "resident_warp_cycles", "active_sm_cycles",
                          "busy_lane_cycles"} & kernel.keys())

    def test_totals_and_occupancy(self) -> None:
        results = self.results(self.workload("quick, repeat: 3"))
        kernels, total = results["kernels"], results["total"]
        self.assertEqual([kernel["launch"] for kernel in kernels], [0, 1, 2])
        self.assertEqual([kernel["device"] for kernel in kernels], [0, 0, 0])
        self.assertEqual(total["cycles"], sum(kernel["cycles"] for kernel in kernels))
        self.assertEqual(total["ptx_warp_instructions"], 3 * 2)
        self.assertEqual(total["ptx_thread_instructions"], 3 * 64)
        self.assertEqual(total["active_lanes"], 32)
        self.assertTrue(1 / 64 <= total["occupancy"] <= 2 / 64, total["occupancy"])

    def test_a_functional_run_has_counts_but_no_cycles(self) -> None:
        results = self.results("--mode", "functional", SAXPY)
        for part in (results["kernels"][0], results["total"]):
            self.assertFalse({"cycles", "time_s", "ipc", "occupancy"} & part.keys())
            self.assertGreater(part["warp_instructions"], 0)

    def test_ptx_instructions_are_counted_as_written(self) -> None:
        # 3125 warps run all 23 instructions of saxpy, and three branch past 11 of them.
        for mode in ("timing", "functional"):
            with self.subTest(mode=mode):
                total = self.results("--mode", mode, SAXPY)["total"]
                self.assertEqual(total["ptx_warp_instructions"], 3125 * 23 + 3 * 12)
                self.assertEqual(total["ptx_thread_instructions"], 32 * (3125 * 23 + 3 * 12))

    def test_only_host_varies(self) -> None:
        first = self.results("--threads", "1", SAXPY)
        other_path = os.path.relpath(SAXPY, self.folder)
        second = self.results("--threads", "3", "--window", "7", other_path)
        self.assertEqual(second["host"]["window"], 7)
        self.assertEqual(first | {"host": 0}, second | {"host": 0})

    def test_odd_names_are_valid_json(self) -> None:
        (self.folder / "p.yaml").write_bytes(b'extends: v100\nname: a"\\\xff')
        self.assertEqual(self.results("--platform", "p.yaml", SAXPY)["platform"], 'a"\\\ufffd')

    def test_summary_groups_launches_and_shortens_names(self) -> None:
        name = "k" * 200
        ptx = f"{PTX_HEADER}.entry {name}() {{ ret; }}\n.entry quick() {{ ret; }}"
        workload = self.workload("quick", name, "quick", ptx=ptx)
        lines = self.simtlm("run", workload).stderr.splitlines()
        self.assertIn("3 kernel launches on v100", lines[0])
        self.assertEqual([(line.split()[2], line.split()[-1]) for line in lines[1:5]], [
            ("Calls", "Name"), ("2", "quick"), ("1", "k" * 37 + "..."), ("3", "(total)")])

    def test_an_unwritable_path_is_refused_before_the_run(self) -> None:
        endless = self.workload("spin")
        for path in ("gone/stats.json", ".", "k.ptx/stats.json"):
            self.refused(["run", "--stats", path, endless], f"cannot write '{path}'")
        self.refused(["run", "--stats", endless, endless], "would overwrite the input")

    def test_a_failed_write_is_reported(self) -> None:
        done = self.simtlm("run", "--stats", "/dev/full", self.workload("quick"), status=2)
        self.assertIn("cannot write '/dev/full'", done.stderr)

    def test_a_refused_run_keeps_the_old_results(self) -> None:
        self.write("stats.json", "[1]")
        self.assertEqual(self.results("gone.yaml", status=2), [1])
        self.assertEqual(os.listdir(self.folder), ["stats.json"])

    def test_results_go_through_a_symbolic_link(self) -> None:
        (self.folder / "link.json").symlink_to("stats.json")
        self.simtlm("run", "--stats", "link.json", self.workload("quick"))
        self.assertEqual(self.stats()["total"]["launches"], 1)

    def test_results_on_standard_output(self) -> None:
        args = ["run", "--stats", "/dev/stdout", self.workload("quick")]
        self.assertEqual(json.loads(self.simtlm(*args).stdout)["format"], 1)
        log = self.folder / self.write("log", "earlier\n")
        with log.open("a") as stream:
            subprocess.run([SIMTLM, *args], cwd=self.folder, stdout=stream,
                           stderr=subprocess.PIPE, check=True)
        self.assertTrue(log.read_text().startswith('earlier\n{\n  "format": 1'))

    def test_platforms(self) -> None:
        self.assertRegex(self.simtlm("platforms").stdout, r"(?m)^v100 +7\.0 +80 ")
        described = self.simtlm("platforms", "v100", "--set", "clocks.core=1GHz").stdout
        self.assertRegex(described, r"Peak FP32 +10240 GFLOP/s")  # 80 SMs * 64 lanes * 2
        self.assertRegex(described, r"Peak bandwidth +898 GB/s")  # 4096 bits * 877 MHz * 2
        self.assertRegex(described, r"sm\.scheduler\.policy +\w+ .*\(gto\|lrr\|two_level\)")

    def test_every_recorded_setting_can_be_set(self) -> None:
        workload = self.workload("quick")
        first = self.results(workload)
        settings = [f"--set={path}={value}" for path, value in first["resolved_platform"].items()
                    if path != "links"]
        self.assertEqual(first | {"host": 0}, self.results(*settings, workload) | {"host": 0})


if __name__ == "__main__":
    unittest.main()

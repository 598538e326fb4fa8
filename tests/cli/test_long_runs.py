"""--time-kernels and --max-instructions."""
import unittest
from typing import Any

from command import KERNELS, SAXPY, CommandTest

MODES = ("timing", "functional")
# Each of the two warps of `add` runs 3 instructions.
PTX = KERNELS + """\
.entry add(.param .u64 p) {
  .reg .b64 %a;
  ld.param.u64 %a, [p];
  red.global.add.u32 [%a], 1;
  ret;
}
"""


def timed_launches(results: Any) -> list[int]:
    return [kernel["launch"] for kernel in results["kernels"] if "cycles" in kernel]


class LongRunTest(CommandTest):
    def mixed(self) -> str:
        return self.workload("add, args: [x], repeat: 3", "quick", "add, args: [x], repeat: 2",
                             ptx=PTX, more="expect: {x: {constant: 320}}\n")

    def test_only_the_chosen_launches_are_timed(self) -> None:
        cases: dict[str, list[int]] = {"3": [3], "0,2-3": [0, 2, 3], "4-": [4, 5], "^qu.ck": [3],
                                       "add|other": [0, 1, 2, 4, 5], "9": []}
        for choice, launches in cases.items():
            with self.subTest(choice=choice):
                results = self.results("--time-kernels", choice, self.mixed())
                self.assertEqual(timed_launches(results), launches)
                total = results["total"]
                self.assertNotIn("cycles", total)
                self.assertEqual((total["launches"], total["ptx_warp_instructions"]), (6, 32))
                self.assertEqual(total["timed"]["launches"], len(launches))
                self.assertEqual(total["timed"]["cycles"],
                                 sum(kernel.get("cycles", 0) for kernel in results["kernels"]))

    def test_the_summary_says_what_was_not_timed(self) -> None:
        said = self.simtlm("run", "--time-kernels", "quick", self.mixed()).stderr
        self.assertIn("(timing 1 of them)", said)
        self.assertIn("the 5 that ran functionally, with 93.8%", said)
        self.assertIn("chose no launch",
                      self.simtlm("run", "--time-kernels", "absent", self.mixed()).stderr)

    def test_an_untimed_kernel_still_fails(self) -> None:
        for kernel, message in {"stuck": "deadlock", "poke, args: [x]": "thread",
                                "spin": "limit of 50000 cycles"}.items():
            done = self.simtlm("run", "--time-kernels", "0", "--max-cycles", "50000",
                               self.workload("quick", kernel), status=3)
            self.assertIn(message, done.stderr)

    def test_the_instruction_limit_stops_a_kernel_and_marks_it(self) -> None:
        workload = self.workload("quick", "spin", "quick", more="expect: {x: {constant: 7}}\n")
        for how in (["--mode", "timing"], ["--mode", "functional"], ["--time-kernels", "0"],
                    ["--time-kernels", "1"]):
            with self.subTest(how=how):
                results = self.results(*how, "--max-instructions", "5000", workload)
                self.assertEqual([kernel.get("unfinished") for kernel in results["kernels"]],
                                 [None, True])
                self.assertIn(results["total"]["ptx_warp_instructions"], (5000, 5001))
                self.assertEqual(results["stopped_at_instructions"], 5000)

    def test_the_stopping_point_is_the_same_for_any_threads_and_window(self) -> None:
        half = self.results(SAXPY)["total"]["ptx_warp_instructions"] // 2
        first, *others = (
            self.results(*how, "--max-instructions", str(half), SAXPY) | {"host": 0}
            for how in (["--threads", "1"], ["--threads", "3"], ["--window", "7"]))
        self.assertEqual(others, [first, first])
        self.assertIn(first["total"]["ptx_warp_instructions"] - half, range(1000))

    def test_a_limit_that_is_not_reached_changes_nothing(self) -> None:
        for mode in MODES:
            plain = self.results("--mode", mode, self.mixed()) | {"host": 0}
            limited = self.results("--mode", mode, "--max-instructions", "33", self.mixed())
            self.assertEqual(limited | {"host": 0}, plain)

    def test_the_instruction_limit_hides_no_failure(self) -> None:
        for mode in MODES:
            limited = ("run", "--mode", mode, "--max-instructions", "1000000")
            done = self.simtlm(*limited, self.workload("stuck"), status=3)
            self.assertIn("deadlock", done.stderr)
            self.simtlm(*limited, "--max-cycles", "1000", self.workload("spin"), status=3)

    def test_bad_values_are_refused(self) -> None:
        for flag, value, message in (
                ("--time-kernels", "5-2", "'5-2' is not a range"),
                ("--time-kernels", "1,,2", "'' is not a range"),
                ("--time-kernels", "1-2-3", "not a range"),
                ("--time-kernels", "9" * 30, "not a range"),
                ("--time-kernels", "", "--time-kernels"),
                ("--time-kernels", "add(", "not a regular expression"),
                ("--max-instructions", "0", "must be from 1"),
                ("--max-instructions", "many", "--max-instructions"),
                ("--host-clock", "simulate", "'simulated'")):
            self.refused(["run", flag, value, SAXPY], message)
        self.refused(["run", "--mode", "functional", "--time-kernels", "1", SAXPY], "times nothing")


if __name__ == "__main__":
    unittest.main()

"""`check --mix`, and register counts that are set by hand."""
import unittest

from command import SAXPY, CommandTest, PTX_HEADER

SQUARE = PTX_HEADER + """\
.entry square(.param .u64 p) {
  .reg .b64 %a, %x;
  ld.param.u64 %a, [p];
  ld.global.f64 %x, [%a];
  mul.f64 %x, %x, %x;
  st.global.f64 [%a], %x;
}
"""


class LoweringTest(CommandTest):
    def test_the_mix_counts_micro_ops_by_unit(self) -> None:
        titles, cells, verdict = self.simtlm("check", "--mix",
                                             self.write("k.ptx", SQUARE)).stdout.splitlines()
        row = dict(zip(titles.split(), cells.split()))
        names = ("kernel", "fp64", "load_store", "branch", "cubin")
        self.assertEqual([row[name] for name in names], ["square", "1", "2", "1", "-"])
        self.assertEqual(verdict, "k.ptx: ok")
        self.refused(["check", "--mix", SAXPY], "--mix needs a .ptx file or a compiled program")

    def test_the_last_matching_rule_sets_a_kernels_registers(self) -> None:
        workload = self.workload("quick", "poke, args: [x]", ptx=PTX_HEADER + """\
.entry quick() { ret; }
.entry poke(.param .u64 p) { ret; }
""")
        kernels = self.results("--registers", ".=40", "--registers", "^qu=200", workload)["kernels"]
        self.assertEqual([kernel["registers"] for kernel in kernels], [200, 40])

    def test_more_registers_leave_room_for_fewer_warps(self) -> None:
        few, many = (self.results("--registers", f"saxpy={count}", SAXPY)["kernels"][0]["cycles"]
                     for count in (16, 255))
        self.assertGreater(many, few)

    def test_a_rule_that_matches_nothing_is_reported(self) -> None:
        done = self.simtlm("run", "--registers", "quack=20", self.workload("quick"))
        self.assertIn("--registers quack=20 matched no kernel that ran", done.stderr)

    def test_a_count_that_is_cut_to_fit_is_reported(self) -> None:
        """G80 has 8192 registers for the block's 256 threads."""
        done = self.simtlm("run", "--platform", "fx5600", "--registers", "saxpy=100", SAXPY)
        self.assertRegex(done.stderr, r"warning: --registers gives 100 to saxpy.* only 32\n")

    def test_bad_rules_are_refused(self) -> None:
        for rule, message in (("saxpy", "expected a kernel's name and a count"),
                              ("=20", "expected a kernel's name and a count"),
                              ("saxpy=0", "from 1 to 255"), ("saxpy=2x", "from 1 to 255"),
                              ("(=20", "is not a regular expression")):
            self.refused(["run", "--registers", rule, SAXPY], message)
        self.refused(["run", "--platform", "gtx480", "--registers", "saxpy=64", SAXPY], "1 to 63")


if __name__ == "__main__":
    unittest.main()

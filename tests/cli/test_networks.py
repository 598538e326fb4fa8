"""Whole kernels on routed networks, and drawings of platforms."""
import json
import re
import unittest

from command import ROOT, CommandTest

HISTOGRAM = str(ROOT / "kernels/histogram.yaml")
SMALL = "extends: v100\nsm.count: 7\ntpc.count: 5\ngpc.count: 3\n"
ODD = "l2: {count: 3, size: 192KiB}\ndram.count: 3\n"
NETWORKS = {
    "two_level": "type: two_level",
    "ring": "type: ring, routers: 5",
    "mesh": "type: mesh, columns: 3, rows: 3, channels: [1, 4, 7]",
    "graph": "type: graph, edges: [a -> b, b -> c, c -> a latency=9, c -- d bytes=16]",
}


def documented_example() -> str:
    return (ROOT / "docs/networks.md").read_text().split("```yaml\n")[1].split("```")[0]


class Networks(CommandTest):
    def test_kernels_are_right_and_the_same_for_any_threads_and_window(self) -> None:
        for name, keys in NETWORKS.items():
            with self.subTest(name):
                text = f"{SMALL}{ODD}crossbar: {{{keys}, buffer: 1, queue: 1}}\n"
                run = ["--platform", self.write("p.yaml", text), HISTOGRAM]
                kernels = self.results("--threads", "1", *run)["kernels"]
                self.assertGreater(kernels[0]["crossbar"]["link_flits"], 0)
                again = self.results("--threads", "3", "--window", "7", *run)["kernels"]
                self.assertEqual(again, kernels)

    def test_the_documented_graph_runs(self) -> None:
        platform = self.write("p.yaml", documented_example())
        self.simtlm("run", "--threads", "1", "--platform", platform, HISTOGRAM)

    def test_set_removes_what_another_shape_would_refuse(self) -> None:
        args = ["check", self.write("p.yaml", "extends: v100\ncrossbar: {type: mesh, rows: 2}"),
                "--set", "crossbar.type=ring"]
        self.refused(args, "unknown key 'crossbar.rows'")
        self.simtlm(*args, "--set", "crossbar.rows=null")

    def test_set_takes_a_list_in_brackets_too(self) -> None:
        args = ["platforms", "v100", "--set", "crossbar.type=mesh", "--set"]
        self.assertEqual(self.simtlm(*args, "crossbar.channels=[1, 4-7]").stdout,
                         self.simtlm(*args, "crossbar.channels=1,4-7").stdout)

    def test_the_recorded_platform_is_a_platform_file(self) -> None:
        first = self.results("--platform", self.write("p.yaml", documented_example()), HISTOGRAM)
        recorded = self.write("recorded.yaml", json.dumps(first["resolved_platform"]))
        self.assertEqual(self.results("--platform", recorded, HISTOGRAM)["kernels"],
                         first["kernels"])

    def test_an_unknown_type_gets_the_choices(self) -> None:
        done = self.simtlm("check", "v100", "--set", "crossbar.type=torus", status=2)
        self.assertRegex(done.stderr, "'torus'; the choices are .* mesh, .* ring, ")

    def test_each_address_must_have_one_home(self) -> None:
        common = ("dispatcher.sms -> sm.dispatch, sm.port.host -> pcie.in, pcie.out -> host.in, "
                  "sm.port.out -> crossbar.in, copy_engine.memory -> crossbar.in, ")
        usual = "crossbar.out -> l2.in, l2.out -> dram.in"
        for blocks, links, message in [
            ("crossbar.count: 2", usual, "a GPU has one network, and 'crossbar' makes 2"),
            ("far: {type: ring}", "crossbar.out -> l2.in, l2.out -> far.in, far.out -> dram.in",
             "p.yaml:2:1: a GPU has one network, and 'far' makes 2"),
            ("", usual + ", crossbar.out -> crossbar.in", "lead from 'crossbar' back to it"),
            ("crossbar: {type: junction, count: 32, latency: null}", usual,
             "there are 32 of 'l2', so a network must share the addresses out"),
        ]:
            text = f"extends: v100\n{blocks}\nlinks: [{common}{links}]\n"
            self.refused(["check", self.write("p.yaml", text)], message)

    def test_a_bad_graph_is_refused_at_its_line(self) -> None:
        head = "extends: v100\ncrossbar:\n  type: graph\n  edges:\n    - a -> b\n"
        for rest, message in [
            ("    - b => a\n", "p.yaml:6:7: the edge 'b => a' must be"),
            ("    - b -> a bytes=8 bytes=9\n", "bytes=8 bytes=9' gives bytes twice"),
            ("    - b -> c\n", "p.yaml:4:3: no route takes requests from the router 'b' to 'a'"),
            ("    - b -> c\n    - c -> a\n  virtual_channels: 1\n",
             "p.yaml:8:3: crossbar.virtual_channels is 1, but with fewer than 2, requests can "
             "deadlock round a -> b -> c -> a"),
        ]:
            self.refused(["check", self.write("p.yaml", head + rest)], message)


class Drawing(CommandTest):
    def draw(self, text: str, *args: str) -> str:
        return self.simtlm("platforms", self.write("p.yaml", text), "--dot", *args).stdout

    def test_an_entry_is_one_node_with_its_count(self) -> None:
        text = self.draw(SMALL)
        self.assertRegex(text, r'(?s)cluster_\d+ \{\s+label="gpc × 3".*label="sm × 7 in all"')
        self.assertEqual(text.count("scheduler × 4"), 1)

    def test_two_levels_follow_the_gpcs(self) -> None:
        """Seven SMs lie in five TPCs as 2, 1, 2, 1, 1, and those in three GPCs as 2, 2, 1."""
        text = self.draw(SMALL, "--set", "crossbar.type=two_level")
        self.assertEqual(re.findall(r"sm\.port × (\d+)", text), ["3", "3", "1"])
        self.assertEqual(text.count("dir=none"), 4)  # with the copy engine's

    def test_names_stay_text(self) -> None:
        text = self.draw("extends: v100\nname: 'a\"]; b \\N &lt;'\ndescription: \"x\\ny\"\n")
        self.assertIn(r'label="a\"]; b \\N &amp;lt;\nx\\x0ay";', text)

    def test_it_needs_a_platform(self) -> None:
        self.refused(["platforms", "--dot"], "--dot needs a platform's name")


if __name__ == "__main__":
    unittest.main()

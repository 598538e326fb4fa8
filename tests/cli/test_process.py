"""Terminals, signals, and what passes through from a program."""
import os
import pty
import select
import signal
import subprocess
import unittest

from command import SIMTLM, TIMEOUT_S, CommandTest


class Process(CommandTest):
    def start(self, *args: str) -> tuple[subprocess.Popen[bytes], int]:
        """Starts a run whose stderr is a terminal, and returns the terminal's other end too."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        child = subprocess.Popen(
            [SIMTLM, "run", "--stats", "stats.json", *args], cwd=self.folder, stderr=terminal,
            env=os.environ | {"TERM": "xterm"}, start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        os.close(terminal)
        self.addCleanup(child.wait)
        self.addCleanup(child.kill)
        return child, screen

    def read_until(self, screen: int, text: bytes) -> bytes:
        shown = b""
        while text not in shown:
            self.assertTrue(select.select([screen], [], [], TIMEOUT_S)[0], shown)
            shown += os.read(screen, 4096)
        return shown

    def test_progress_shows_and_an_interrupt_keeps_finished_kernels(self) -> None:
        for mode, number in (("timing", signal.SIGINT), ("functional", signal.SIGTERM)):
            child, screen = self.start("--mode", mode, self.workload("quick", "spin"))
            self.read_until(screen, b"0% 0/1 blocks of spin")
            os.killpg(child.pid, number)
            self.assertIn(b"\x1b[Ksimtlm: interrupted", self.read_until(screen, b"quick"))
            self.assertEqual(child.wait(TIMEOUT_S), -number)
            self.assertEqual([kernel["name"] for kernel in self.stats()["kernels"]], ["quick"])
            self.assertEqual(self.stats()["status"], 128 + number)

    def test_no_progress_in_a_pipe(self) -> None:
        done = self.simtlm("run", "--max-cycles", "2e7", self.workload("spin"), status=3)
        self.assertNotIn("\x1b", done.stderr)


@unittest.skipUnless(list(SIMTLM.parent.parent.glob("lib/libcudart.so.*")), "built without CUDA")
class Program(CommandTest):
    def test_streams_arguments_and_status_pass_through(self) -> None:
        script = 'cat; printf "<%s>" "$@"; echo oops >&2; exit 7'
        done = self.simtlm("run", "--", "sh", "-c", script, "sh", "--help", "", "--", "[a,b]",
                           stdin="in ", status=7)
        self.assertEqual(done.stdout, "in <--help><><--><[a,b]>")
        self.assertTrue(done.stderr.startswith("oops\n"))

    def test_results_are_written_after_a_crash(self) -> None:
        results = self.results("--", "sh", "-c", "kill -KILL $$", status=128 + signal.SIGKILL)
        self.assertEqual((results["kernels"], results["total"]["cycles"]), ([], 0))

    def test_results_are_written_after_an_interrupt(self) -> None:
        script = "kill -TERM $PPID; exec sleep 100"
        results = self.results("--", "sh", "-c", script, status=-signal.SIGTERM)
        self.assertEqual(results["status"], 128 + signal.SIGTERM)

    def test_check_reads_the_ptx_in_a_program(self) -> None:
        program = SIMTLM.parent.parent / "kernels/saxpy"
        if not program.exists():
            self.skipTest("the bundled programs are not built")
        self.assertEqual(self.simtlm("check", str(program)).stdout, f"{program}: ok\n")
        said = self.simtlm("check", "--set", "sm.fp32.lanes=0", str(program), status=2).stderr
        self.assertRegex(said, r"saxpy\(PTX 1\):\d+:\d+: fma")


if __name__ == "__main__":
    unittest.main()

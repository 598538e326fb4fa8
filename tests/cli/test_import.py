"""GPGPU-Sim's configuration files. These describe no real GPU."""
import unittest
from typing import Any

from command import SAXPY, CommandTest

MODERN = """\
# A small GPU of Volta's kind
-gpgpu_compute_capability_major 7
-gpgpu_compute_capability_minor 2
-gpgpu_n_clusters 3 -gpgpu_n_cores_per_cluster 1
-gpgpu_n_mem 9
-gpgpu_n_mem 3  # the later one counts
-gpgpu_n_sub_partition_per_mchannel 2
-gpgpu_clock_domains 1000.0:1500.0:1250.5:500
-gpgpu_kernel_launch_latency 1500
-gpgpu_shader_registers 32768
-gpgpu_shader_core_pipeline 1280:32
-gpgpu_shader_cta 10
-gpgpu_num_sched_per_core 2
-gpgpu_max_insn_issue_per_warp 1
-gpgpu_sub_core_model 1
-gpgpu_scheduler two_level_active:6:0:1
-gpgpu_num_sp_units 2
-gpgpu_num_int_units 2
-gpgpu_num_dp_units 1
-ptx_opcode_latency_fp 5,9,5,6,40
-ptx_opcode_initiation_fp 2,2,2,2,4
-ptx_opcode_initiation_dp 16
-gpgpu_shmem_size 65536
-gpgpu_shmem_num_banks 32
-gpgpu_shmem_warp_parts 1
-gpgpu_adaptive_cache_config 1
-gpgpu_shmem_option 0,16,64
-gpgpu_cache:dl1 S:2:128:64,F:T:m:L:L,A:100:8,16:0,32
-gpgpu_l1_latency 25
-gpgpu_cache:dl2 S:16:128:12,L:B:m:L:P,A:50:4,32:0,64
-network_mode 2
-icnt_flit_size 40
-gpgpu_l2_rop_latency 100
-dram_latency 90
-gpgpu_dram_scheduler 0
-gpgpu_dram_buswidth 8
-gpgpu_dram_burst_length 4
-gpgpu_mem_addr_mapping dramid@9;0000RRRR.RRBBCCCC.CCCSSSSS
-gpgpu_dram_timing_opt "nbk=8:CCD=2:RRD=5:RCD=11:RAS=26:RP=13:RC=39:
                        CL=14:WL=3:CDLR=7:WR=9:nbkgrp=2:CCDL=3:RTPL=4"
-gpgpu_num_reg_banks 16
-visualizer_enabled
"""
MODERN_MEANS = {
    "device.compute_capability": "7.2", "clocks.core": "1GHz", "clocks.l2": "1250500kHz",
    "dispatcher.launch_latency": "1500ns", "sm.count": "3", "sm.warps": "40", "sm.blocks": "10",
    "sm.sub_cores": "2", "sm.scheduler.policy": "two_level", "sm.scheduler.dual_issue": "false",
    "sm.fp32.lanes": "32", "sm.fp32.latency": "5", "sm.int.lanes": "64", "sm.fp64.lanes": "2",
    "sm.fp64.shared": "true", "sm.tensor.lanes": "0", "sm.shared_size": "64KiB",
    "sm.l1.size": "80KiB", "sm.carveout.steps": "0KiB, 16KiB, 64KiB", "sm.l1.mshrs": "100",
    "sm.l1.replacement": "fifo", "sm.l1.latency": "25", "l2.count": "6", "l2.size": "144KiB",
    "l2.ways": "12", "l2.bytes_per_cycle": "64B", "crossbar.type": "crossbar",
    "crossbar.flit_bytes": "32B", "crossbar.latency": "75", "crossbar.interleave": "512B",
    "dram.count": "3", "merge.count": "3", "dram.latency": "45", "dram.policy": "fcfs",
    "dram.bus_bytes": "16B", "dram.burst_bytes": "32B", "dram.row_bytes": "2KiB",
    "dram.banks": "8", "dram.bank_groups": "2", "dram.timing.ccd": "3", "dram.timing.wtr": "7",
    "dram.timing.cl": "14", "dram.timing.rtp": "4",
}

# The spellings of version 3, with a core clock that is half of Fermi's shader clock.
OLD = """\
-gpgpu_ptx_force_max_capability 20
-gpgpu_n_clusters 2
-gpgpu_n_cores_per_cluster 2
-gpgpu_n_mem 2
-gpgpu_clock_domains 600:600:600:900
-gpgpu_shader_registers 32768
-gpgpu_num_sp_units 2
-gpgpu_num_sched_per_core 2
-ptx_opcode_latency_int 4,13,4,5,145
-gpgpu_cache:dl1 16:128:4,L:L:m:N:H,A:32:8,8
-gmem_skip_L1D 1
-rop_latency 90
-gpgpu_dram_timing_opt 4:2:7:12:21:13:34:9:4:5:13
-inter_config_file net.icnt
"""
OLD_MEANS = {
    "device.compute_capability": "2.0", "clocks.core": "1200MHz", "sm.count": "4",
    "sm.fp32.lanes": "32", "sm.int.runs_on": "fp32", "sm.int.latency": "8", "sm.l1.size": "8KiB",
    "sm.l1.fill": "line", "sm.load_store.cached": "read_only", "crossbar.latency": "45",
    "dram.banks": "4", "dram.timing.rrd": "7", "dram.bank_groups": "1",
}
NETWORKS = {
    "topology = fly; k = 4; n = 1;\nflit_size = 16; // bytes":
        {"crossbar.type": "two_level", "crossbar.link_bytes": "16B", "gpc.count": "2"},
    "topology=mesh;k=3;n=2;use_map=1;memory_node_map = {0, 4};routing_delay=0;num_vcs=3;":
        {"crossbar.type": "mesh", "crossbar.rows": "3", "crossbar.channels": "0, 4",
         "crossbar.requesters": "1, 2", "crossbar.hop_latency": "4",
         "crossbar.virtual_channels": "3"},
    "topology = torus; k = 4; n = 1; use_map = 0; num_vcs = 1;":
        {"crossbar.edges": "0 -- 1, 1 -- 2, 2 -- 3, 3 -- 0", "crossbar.channels": "2, 3",
         "crossbar.virtual_channels": "2"},
}


class Import(CommandTest):
    def run_on(self, platform: str, *args: str) -> Any:
        results = self.results("--threads", "1", "--platform", platform, *args, SAXPY)
        del results["host"]
        return results

    def expect(self, config: str, meaning: dict[str, str]) -> None:
        """The file has that meaning, and its YAML gives the very same results."""
        direct = self.run_on(self.write("gpgpusim.config", config))
        self.assertEqual({path: direct["resolved_platform"][path] for path in meaning}, meaning)
        converted = self.write("p.yaml", self.simtlm("import", "gpgpusim.config").stdout)
        self.assertEqual(self.run_on(converted), direct)

    def test_a_modern_file(self) -> None:
        self.expect(MODERN, MODERN_MEANS)

    def test_an_old_file_with_each_network(self) -> None:
        for text, meaning in NETWORKS.items():
            with self.subTest(text):
                self.write("net.icnt", text)
                self.expect(OLD, OLD_MEANS | meaning)

    def test_every_generation_has_a_base(self) -> None:
        for capability, base in [
                (11, "fx5600"), (13, "fx5800"), (21, "gtx480"), (35, "k10"), (52, "gtx980"),
                (60, "gtx1080ti"), (70, "v100"), (75, "rtx2060"), (80, "a100"), (89, "rtx3070"),
                (90, "h100")]:
            with self.subTest(base):
                text = (f"-gpgpu_ptx_force_max_capability {capability} -gpgpu_n_clusters 2\n"
                        "-gpgpu_n_mem 2 -gpgpu_n_sub_partition_per_mchannel 2\n")
                self.expect(text, {"sm.count": "6", "l2.count": "4", "device.gpus": "1"})
                self.assertIn(f"\nextends: {base}\n", (self.folder / "p.yaml").read_text())

    def test_set_goes_on_top(self) -> None:
        results = self.run_on(self.write("a.config", MODERN), "--set", "sm.count=5")
        self.assertEqual((results["platform"], results["resolved_platform"]["sm.count"]),
                         ("a", "5"))

    def test_a_variant_may_extend_one(self) -> None:
        (self.folder / "card").mkdir()
        config = self.write("card/a.config", MODERN)
        variant = self.write("card/p.yaml", "extends: a.config\nsm.count: 5\n")
        self.assertEqual(self.run_on(variant)["resolved_platform"],
                         self.run_on(config, "--set", "sm.count=5")["resolved_platform"])
        self.refused(["check", self.write("q.yaml", "extends: gone.config")],
                     "q.yaml:1:1: cannot read 'gone.config'")

    def test_leftovers_are_named_once(self) -> None:
        config = self.write("a.config", MODERN)
        for args in (["run", "--platform", config, SAXPY], ["check", config],
                     ["check", "--platform", config, config, SAXPY],
                     ["check", self.write("p.yaml", "extends: a.config")],
                     ["platforms", config], ["import", config]):
            with self.subTest(args[0]):
                done = self.simtlm(*args)
                self.assertEqual(done.stderr.count(
                    "no counterpart: -gpgpu_num_reg_banks -visualizer_enabled;"), 1)
                self.assertIn("in part: -gpgpu_scheduler -ptx_opcode_latency_fp", done.stderr)
        self.assertIn("\n#   -gpgpu_num_reg_banks 16\n", done.stdout)

    def test_bad_values_get_their_line(self) -> None:
        for line, message in [
            ("-gpgpu_n_mem six", "-gpgpu_n_mem is 'six', but must be a whole number from 1"),
            ("-gpgpu_n_mem", "-gpgpu_n_mem has no value"),
            ("gpgpu_n_mem 6", "found 'gpgpu_n_mem' where an option"),
            ("-gpgpu_shader_cta 5000", "sm.blocks is 5000, but must be from 1 to"),
            ("-gpgpu_clock_domains 1:2:3", "-gpgpu_clock_domains is '1:2:3', but must be CORE:"),
            ("-gpgpu_scheduler gtoo", "-gpgpu_scheduler is 'gtoo', but there is no such"),
            ("-gpgpu_cache:dl2 S:32:128", "-gpgpu_cache:dl2 is 'S:32:128', but must be a cache"),
            ("-gpgpu_shader_core_pipeline 2048:64", "-gpgpu_shader_core_pipeline is '2048:64'"),
            ("-gpgpu_dram_timing_opt RDC=3", "-gpgpu_dram_timing_opt is 'RDC=3', but 'RDC' is no"),
            ("-inter_config_file gone.icnt", "cannot read 'gone.icnt'"),
        ]:
            config = self.write("a.config", f"-gpgpu_n_clusters 2\n\n{line}\n")
            self.refused(["import", config], f"a.config:3:1: {message}")
        self.refused(["check", self.write("a.config", '-a "b\n-c d')], "1:4: this quote is not")
        self.refused(["check", self.write("a.config", "-a b")], "no option in this file describes")
        self.refused(["import", "v100"], "'v100' is not a .config file")

    def test_a_bad_network_file_gets_its_line(self) -> None:
        for text, message in [("k = 2\nn = 1;", "net.icnt:2:1: expected 'k = VALUE;'"),
                              ("k = 3; n = 1;", "net.icnt:2:1: k is '3', but 3 nodes cannot hold")]:
            self.write("net.icnt", "topology = mesh;\n" + text)
            self.refused(["check", self.write("a.config", OLD)], message)


if __name__ == "__main__":
    unittest.main()

# Ampere's topology with Hopper's figures. Where the values come from:
#   [sheet]   NVIDIA's H100 data sheet and white paper, from summaries of them
#   [driver]  what an H100 SXM reports: github.com/caps-tum/mt4g, sample_results
#   [guide]   the CUDA C++ Programming Guide, compute capability 9.0
#   [curves]  set to match github.com/RRZE-HPC/gpu-benches (latencies of a GH200, bandwidths of an
#             H100 PCIe)
#   [luo]     Luo et al. 2025, from summaries of it
# Every other value is an estimate, or is a100's.
format: 1
description: H100 SXM5, 80 GB (Hopper, 2022)
extends: a100

clocks:
  core: 1980MHz  # [driver]
  network: 1980MHz
  l2: 1620MHz  # an estimate that gives the 8200 GB/s of an H100 PCIe [curves]
  dram: 2619MHz  # [driver]

device:  # [driver]
  name: NVIDIA H100 80GB HBM3
  compute_capability: 9.0
  memory: 80GiB

gpc: {count: 8}  # [sheet]
tpc: {count: 66}  # [sheet]

sm:
  count: 132  # [driver]
  shared_size: 228KiB  # [driver]
  carveout.steps: [0B, 8KiB, 16KiB, 32KiB, 64KiB, 100KiB, 132KiB, 164KiB, 196KiB]  # [guide]
  fp32: {lanes: 128}  # [guide]
  fp64: {lanes: 64}  # [guide]
  tensor: {lanes: 256}  # twice Ampere's products in a cycle [sheet]
  # Of the 256 KiB array, a pointer chase finds 216 beside a carve-out of 32, and takes 32 cycles a
  # load. [curves]
  l1: {size: 248KiB, latency: 30}

crossbar: {latency: 108}  # with the L1's and the L2's, 280 cycles for a hit [curves]
l2:
  size: 50MiB  # [driver]
  latency: 26  # [curves]
  far_latency: 131  # 160 cycles of the core; an H800's is 156 [luo]

# HBM3 on a 5120-bit bus. The timings are v100's in nanoseconds, but for those that follow the bus,
# and for rfc, which is set to match the streams. [curves]
dram:
  latency: 290  # [curves]
  write_wait: 1500
  banks: 64
  bank_groups: 16
  refresh: per_bank  # stores reach 99% of the pins' rate [curves]
  timing: {rcd: 36, rp: 36, ras: 87, rc: 123, cl: 36, wl: 12, wr: 42, wtr: 24, rtp: 12, refi: 10210,
           rfc: 314}

copy_engine: {memory_bandwidth: 2800GB/s}
pcie: {bandwidth: 50GB/s}

# Power: docs/power.md has the method and the sources.
# Fitted to one kernel on an H200 [roofline], from v100's scaled to 4 nm. Mean error: 0.8%, and 1.0%
# on benchmarks held out.
power:
  voltages: [0.828V at 1151MHz, 0.839V at 1356MHz, 0.885V at 1560MHz, 0.929V at 1775MHz,
             1V at 1980MHz, 1.124V at 2339MHz]
  board: 19.7W
  leakage: 64.6mW
  sm_cycle: 107pJ
  dram_cycle: 8.21nJ
  issue: {awake: 12.5mW, awake_lane: 1.35mW, instruction: 109pJ, operand: 1.94pJ, int: 0.841pJ,
          fp32: 2.3pJ, fp64: 12.3pJ, half: 0.774pJ, sfu: 19.7pJ, convert: 1.26pJ, tensor: 8.29pJ,
          uniform: 0.055pJ, branch: 0.275pJ, load_store: 0.806pJ}
  shared: {wavefront: 228pJ}
  l1: {byte: 2.96pJ}
  network: {byte: 13.2pJ}
  l2: {byte: 13.2pJ}
  dram: {byte: 81.5pJ, activation: 1.01nJ}
  pcie: {byte: 80pJ}

# Volta's topology with Ampere's figures, and an L2 in two halves. Where the values come from:
#   [sheet]   NVIDIA's A100 data sheet and white paper, from summaries of them
#   [driver]  what an A100 reports: github.com/caps-tum/mt4g, sample_results
#   [guide]   the CUDA C++ Programming Guide, compute capability 8.0
#   [curves]  set to match github.com/RRZE-HPC/gpu-benches (gpu-latency, gpu-stream, gpu-l2-cache)
#   [sync]    measured on an A100 PCIe: github.com/burtscher/SyncPerformance
#   [isa]     Abdelkhalik et al. 2022, from summaries of it
#   [luo]     Luo et al. 2025, from summaries of it
# Every other value is an estimate, or is v100's.
format: 1
description: A100 SXM4, 80 GB (Ampere, 2020)
extends: v100

clocks:
  core: 1410MHz  # [driver]
  network: 1410MHz
  l2: 1080MHz  # one address takes an atomic every 1.305 cycles of the core [sync]
  dram: 1593MHz  # 2039 GB/s on 5120 bits [sheet]

device:  # [sheet]
  name: NVIDIA A100-SXM4-80GB
  compute_capability: 8.0
  memory: 80GiB

gpc: {count: 7}  # [sheet]
tpc: {count: 54}  # [sheet]

sm:
  count: 108  # [driver]
  shared_size: 164KiB  # [driver]
  shared_unit: 128B
  shared_reserved: 1KiB  # [guide]
  carveout: {steps: [0B, 8KiB, 16KiB, 32KiB, 64KiB, 100KiB, 132KiB]}  # [guide]
  half: {lanes: 128}  # [guide]
  tensor: {lanes: 128}  # twice Volta's products in a cycle [sheet]
  uniform: {lanes: 64}
  shared: {latency: 23}  # [isa]
  # Of the 192 KiB array, a pointer chase finds 152 beside a carve-out of 32, and takes 33 cycles a
  # load. [curves]
  l1: {size: 184KiB, latency: 31}

crossbar: {latency: 76}  # with the L1's and the L2's, 206 cycles for a hit [curves]
l2:
  count: 80  # [sheet]
  size: 40MiB  # [driver]
  latency: 16  # [curves]
  mshrs: 192
  bytes_per_cycle: 63  # 5420 GB/s [curves]
  far_latency: 113  # 148 cycles of the core [luo]

# HBM2e: five stacks of 16 pseudo-channels. The timings are v100's in nanoseconds, but for refresh.
dram:
  count: 80
  bus_bytes: 16
  latency: 232  # 551 cycles for a load [curves]
  queue: 64
  write_batch: 40
  write_wait: 900
  refresh: all_banks  # stores reach 93% of the pins' rate [curves]
  timing: {rcd: 22, rp: 22, ras: 53, rc: 75, cl: 22, wl: 7, wr: 25, wtr: 15, rtp: 7, rrd: 4, faw: 22,
           ccd: 4, rtw: 9, refi: 6210, rfc: 380}

copy_engine: {memory_bandwidth: 1740GB/s}  # [curves]
pcie: {bandwidth: 25GB/s}

# Power: docs/power.md has the method and the sources.
# Fitted to one kernel on A100s [roofline], from v100's scaled to 7 nm. Mean error: 2.5%, and 2.6%
# on benchmarks held out.
power:
  voltages: [0.828V at 819MHz, 0.839V at 966MHz, 0.885V at 1111MHz, 0.929V at 1264MHz,
             1V at 1410MHz, 1.124V at 1665MHz]
  board: 16.1W
  leakage: 78.5mW
  sm_cycle: 109pJ
  dram_cycle: 6.35nJ
  issue: {awake: 15.4mW, awake_lane: 1.47mW, instruction: 93pJ, operand: 1.44pJ, int: 1.13pJ,
          fp32: 2.12pJ, fp64: 16.6pJ, half: 1.05pJ, sfu: 26.6pJ, convert: 1.71pJ, tensor: 11.2pJ,
          uniform: 0.075pJ, branch: 0.371pJ, load_store: 1.09pJ}
  shared: {wavefront: 309pJ}
  l1: {byte: 3.95pJ}
  network: {byte: 17.1pJ}
  l2: {byte: 17.1pJ}
  dram: {byte: 63.1pJ, activation: 962pJ}
  pcie: {byte: 80pJ}

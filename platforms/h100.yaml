# Ampere's topology with Hopper's figures. Where the values come from:
#   [card]    set to match the named rows of measurements/h100/microbench.csv
#   [probe]   a single run on the same model, which measurements/h100/README.md gives
#   [driver]  what the card reports: measurements/h100/attributes.csv
#   [sheet]   NVIDIA's H100 data sheet and white paper, from summaries of them
#   [guide]   the CUDA C++ Programming Guide, compute capability 9.0
# Every other value is an estimate, or is a100's. None was set from a whole program.
format: 1
description: H100 SXM5, 80 GB (Hopper, 2022)
extends: a100

clocks:
  core: 1980MHz  # [driver]
  network: 1980MHz
  l2: 1707MHz  # [probe]
  dram: 2619MHz  # [driver]

device:  # [driver]
  name: NVIDIA H100 80GB HBM3
  compute_capability: 9.0
  memory: 81079MiB

gpc: {count: 8}  # [sheet]
tpc: {count: 66}  # [sheet]

sm:
  count: 132  # [driver]
  shared_size: 228KiB  # [driver]
  carveout.steps: [0B, 8KiB, 16KiB, 32KiB, 64KiB, 100KiB, 132KiB, 164KiB, 196KiB]  # [guide]
  fp32: {lanes: 128}  # [guide]
  fp64: {lanes: 64}  # [guide]
  half: {latency: 8}  # [card] half
  sfu: {latency: 17}  # [card] sfu
  convert: {latency: 17}  # [card] convert.to_int
  tensor: {lanes: 171, latency: 13}  # [card] tensor; only wgmma reaches the data sheet's 256
  branch: {latency: 13}  # [card] branch
  fence_latency: 363  # [card] fence.device after a store
  load_store: {address_lanes: 32}  # [card] l1.load32
  shared: {conflict_latency: 1, atomic_pass_cycles: 1}  # [card] shared.latency, atomic.shared
  l1: {size: 256KiB, latency: 30}  # [card] chase, l1.latency
  port: {write_bytes_per_cycle: 43}  # [card] l2.write from one SM

crossbar: {latency: 108, flit_bytes: 128}  # [card] l2.latency, l2.read from one SM
l2:
  size: 50MiB  # [driver]
  latency: 20  # [card] l2.latency
  bytes_per_cycle: 62  # [card] l2.read
  write_bytes_per_cycle: 29  # [card] l2.write
  atomic: {bytes_per_cycle: 19}  # [card] atomic.global
  far_latency: 155  # 180 cycles of the core [probe]

# HBM3 on a 5120-bit bus. The timings are v100's in nanoseconds, but for those that follow the bus,
# and for rfc.
dram:
  latency: 304  # [card] dram.latency
  write_wait: 1500
  banks: 64
  bank_groups: 16
  refresh: all_banks  # [card] dram.read
  timing: {rcd: 36, rp: 36, ras: 87, rc: 123, cl: 36, wl: 12, wr: 42, wtr: 24, rtp: 12, refi: 10210,
           rfc: 680}  # rfc: one load in twelve waits up to 250 ns [probe]

dispatcher: {latency: 144, launch_latency: 1610ns}  # [card] launch
copy_engine: {memory_bandwidth: 2800GB/s}
pcie: {bandwidth: 50GB/s}

# Power: docs/power.md has the method and the sources.
# Fitted to measurements/h100/watts.csv, from a fit to an H200 [roofline]. Mean error: 7.5%, and
# 10.2% on benchmarks held out.
power:
  voltages: [0.828V at 1151MHz, 0.839V at 1356MHz, 0.885V at 1560MHz, 0.929V at 1775MHz,
             1V at 1980MHz, 1.124V at 2339MHz]
  board: 28.8W
  leakage: 77.3mW
  sm_cycle: 175pJ
  dram_cycle: 12.4nJ
  issue: {awake: 10.9mW, awake_lane: 0.884mW, instruction: 98.9pJ, operand: 2.55pJ, int: 0.687pJ,
          fp32: 2.06pJ, fp64: 18.2pJ, half: 0.988pJ, sfu: 2.36pJ, convert: 1.17pJ, tensor: 13.2pJ,
          uniform: 0.055pJ, branch: 0.269pJ, load_store: 0.838pJ}
  shared: {wavefront: 269pJ}
  l1: {byte: 4.17pJ}
  network: {byte: 17.1pJ}
  l2: {byte: 17.1pJ}
  dram: {byte: 74.6pJ, activation: 922pJ}
  pcie: {byte: 80pJ}

# Volta's topology with Turing's figures. Where the values come from:
#   [vendor]  NVIDIA's figures, as tabulated in github.com/voidful/gpu-info-api
#   [guide]   the CUDA C++ Programming Guide, compute capability 7.5, at second hand
#   [isa]     measured on a TITAN RTX: github.com/NMSU-PEARL/GPUs-ISA-Latencies
#   [arch]    set to match an RTX 2070, the same chip: github.com/sjfeng1999/gpu-arch-microbenchmark
#   [sync]    set to match an RTX 2070 Super: github.com/burtscher/SyncPerformance
#   [mt4g]    set to match an RTX 2080 Ti: github.com/caps-tum/mt4g
#   [bench]   set to match an RTX 2060 and a Tesla T4 in github.com/krrishnarraj/clpeak
# Every other value is an estimate, or is v100's.
format: 1
description: GeForce RTX 2060, 6 GB (Turing, 2019)
extends: v100

clocks:
  core: 1680MHz  # boost [vendor]
  network: 1680MHz
  l2: 1680MHz
  dram: 1750MHz  # 14 GT/s [vendor]

device: {name: GeForce RTX 2060, compute_capability: 7.5, memory: 6GiB}

gpc: {count: 3}  # [vendor]
tpc: {count: 15}

sm:
  count: 30  # [vendor]
  blocks: 16  # [guide]
  warps: 32  # [guide]
  shared_size: 64KiB  # [guide]
  carveout: {steps: [32KiB]}  # [guide]
  barrier_latency: 22  # [sync]
  fp64: {lanes: 2, latency: 45, shared: true}  # [bench], [isa]
  uniform: {lanes: 64}
  load_store: {lanes: 16, shared: true}
  shared: {latency: 23}  # [arch]
  l1: {size: 96KiB, latency: 30}  # with shared memory [guide]; 32 cycles a load [arch]
  icache: {latency: 60}

crossbar: {latency: 90}  # 236 cycles for an L2 hit [arch]
l2: {count: 12, mshrs: 192, size: 3MiB, bytes_per_cycle: 40}  # [vendor], [mt4g]

# GDDR6 on a 192-bit bus [vendor], in channels of 16 bits.
dram:
  count: 12
  bus_bytes: 16
  burst_bytes: 32
  banks: 16
  bank_groups: 4
  row_bytes: 2KiB
  queue: 64
  write_batch: 40
  overhead: 9  # 307 GB/s [bench]
  latency: 180  # 472 cycles for a load [arch]
  timing: {rcd: 26, rp: 26, ras: 49, rc: 75, cl: 24, wl: 6, wr: 26, wtr: 10, rtp: 4, rrd: 8, faw: 32,
           ccd: 2, rtw: 4, refi: 3320, rfc: 110}

copy_engine: {memory_bandwidth: 280GB/s}

# Power: docs/power.md has the method and the sources.
# NOT MEASURED: v100's, of the same process, with GDDR6.
power:
  voltages: [0.828V at 976MHz, 0.839V at 1150MHz, 0.885V at 1323MHz, 0.929V at 1506MHz,
             1V at 1680MHz, 1.124V at 1984MHz]
  board: 14.5W
  leakage: 99.2mW
  sm_cycle: 131pJ
  dram_cycle: 2.96nJ
  issue: {awake: 19.7mW, awake_lane: 1.74mW, instruction: 107pJ, operand: 1.61pJ, int: 1.5pJ,
          fp32: 2.59pJ, fp64: 22.2pJ, half: 1.4pJ, sfu: 35.6pJ, convert: 2.29pJ, tensor: 15pJ,
          uniform: 0.1pJ, branch: 0.497pJ, load_store: 1.45pJ}
  shared: {wavefront: 413pJ}
  l1: {byte: 4.84pJ}
  network: {byte: 17.2pJ}
  l2: {byte: 17.2pJ}
  dram: {byte: 59.6pJ, activation: 885pJ}
  pcie: {byte: 80pJ}

# Turing's memory system with the consumer Ampere SM. Where the values come from:
#   [vendor]  NVIDIA's figures, as tabulated in github.com/voidful/gpu-info-api
#   [guide]   the CUDA C++ Programming Guide, compute capability 8.6, at second hand
#   [huerta]  measured on GA10x: Huerta et al., MICRO 2025
#   [laptop]  set to match the same chip in a laptop: github.com/YKTian-x2b/AmpereArchViaMicroBenchMark
#   [driver]  what the card reports: github.com/R100001/Programming-Massively-Parallel-Processors
# Every other value is an estimate, or is rtx2060's.
format: 1
description: GeForce RTX 3060, 12 GB (Ampere, 2021)
extends: rtx2060

clocks:
  core: 1777MHz  # boost [vendor]
  network: 1777MHz
  l2: 1777MHz
  dram: 1875MHz  # 15 GT/s [vendor]

device: {name: NVIDIA GeForce RTX 3060, compute_capability: 8.6, memory: 12GiB}

tpc: {count: 14}

sm:
  count: 28  # [vendor]
  warps: 48  # [guide]
  shared_size: 100KiB  # [guide]
  shared_unit: 128B
  shared_reserved: 1KiB  # [guide]
  carveout: {steps: [0B, 8KiB, 16KiB, 32KiB, 64KiB]}  # [guide]
  fp32: {lanes: 128, borrows_int: true}  # [guide]
  half: {latency: 5}  # [huerta]
  load_store: {queue: 5}  # with an operation every other cycle [huerta]
  l1: {size: 120KiB, latency: 31}  # of a 128 KiB array [huerta]; 33 cycles a load [laptop]
  ccache: {latency: 27}  # [huerta]

crossbar: {latency: 81}  # 219 cycles for an L2 hit [laptop]
l2: {size: 2304KiB, bytes_per_cycle: 63}  # [driver], where [vendor] says 3 MiB; [laptop]
dram: {latency: 250, overhead: 2}  # 515 cycles for a load, and 97% of the peak [laptop]

copy_engine: {memory_bandwidth: 335GB/s}
pcie: {bandwidth: 25GB/s}

# Power: docs/power.md has the method and the sources.
# NOT MEASURED: fitted to one kernel on the A40, of the same family [roofline].
power:
  voltages: [0.828V at 1032MHz, 0.839V at 1217MHz, 0.885V at 1400MHz, 0.929V at 1593MHz,
             1V at 1777MHz, 1.124V at 2099MHz]
  board: 18.1W
  leakage: 129mW
  sm_cycle: 239pJ
  dram_cycle: 6.14nJ
  issue: {awake: 23.5mW, awake_lane: 3.33mW, instruction: 114pJ, operand: 1.93pJ, int: 1.21pJ,
          fp32: 2.62pJ, fp64: 17.8pJ, half: 1.12pJ, sfu: 28.6pJ, convert: 1.84pJ, tensor: 12.1pJ,
          uniform: 0.08pJ, branch: 0.399pJ, load_store: 1.16pJ}
  shared: {wavefront: 332pJ}
  l1: {byte: 3.85pJ}
  network: {byte: 13.3pJ}
  l2: {byte: 13.3pJ}
  dram: {byte: 43.1pJ, activation: 871pJ}
  pcie: {byte: 80pJ}

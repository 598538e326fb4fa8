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

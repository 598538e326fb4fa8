# The RTX 3060's SM on a larger chip. The sources are named in rtx3060.yaml, and the latencies are
# that card's.
format: 1
description: GeForce RTX 3070, 8 GB (Ampere, 2020)
extends: rtx3060

clocks:
  core: 1725MHz  # boost [vendor]
  network: 1725MHz
  l2: 1725MHz
  dram: 1750MHz  # 14 GT/s [vendor]

device: {name: NVIDIA GeForce RTX 3070, memory: 8GiB}

gpc: {count: 6}  # [vendor]
tpc: {count: 23}
sm: {count: 46}  # [vendor]

# GDDR6 on a 256-bit bus. [vendor]
l2: {count: 16, size: 4MiB}  # [vendor]
dram: {count: 16}

copy_engine: {memory_bandwidth: 420GB/s}

# Power: docs/power.md has the method and the sources.
# NOT MEASURED: fitted to one kernel on the A40, of the same family [roofline].
power:
  voltages: [0.828V at 1002MHz, 0.839V at 1181MHz, 0.885V at 1359MHz, 0.929V at 1546MHz,
             1V at 1725MHz, 1.124V at 2038MHz]
  board: 24.1W
  leakage: 129mW
  sm_cycle: 239pJ
  dram_cycle: 8.18nJ
  issue: {awake: 23.5mW, awake_lane: 3.33mW, instruction: 114pJ, operand: 1.93pJ, int: 1.21pJ,
          fp32: 2.62pJ, fp64: 17.8pJ, half: 1.12pJ, sfu: 28.6pJ, convert: 1.84pJ, tensor: 12.1pJ,
          uniform: 0.08pJ, branch: 0.399pJ, load_store: 1.16pJ}
  shared: {wavefront: 332pJ}
  l1: {byte: 3.85pJ}
  network: {byte: 13.3pJ}
  l2: {byte: 13.3pJ}
  dram: {byte: 43.1pJ, activation: 871pJ}
  pcie: {byte: 80pJ}

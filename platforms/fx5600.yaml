# The first CUDA chip, as it differs from GT200. The sources are named in fx5800.yaml; [guide] is for
# compute capability 1.0. No measurement of a G80 was found, so the estimates are GT200's.
format: 1
description: Quadro FX 5600, 1.5 GB (Tesla G80, 2007)
extends: fx5800

clocks:
  core: 1350MHz  # the shader clock [vendor]
  network: 600MHz  # the graphics clock [vendor]
  l2: 600MHz
  dram: 800MHz  # 1600 MT/s [vendor]

device: {name: Quadro FX 5600, compute_capability: 1.0, memory: 1536MiB}

tpc: {count: 8}

sm:
  count: 16  # 128 lanes [vendor]
  warps: 24  # [guide]
  registers: 8192  # [guide]
  register_unit: 32
  atomics: none  # [guide]
  fp64: {lanes: 0}  # [guide]
  load_store: {coalescing: strict}  # [guide]

# GDDR3 on a 384-bit bus. [vendor]
bypass: {count: 6}
l2: {count: 6, size: 96KiB}
merge: {count: 6}
dram: {count: 6}

copy_engine: {memory_bandwidth: 56GB/s}
pcie: {bandwidth: 3GB/s}

# Power: docs/power.md has the method and the sources.
# NOT MEASURED: a GTX TITAN X's [titanx], scaled to 90 nm, and on the chip by 1.54 more to suit the
# TDP.
power:
  voltages: [0.726V at 661MHz, 0.82V at 1082MHz, 1V at 1350MHz]
  board: 12.1W
  leakage: 949mW
  sm_cycle: 2.19nJ
  dram_cycle: 28.2nJ
  issue: {awake: 155mW, awake_lane: 29.4mW, instruction: 534pJ, operand: 8.07pJ, int: 3.28pJ,
          fp32: 5.84pJ, fp64: 47pJ, half: 6.38pJ, sfu: 162pJ, convert: 10.5pJ, tensor: 68.4pJ,
          uniform: 0.456pJ, branch: 2.28pJ, load_store: 9.8pJ}
  shared: {wavefront: 2.55nJ}
  l1: {byte: 19.7pJ}
  network: {byte: 120pJ}
  l2: {byte: 120pJ}
  dram: {byte: 157pJ, activation: 914pJ}
  pcie: {byte: 80pJ}

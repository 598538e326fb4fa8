# The GTX 480's chip with one SM fewer, lower clocks and FP64 at its full rate. ECC is off. The
# sources are named in gtx480.yaml.
format: 1
description: Tesla C2050, 3 GB (Fermi, 2010)
extends: gtx480

clocks:
  core: 1150MHz  # the shader clock [vendor]
  network: 575MHz  # the graphics clock [vendor]
  l2: 575MHz
  dram: 750MHz  # 3000 MT/s [vendor]

device: {name: Tesla C2050, memory: 3GiB}

sm:
  count: 14  # 448 lanes [vendor]
  fp64: {lanes: 16}  # 509 GFLOP/s [bench]

copy_engine: {memory_bandwidth: 125GB/s}  # [bench]

# Power: docs/power.md has the method and the sources.
# NOT MEASURED: a GTX TITAN X's [titanx], scaled to 40 nm, and on the chip by 3.27 more to suit the
# TDP.
power:
  voltages: [0.726V at 563MHz, 0.82V at 922MHz, 1V at 1150MHz]
  board: 12.1W
  leakage: 1.3W
  sm_cycle: 3.01nJ
  dram_cycle: 28.2nJ
  issue: {awake: 212mW, awake_lane: 40.4mW, instruction: 733pJ, operand: 11.1pJ, int: 4.51pJ,
          fp32: 8.02pJ, fp64: 64.6pJ, half: 8.76pJ, sfu: 223pJ, convert: 14.4pJ, tensor: 93.9pJ,
          uniform: 0.626pJ, branch: 3.13pJ, load_store: 13.5pJ}
  shared: {wavefront: 3.51nJ}
  l1: {byte: 27.1pJ}
  texture: {byte: 27.1pJ}
  network: {byte: 165pJ}
  l2: {byte: 165pJ}
  dram: {byte: 157pJ, activation: 914pJ}
  pcie: {byte: 80pJ}

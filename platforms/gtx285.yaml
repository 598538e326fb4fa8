# The Quadro FX 5800's chip, at higher clocks. The sources are named in fx5800.yaml.
format: 1
description: GeForce GTX 285, 1 GB (Tesla GT200, 2009)
extends: fx5800

clocks:
  core: 1476MHz  # the shader clock [vendor]
  network: 648MHz  # the graphics clock [vendor]
  l2: 648MHz
  dram: 1242MHz  # 2484 MT/s [vendor]

device: {name: GeForce GTX 285, memory: 1GiB}

# Estimates: fx5800's in nanoseconds.
dram:
  latency: 120
  timing: {refi: 4840, rfc: 75}

copy_engine: {memory_bandwidth: 115GB/s}  # [shoc], scaled to the memory's clock

# Power: docs/power.md has the method and the sources.
# NOT MEASURED: a GTX TITAN X's [titanx], scaled to 55 nm, and on the chip by 0.91 more to suit the
# TDP.
power:
  voltages: [0.726V at 722MHz, 0.82V at 1183MHz, 1V at 1476MHz]
  board: 16.2W
  leakage: 431mW
  sm_cycle: 993pJ
  dram_cycle: 37.6nJ
  issue: {awake: 70.2mW, awake_lane: 13.3mW, instruction: 242pJ, operand: 3.66pJ, int: 1.49pJ,
          fp32: 2.65pJ, fp64: 21.3pJ, half: 2.89pJ, sfu: 73.7pJ, convert: 4.75pJ, tensor: 31pJ,
          uniform: 0.207pJ, branch: 1.03pJ, load_store: 4.45pJ}
  shared: {wavefront: 1.16nJ}
  l1: {byte: 8.96pJ}
  network: {byte: 54.7pJ}
  l2: {byte: 54.7pJ}
  dram: {byte: 157pJ, activation: 914pJ}
  pcie: {byte: 80pJ}

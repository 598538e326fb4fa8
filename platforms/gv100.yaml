# v100's chip on another board. Where the values come from:
#   [sheet]   NVIDIA's data sheet
#   [config]  github.com/accel-sim/gpgpu-sim_distribution, configs/tested-cfgs/SM7_QV100
#   [ubench]  the card running GPU_Microbenchmark of github.com/accel-sim/gpu-app-collection
#   [clpeak]  github.com/krrishnarraj/clpeak, results/NVIDIA_CUDA
format: 1
description: Quadro GV100, 32 GB, at its base clock (Volta, 2018)
extends: v100

# Profilers hold the card at these. Left alone it runs at about 1417 MHz. [config]
clocks: {core: 1132MHz, network: 1132MHz, l2: 1132MHz, dram: 850MHz}

device: {name: Quadro GV100, memory: 32GiB}  # [sheet]

# Of its 870 GB/s the card streams only 600 [ubench] or 576 [clpeak], for no known reason.
dram: {overhead: 29}
copy_engine: {memory_bandwidth: 600GB/s}

# The 5000 cycles that nvprof's duration of a kernel includes. [config]
dispatcher: {launch_latency: 4.4us}

# Power: docs/power.md has the method and the sources.
# v100's coefficients, with a board that makes up this card's 55 W at rest [energy].
power:
  voltages: [0.828V at 802MHz, 0.839V at 945MHz, 0.885V at 1087MHz, 0.929V at 1237MHz,
             1V at 1380MHz, 1.124V at 1630MHz]
  board: 26.2W
  leakage: 99.2mW
  sm_cycle: 131pJ
  dram_cycle: 5.93nJ
  issue: {awake: 19.7mW, awake_lane: 1.74mW, instruction: 107pJ, operand: 1.61pJ, int: 1.5pJ,
          fp32: 2.59pJ, fp64: 22.2pJ, half: 1.4pJ, sfu: 35.6pJ, convert: 2.29pJ, tensor: 15pJ,
          uniform: 0.1pJ, branch: 0.497pJ, load_store: 1.45pJ}
  shared: {wavefront: 413pJ}
  l1: {byte: 4.84pJ}
  network: {byte: 17.2pJ}
  l2: {byte: 17.2pJ}
  dram: {byte: 31.4pJ, activation: 885pJ}
  pcie: {byte: 80pJ}

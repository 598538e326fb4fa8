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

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

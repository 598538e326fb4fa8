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

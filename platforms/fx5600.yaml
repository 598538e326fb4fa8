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

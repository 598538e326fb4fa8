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

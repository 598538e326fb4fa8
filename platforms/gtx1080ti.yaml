# Maxwell's SM on a larger chip. Where the values come from:
#   [vendor]  NVIDIA's figures, as tabulated in github.com/voidful/gpu-info-api
#   [guide]   the CUDA C++ Programming Guide, compute capability 6.1, at second hand
#   [mt4g]    set to match a Quadro P6000, which has the same chip: github.com/caps-tum/mt4g
#   [bench]   set to match this card's results in github.com/krrishnarraj/clpeak
# Every other value is an estimate, or is gtx980's.
format: 1
description: GeForce GTX 1080 Ti, 11 GB (Pascal, 2017)
extends: gtx980

clocks:
  core: 1582MHz  # boost [vendor]
  network: 1582MHz
  l2: 1582MHz
  dram: 1375MHz  # 11 GT/s [vendor]

device: {name: GeForce GTX 1080 Ti, compute_capability: 6.1, memory: 11GiB}

gpc: {count: 6}  # [vendor]

sm:
  count: 28  # [vendor]
  half: {lanes: 1, shared: true}
  l1: {size: 48KiB}  # [guide]

crossbar: {latency: 64}  # 232 cycles for an L2 hit [mt4g]
l2: {count: 11, size: 2816KiB}  # [vendor]

# GDDR5X on a 352-bit bus. [vendor]
dram:
  count: 11
  bus_bytes: 32
  burst_bytes: 64
  row_bytes: 4KiB
  overhead: 11  # 410 GB/s [bench]
  latency: 110  # 413 cycles for a load [mt4g]
  timing: {rcd: 18, rp: 18, ras: 39, rc: 57, cl: 18, wl: 5, wr: 18, wtr: 7, rrd: 8, faw: 32,
           refi: 2610, rfc: 151}

copy_engine: {memory_bandwidth: 370GB/s}

# Power: docs/power.md has the method and the sources.
# Fitted to its watts [dvfs]. Mean error: 9.4%, and 10.8% on benchmarks held out.
power:
  voltages: [0.8V at 920MHz, 1V at 1582MHz, 1.046V at 2000MHz]
  board: 15.7W
  leakage: 281mW
  sm_cycle: 775pJ
  dram_cycle: 17.1nJ
  issue: {awake: 45.4mW, awake_lane: 6.31mW, instruction: 232pJ, operand: 3.42pJ, int: 0.939pJ,
          fp32: 1.5pJ, fp64: 11.9pJ, half: 1.63pJ, sfu: 41.6pJ, convert: 2.69pJ, tensor: 17.5pJ,
          uniform: 0.117pJ, branch: 0.583pJ, load_store: 2.52pJ}
  shared: {wavefront: 599pJ}
  l1: {byte: 5.34pJ}
  network: {byte: 21.3pJ}
  l2: {byte: 21.3pJ}
  dram: {byte: 23.4pJ, activation: 929pJ}
  pcie: {byte: 80pJ}

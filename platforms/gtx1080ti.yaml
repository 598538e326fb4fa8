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
  tcache: {size: 48KiB}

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

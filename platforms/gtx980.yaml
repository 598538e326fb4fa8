# Where the values come from:
#   [vendor]  NVIDIA's figures, as tabulated in github.com/voidful/gpu-info-api
#   [guide]   the CUDA C++ Programming Guide, compute capability 5.2, at second hand
#   [jia]     Pascal's latencies, from summaries of Jia et al. 2018, arxiv.org/abs/1804.06826
#   [volkov]  Volkov's thesis (Berkeley, 2016), at second hand
#   [bench]   set to match this card's results in github.com/krrishnarraj/clpeak, and SHOC's
# Every other value is an estimate, or is k10's.
format: 1
description: GeForce GTX 980, 4 GB (Maxwell, 2014)
extends: k10

clocks:
  core: 1216MHz  # boost [vendor]
  network: 1216MHz
  l2: 1216MHz
  dram: 1752.5MHz  # 224.3 GB/s on 256 bits [vendor]

device: {name: GeForce GTX 980, compute_capability: 5.2, gpus: 1, memory: 4GiB}

sm:
  count: 16  # [vendor]
  blocks: 32
  thread_registers: 255
  shared_size: 96KiB  # [guide]
  carveout: {steps: none}  # shared memory has an array of its own [guide]
  barrier_latency: 24
  # Each scheduler has 32 cores, and pairs an operation for them with one for another unit. [guide]
  fp32: {lanes: 128, latency: 6}  # [jia]
  int: {lanes: 128, latency: 6}
  convert: {latency: 15}
  fp64: {lanes: 4, latency: 48}  # [guide]
  sfu: {latency: 15}
  branch: {latency: 12}
  shared: {latency: 24, atomic_pass_cycles: 2}  # atomics are native from here on
  l1: {size: 24KiB, latency: 80, mshrs: 256}  # [guide]; 82 cycles a load [jia]
  ccache: {latency: 26}
  tcache: {size: 24KiB, latency: 92}

crossbar: {latency: 57}  # 216 cycles for an L2 hit [jia]
l2: {size: 2MiB, bytes_per_cycle: 48}  # [vendor]

dram:
  overhead: 24  # 175 GB/s [bench]
  latency: 166  # 368 to 385 cycles for a load [volkov]
  timing: {rcd: 22, rp: 22, ras: 50, rc: 72, cl: 22, wl: 6, wr: 22, wtr: 9, rrd: 10, faw: 40,
           refi: 6830, rfc: 193}

dispatcher: {launch_latency: 2us}
copy_engine: {memory_bandwidth: 175GB/s}  # [bench]
pcie: {bandwidth: 12GB/s, latency: 450ns}

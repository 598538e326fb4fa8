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
  # Textures come through the L1. [guide]
  tcache: null
  load_store: {texture_latency: 12}
  links:
    - scheduler.issue -> issue
    - shared_memory -> shared.in
    - data -> l1.in
    - instructions -> icache.in
    - constants -> ccache.in
    - l1.out -> port.in
    - icache.out -> port.in
    - ccache.out -> port.in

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
power.texture: null  # with its cache

# Power: docs/power.md has the method and the sources.
# Fitted to a GTX 980's watts [dvfs], from a fit to a GTX TITAN X's [titanx]. Mean error: 9.1%, and
# 11.0% on benchmarks held out.
power:
  voltages: [0.996V at 700MHz, 1V at 1216MHz, 1V at 1300MHz, 1.243V at 1500MHz]
  board: 12.4W
  leakage: 333mW
  sm_cycle: 732pJ
  dram_cycle: 12.4nJ
  issue: {awake: 51.7mW, awake_lane: 5.6mW, instruction: 199pJ, operand: 2.94pJ, int: 1.18pJ,
          fp32: 1.97pJ, fp64: 16.3pJ, half: 2.21pJ, sfu: 56.3pJ, convert: 3.62pJ, tensor: 23.7pJ,
          uniform: 0.158pJ, branch: 0.788pJ, load_store: 3.33pJ}
  shared: {wavefront: 694pJ}
  l1: {byte: 6.61pJ}
  network: {byte: 24.3pJ}
  l2: {byte: 24.3pJ}
  dram: {byte: 19.4pJ, activation: 896pJ}
  pcie: {byte: 80pJ}

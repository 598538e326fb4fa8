# Two GK104s on one board; the file describes each. Where the values come from:
#   [vendor]  NVIDIA's figures, as tabulated in github.com/voidful/gpu-info-api
#   [guide]   the CUDA C++ Programming Guide, compute capability 3.0, at second hand
#   [chips]   Kepler's latencies, as chipsandcheese.com gives them
#   [tuner]   a GTX TITAN's latencies, from Khairy et al., ISCA 2020
#   [volkov]  Volkov's thesis (Berkeley, 2016), at second hand
#   [shoc]    set to match SHOC's results for a GTX 680, which has the same chip
# Every other value is an estimate, or is gtx480's. No measurement of a K10 was found.
format: 1
description: Tesla K10, two GPUs of 4 GB (Kepler, 2012)
extends: gtx480

clocks:
  core: 745MHz  # [vendor]
  network: 745MHz
  l2: 745MHz
  dram: 1250MHz  # 5000 MT/s [vendor]

device:
  name: Tesla K10.G1.8GB
  compute_capability: 3.0
  gpus: 2  # [vendor]
  memory: 4GiB
  grid_width: 2147483647  # [guide]

sm:
  count: 8  # 1536 lanes [vendor]
  blocks: 16  # [guide]
  warps: 64  # [guide]
  registers: 65536  # [guide]
  register_unit: 256
  sub_cores: 4
  shared_unit: 256B
  carveout: {steps: [16KiB, 32KiB]}  # [guide]
  barrier_latency: 30
  fence_latency: 300
  fetch: {buffer: 8KiB}
  # Four schedulers reach 192 lanes only by issuing in pairs. Lanes are from [guide].
  scheduler: {count: 4, interval: 1, dual_issue: true}  # [guide]
  fp32: {lanes: 192, latency: 9}  # [chips]
  int: {lanes: 160, latency: 9}  # [chips]
  convert: {lanes: 32, latency: 18, runs_on: sfu}
  fp64: {lanes: 8, latency: 30, runs_on: fp64, shared: true}
  sfu: {lanes: 32, latency: 18, shared: false}
  branch: {lanes: 128, latency: 16}
  # The L1 is for local memory, and read-only loads. [guide]
  load_store: {lanes: 32, coalescing: sectors, cached: read_only, line_cycles: 1, queue: 8}
  shared: {latency: 33, pass_cycles: 1}
  l1: {latency: 40, mshrs: 128, fill: sector}  # 42 cycles a load [tuner]
  ccache: {latency: 33}  # [chips]
  tcache: {size: 48KiB, latency: 108}

crossbar: {latency: 64}  # 190 cycles for an L2 hit [tuner]
l2: {count: 8, size: 512KiB, ways: 16, latency: 20, bytes_per_cycle: 64, atomic: {interval: 1}}

# GDDR5 on a 256-bit bus. [vendor]
dram:
  count: 8
  bus_bytes: 16
  burst_bytes: 32
  row_bytes: 2KiB
  overhead: 21  # 80% of the peak [shoc]
  latency: 140  # 303 cycles for a load [volkov]
  timing: {rcd: 16, rp: 16, ras: 38, rc: 54, cl: 17, wl: 5, wr: 16, wtr: 7, rrd: 8, faw: 30,
           refi: 4870, rfc: 81}

dispatcher: {latency: 130, interval: 1}
copy_engine: {memory_bandwidth: 127GB/s}  # [shoc]
pcie: {bandwidth: 10GB/s, latency: 500ns}

# Power: docs/power.md has the method and the sources.
# NOT MEASURED: a GTX TITAN X's [titanx], scaled to 28 nm, and on the chip by 1.27 more to suit the
# TDP.
power:
  voltages: [0.726V at 365MHz, 0.82V at 597MHz, 1V at 745MHz]
  board: 8.08W
  leakage: 419mW
  sm_cycle: 965pJ
  dram_cycle: 18.8nJ
  issue: {awake: 68.2mW, awake_lane: 13mW, instruction: 235pJ, operand: 3.56pJ, int: 1.45pJ,
          fp32: 2.58pJ, fp64: 20.7pJ, half: 2.81pJ, sfu: 71.6pJ, convert: 4.62pJ, tensor: 30.2pJ,
          uniform: 0.201pJ, branch: 1.01pJ, load_store: 4.32pJ}
  shared: {wavefront: 1.13nJ}
  l1: {byte: 8.7pJ}
  texture: {byte: 8.7pJ}
  network: {byte: 53.1pJ}
  l2: {byte: 53.1pJ}
  dram: {byte: 157pJ, activation: 914pJ}
  pcie: {byte: 80pJ}

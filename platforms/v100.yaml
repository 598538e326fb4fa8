# Where the values come from:
#   [driver]  what the card reports: github.com/caps-tum/mt4g, sample_results
#   [guide]   the CUDA C++ Programming Guide, compute capability 7.0
#   [curves]  set to match github.com/RRZE-HPC/gpu-benches (gpu-latency, gpu-stream, gpu-cache)
#   [isa]     measured on a TITAN V: github.com/NMSU-PEARL/GPUs-ISA-Latencies
#   [jia]     Jia et al. 2018, arxiv.org/abs/1804.06826, from summaries of it
#   [counters] a Quadro GV100 under a profiler: github.com/accel-sim/accel-sim-framework, hw_perf.csv
#   [sync]    measured on an A100 and an RTX 2070 Super: github.com/burtscher/SyncPerformance
#   [ptxas]   the stall counts in the machine code that ptxas 12.4 emits for sm_70
#   [ubench]  a Quadro GV100 running GPU_Microbenchmark of github.com/accel-sim/gpu-app-collection
# Every other value, and every parameter that is left at its default, is an estimate.
format: 1
description: Tesla V100 PCIe, 16 GB (Volta, 2017)

clocks:
  core: 1380MHz  # [driver]
  network: 1380MHz
  l2: 1380MHz
  dram: 877MHz  # [driver]

device:  # [driver]
  type: device
  name: Tesla V100-PCIE-16GB
  compute_capability: 7.0
  memory: 16GiB

gpc: {type: group, count: 6}
tpc: {type: group, count: 40, in: gpc}

sm:
  type: sm
  count: 80  # [driver]
  in: tpc
  blocks: 32  # [driver]
  warps: 64  # [driver]
  registers: 65536  # [driver]
  shared_size: 96KiB  # [driver]
  carveout: {steps: [0B, 8KiB, 16KiB, 32KiB, 64KiB], default: least}  # [guide]
  divergence: independent
  # Lanes are from [guide], and latencies from [isa].
  int: {lanes: 64, latency: 4}
  fp32: {lanes: 64, latency: 4}
  fp64: {lanes: 32, latency: 8}
  half: {lanes: 64, latency: 6}
  sfu: {lanes: 16, latency: 18}
  convert: {lanes: 16, runs_on: sfu}
  # ptxas leaves 12 cycles before a guard, 8 before an address, and 5 after any branch. [ptxas]
  guard_delay: 8
  branch: {stall: 5, latency: 14}
  fetch: {prefetch_lines: 16}  # enough to stream straight-line code from L2
  load_store:
    operand_delay: 4
    address_lanes: 18  # 1.75 cycles for a load of 32 words that hits [ubench]
    constant_cycles: 2
    store_cycles: 45  # [curves]
    combines_adds: true  # [sync]
    texture_latency: 38  # 68 cycles for a texel, against 30 for a load [driver]
  scheduler: {type: warp_scheduler, count: 4, policy: gto}  # four: [guide]
  shared: {type: shared_memory, banks: 32, latency: 19}  # [guide], [jia]
  # Of the 128 KiB array, a pointer chase finds 120, and takes 28 cycles a load. [curves]
  l1: {type: l1_cache, size: 120KiB, ways: 4, replacement: lru, latency: 26}
  # Instructions and constants share a second level, 74 cycles behind the first. [driver], [jia]
  icache: {type: l1_cache, size: 128KiB, latency: 74, mshrs: 32}
  icache_port: {type: junction}
  ccache: {type: l1_cache, size: 2KiB, latency: 26, mshrs: 32, fill: line}
  port: {type: sm_port, write_bytes_per_cycle: 32}  # [sync]
  links:
    - scheduler.issue -> issue
    - shared_memory -> shared.in
    - data -> l1.in
    - instructions -> icache_port.in
    - constants -> ccache.in
    - ccache.out -> icache_port.in
    - icache_port.out -> icache.in
    - l1.out -> port.in
    - icache.out -> port.in

# With the L1's, these latencies add up to the 212 cycles of an L2 hit. [curves]
crossbar: {type: crossbar, clock: network, latency: 80}
l2:
  type: l2_slice
  count: 32
  clock: l2
  size: 6MiB  # [driver]
  ways: 16
  replacement: lru
  latency: 24
  mshrs: 48  # reads reach 97% of the pins' rate [curves]
  dirty_ways: 8  # a kernel leaves at most half of the L2 dirty [counters]
  partial_writes: mask  # [counters]

# HBM2 on a 4096-bit bus [driver]. The timings are estimates, typical of that standard. Those given
# here, and the batches, set how long reads wait behind writes and refreshes. [curves]
dram:
  type: dram
  count: 32
  clock: dram
  bus_bytes: 32
  policy: frfcfs
  latency: 102  # 440 cycles for a load, 2% above the card's, to suit the streams [curves]
  queue: 96
  write_batch: 64
  write_wait: 500
  timing: {wtr: 14, rtw: 10, rfc: 200}

dispatcher: {type: dispatcher, policy: round_robin, latency: 155}  # [curves]
copy_engine: {type: copy_engine, memory_bandwidth: 800GB/s}
pcie: {type: host_link, bandwidth: 12GB/s, latency: 450ns}
host: {type: host_memory}

links:
  - dispatcher.sms -> sm.dispatch
  - sm.port.out -> crossbar.in
  - copy_engine.memory -> crossbar.in
  - crossbar.out -> l2.in
  - l2.out -> dram.in
  - sm.port.host -> pcie.in
  - pcie.out -> host.in

# Power: docs/power.md has the method and the sources.
# Fitted to V100s' watts [dvfs] [roofline]. Mean error: 8.9%, and 10.3% on benchmarks held out.
power:
  type: power_model
  nominal_voltage: 1V
  voltages: [0.828V at 802MHz, 0.839V at 945MHz, 0.885V at 1087MHz, 0.929V at 1237MHz,
             1V at 1380MHz, 1.124V at 1630MHz]
  board: 14.5W
  leakage: 99.2mW
  sm_cycle: 131pJ
  dram_cycle: 5.93nJ
  issue: {type: issue_monitor, link: sm.scheduler.issue, awake: 19.7mW, awake_lane: 1.74mW,
          instruction: 107pJ, operand: 1.61pJ, int: 1.5pJ, fp32: 2.59pJ, fp64: 22.2pJ, half: 1.4pJ,
          sfu: 35.6pJ, convert: 2.29pJ, tensor: 15pJ, uniform: 0.1pJ, branch: 0.497pJ,
          load_store: 1.45pJ}
  shared: {type: shared_monitor, link: sm.shared.in, wavefront: 413pJ}
  l1: {type: memory_monitor, link: sm.l1.in, byte: 4.84pJ}
  network: {type: memory_monitor, link: sm.port.out, byte: 17.2pJ}
  l2: {type: memory_monitor, link: l2.in, byte: 17.2pJ}
  dram: {type: dram_monitor, link: dram.in, byte: 31.4pJ, activation: 885pJ}
  pcie: {type: host_monitor, link: pcie.in, byte: 80pJ}

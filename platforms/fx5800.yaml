# Where the values come from:
#   [vendor]  NVIDIA's figures, as tabulated in github.com/voidful/gpu-info-api
#   [guide]   the CUDA C Programming Guide and occupancy table, compute capability 1.3, at second hand
#   [shoc]    set to match SHOC's results for a Tesla C1060, which has the same chip and memory
# Every other value, and every parameter that is left at its default, is an estimate. That includes
# all latencies, and the DRAM's timings.
format: 1
description: Quadro FX 5800, 4 GB (Tesla GT200, 2008)

clocks:
  core: 1296MHz  # the shader clock [vendor]
  network: 610MHz  # the graphics clock [vendor]
  l2: 610MHz
  dram: 800MHz  # 1600 MT/s [vendor]

device:
  type: device
  name: Quadro FX 5800
  compute_capability: 1.3
  memory: 4GiB
  block_threads: 512  # [guide]
  grid_width: 65535  # [guide]

tpc: {type: group, count: 10}

sm:
  type: sm
  count: 30  # 240 lanes [vendor]
  in: tpc
  blocks: 8  # [guide]
  warps: 32  # [guide]
  registers: 16384  # [guide]
  register_unit: 64
  sub_cores: 1
  thread_registers: 124
  shared_size: 16KiB  # [guide]
  shared_unit: 512B
  divergence: stack
  barrier_latency: 36
  fence_latency: 500
  fetch: {instruction_bytes: 8B, buffer: 4KiB, prefetch_lines: 2}
  # Eight cores take a warp in four cycles. Lanes are from [guide].
  fp32: {lanes: 8, latency: 24}
  int: {lanes: 8, latency: 24, runs_on: fp32}
  convert: {lanes: 8, latency: 24, runs_on: fp32}
  fp64: {lanes: 1, latency: 48}
  sfu: {lanes: 2, latency: 40}
  half: {lanes: 0}
  tensor: {lanes: 0}
  branch: {lanes: 8, latency: 32}
  load_store: {lanes: 8, coalescing: segments, cached: none, line_cycles: 2, queue: 4,  # [guide]
               constant_cycles: 4}
  scheduler: {type: warp_scheduler, count: 1, policy: lrr, interval: 4}  # [guide]
  # A half-warp in two cycles [guide]. Atomics are a loop round a lock.
  shared: {type: shared_memory, banks: 16, serves: half_warp, latency: 36, pass_cycles: 2,
           atomic_pass_cycles: 32}
  # No cache holds global or local memory. The L1 is the SM's share of its TPC's texture cache.
  l1: {type: l1_cache, size: 8KiB, replacement: lru, latency: 250, mshrs: 64}
  icache: {type: l1_cache, size: 8KiB, latency: 80, mshrs: 16}
  ccache: {type: l1_cache, size: 2KiB, latency: 40, mshrs: 16}
  port: {type: sm_port}
  links:
    - scheduler.issue -> issue
    - shared_memory -> shared.in
    - data -> port.in
    - instructions -> icache.in
    - constants -> ccache.in
    - textures -> l1.in
    - l1.out -> port.in
    - icache.out -> port.in
    - ccache.out -> port.in

crossbar: {type: crossbar, clock: network, latency: 60, flit_bytes: 32}

# The L2 holds only textures, constants and instructions. All else goes round it.
bypass: {type: bypass, count: 8}
l2: {type: l2_slice, count: 8, clock: l2, size: 256KiB, ways: 8, replacement: lru, bytes_per_cycle: 32}
merge: {type: junction, count: 8}

# GDDR3 on a 512-bit bus. [vendor]
dram:
  type: dram
  count: 8
  clock: dram
  policy: frfcfs
  queue: 12  # 78 GB/s of reads, and 69 of writes [shoc]
  write_batch: 8
  bus_bytes: 16
  burst_bytes: 32
  banks: 4
  bank_groups: 1
  row_bytes: 2KiB
  refresh: all_banks
  latency: 90
  timing: {rcd: 12, rp: 13, ras: 21, rc: 34, cl: 10, wl: 5, wr: 11, wtr: 6, rtp: 2, rrd: 8, faw: 32,
           ccd: 2, rtw: 2, refi: 3120, rfc: 48}

dispatcher: {type: dispatcher, policy: round_robin, latency: 180, interval: 4, launch_latency: 5us}
copy_engine: {type: copy_engine, memory_bandwidth: 74GB/s, warms_l2: false}  # [shoc]
pcie: {type: host_link, bandwidth: 5.5GB/s, latency: 600ns}
host: {type: host_memory}

links:
  - dispatcher.sms -> sm.dispatch
  - sm.port.out -> crossbar.in
  - copy_engine.memory -> crossbar.in
  - crossbar.out -> bypass.in
  - bypass.out -> l2.in
  - bypass.around -> merge.in
  - l2.out -> merge.in
  - merge.out -> dram.in
  - sm.port.host -> pcie.in
  - pcie.out -> host.in

# Power: docs/power.md has the method and the sources.
# NOT MEASURED: a GTX TITAN X's [titanx], scaled to 55 nm, and on the chip by 1.13 more to suit the
# TDP.
power:
  type: power_model
  nominal_voltage: 1V
  voltages: [0.726V at 634MHz, 0.82V at 1039MHz, 1V at 1296MHz]
  board: 16.2W
  leakage: 537mW
  sm_cycle: 1.24nJ
  dram_cycle: 37.6nJ
  issue: {type: issue_monitor, link: sm.scheduler.issue, awake: 87.4mW, awake_lane: 16.6mW,
          instruction: 302pJ, operand: 4.56pJ, int: 1.86pJ, fp32: 3.3pJ, fp64: 26.6pJ, half: 3.61pJ,
          sfu: 91.8pJ, convert: 5.92pJ, tensor: 38.7pJ, uniform: 0.258pJ, branch: 1.29pJ,
          load_store: 5.54pJ}
  shared: {type: shared_monitor, link: sm.shared.in, wavefront: 1.44nJ}
  l1: {type: memory_monitor, link: sm.l1.in, byte: 11.2pJ}
  network: {type: memory_monitor, link: sm.port.out, byte: 68.1pJ}
  l2: {type: memory_monitor, link: l2.in, byte: 68.1pJ}
  dram: {type: dram_monitor, link: dram.in, byte: 157pJ, activation: 914pJ}
  pcie: {type: host_monitor, link: pcie.in, byte: 80pJ}

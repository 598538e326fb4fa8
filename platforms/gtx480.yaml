# Where the values come from:
#   [vendor]  NVIDIA's figures, as tabulated in github.com/voidful/gpu-info-api
#   [guide]   the CUDA C++ Programming Guide and occupancy table, compute capability 2.0
#   [bench]   measured: github.com/ekondis/gpumembench and SHOC's results
# Every other value, and every parameter that is left at its default, is an estimate. That includes
# all latencies, and the DRAM's timings.
format: 1
description: GeForce GTX 480, 1.5 GB (Fermi, 2010)

clocks:
  core: 1401MHz  # the shader clock [vendor]
  network: 700MHz
  l2: 700MHz
  dram: 924MHz  # 3696 MT/s [vendor]

device:
  type: device
  name: GeForce GTX 480
  compute_capability: 2.0
  memory: 1536MiB
  grid_width: 65535  # [guide]

gpc: {type: group, count: 4}

sm:
  type: sm
  count: 15  # [vendor]
  in: gpc
  blocks: 8  # [guide]
  warps: 48  # [guide]
  registers: 32768  # [guide]
  register_unit: 64
  sub_cores: 2
  thread_registers: 63
  shared_size: 48KiB  # [guide]
  carveout: {steps: [16KiB], default: largest}  # out of the L1's 64 KiB [guide]
  shared_unit: 128B
  divergence: stack
  barrier_latency: 40
  fence_latency: 400
  fetch: {instruction_bytes: 8B, buffer: 2KiB, prefetch_lines: 4}
  # All arithmetic but the SFU's runs on the same 32 cores. Lanes are from [guide].
  fp32: {lanes: 32, latency: 18}
  int: {lanes: 32, latency: 18, runs_on: fp32}
  convert: {lanes: 16, latency: 20, runs_on: fp32}
  fp64: {lanes: 4, latency: 22, runs_on: fp32}  # 168 GFLOP/s [bench]
  sfu: {lanes: 4, latency: 36, shared: true}
  half: {lanes: 0}
  tensor: {lanes: 0}
  branch: {lanes: 32, latency: 30}
  load_store: {lanes: 16, shared: true, coalescing: lines, line_cycles: 2, queue: 4,
               constant_cycles: 2}  # 66 bytes a cycle [bench]
  scheduler: {type: warp_scheduler, count: 2, policy: gto, interval: 2}  # two: [guide]
  # 64 bytes a cycle [bench]. Atomics are a loop round a lock.
  shared: {type: shared_memory, banks: 32, latency: 36, pass_cycles: 2, atomic_pass_cycles: 16}
  l1: {type: l1_cache, size: 64KiB, ways: 4, replacement: lru, latency: 44, mshrs: 64, fill: line}
  icache: {type: l1_cache, size: 32KiB, latency: 60, mshrs: 16}
  ccache: {type: l1_cache, size: 2KiB, latency: 40, mshrs: 16}
  tcache: {type: l1_cache, size: 12KiB, latency: 200, mshrs: 128}
  port: {type: sm_port}
  links:
    - scheduler.issue -> issue
    - shared_memory -> shared.in
    - data -> l1.in
    - instructions -> icache.in
    - constants -> ccache.in
    - textures -> tcache.in
    - l1.out -> port.in
    - icache.out -> port.in
    - ccache.out -> port.in
    - tcache.out -> port.in

crossbar: {type: crossbar, clock: network, latency: 60, flit_bytes: 64}
l2:
  type: l2_slice
  count: 6
  clock: l2
  size: 768KiB  # [guide]
  ways: 8
  replacement: lru
  latency: 16
  bytes_per_cycle: 58  # 270 GB/s on a card clocked 11% higher [bench]
  atomic: {interval: 4}

# GDDR5 on a 384-bit bus. [vendor]
dram:
  type: dram
  count: 6
  clock: dram
  policy: frfcfs
  bus_bytes: 32
  burst_bytes: 64
  banks: 16
  bank_groups: 4
  row_bytes: 4KiB
  refresh: all_banks
  overhead: 13  # 152 GB/s [bench]
  latency: 100
  timing: {rcd: 12, rp: 12, ras: 28, rc: 40, cl: 13, wl: 4, wr: 12, wtr: 5, rtp: 2, rrd: 6, faw: 22,
           ccd: 2, rtw: 2, refi: 3600, rfc: 60}

dispatcher: {type: dispatcher, policy: round_robin, latency: 180, interval: 2, launch_latency: 3us}
copy_engine: {type: copy_engine, memory_bandwidth: 150GB/s}
pcie: {type: host_link, bandwidth: 6GB/s, latency: 600ns}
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
# NOT MEASURED: a GTX TITAN X's [titanx], scaled to 40 nm, and on the chip by 2.64 more to suit the
# TDP.
power:
  type: power_model
  nominal_voltage: 1V
  voltages: [0.726V at 686MHz, 0.82V at 1123MHz, 1V at 1401MHz]
  board: 12.1W
  leakage: 1.05W
  sm_cycle: 2.43nJ
  dram_cycle: 28.2nJ
  issue: {type: issue_monitor, link: sm.scheduler.issue, awake: 171mW, awake_lane: 32.6mW,
          instruction: 591pJ, operand: 8.94pJ, int: 3.64pJ, fp32: 6.48pJ, fp64: 52.1pJ,
          half: 7.07pJ, sfu: 180pJ, convert: 11.6pJ, tensor: 75.8pJ, uniform: 0.505pJ,
          branch: 2.53pJ, load_store: 10.9pJ}
  shared: {type: shared_monitor, link: sm.shared.in, wavefront: 2.83nJ}
  l1: {type: memory_monitor, link: sm.l1.in, byte: 21.9pJ}
  texture: {type: memory_monitor, link: sm.tcache.in, byte: 21.9pJ}
  network: {type: memory_monitor, link: sm.port.out, byte: 134pJ}
  l2: {type: memory_monitor, link: l2.in, byte: 134pJ}
  dram: {type: dram_monitor, link: dram.in, byte: 157pJ, activation: 914pJ}
  pcie: {type: host_monitor, link: pcie.in, byte: 80pJ}

# Ampere's topology with Hopper's figures. Where the values come from:
#   [sheet]   NVIDIA's H100 data sheet and white paper, from summaries of them
#   [driver]  what an H100 SXM reports: github.com/caps-tum/mt4g, sample_results
#   [guide]   the CUDA C++ Programming Guide, compute capability 9.0
#   [curves]  set to match github.com/RRZE-HPC/gpu-benches (gpu-latency, gpu-cache) on a GH200
# Every other value is an estimate, or is a100's.
format: 1
description: H100 SXM5, 80 GB (Hopper, 2022)
extends: a100

clocks:
  core: 1980MHz  # [driver]
  network: 1980MHz
  l2: 1980MHz
  dram: 2619MHz  # [driver]

device:  # [driver]
  name: NVIDIA H100 80GB HBM3
  compute_capability: 9.0
  memory: 80GiB

gpc: {count: 8}  # [sheet]
tpc: {count: 66}  # [sheet]

sm:
  count: 132  # [driver]
  shared_size: 228KiB  # [driver]
  fp32: {lanes: 128}  # [guide]
  fp64: {lanes: 64}  # [guide]
  tensor: {lanes: 256}  # twice Ampere's products in a cycle [sheet]
  shared: {latency: 23}
  l1: {size: 248KiB, latency: 30}  # of a 256 KiB array; 32 cycles a load [curves]
  tcache: {size: 248KiB}

crossbar: {latency: 104}  # 280 cycles for an L2 hit [curves]
l2: {size: 50MiB, latency: 39}  # [driver], [curves]

# HBM3 on a 5120-bit bus. The timings are v100's in nanoseconds.
dram:
  latency: 440  # 681 cycles for a load [curves]
  timing: {rcd: 36, rp: 36, ras: 87, rc: 123, cl: 36, wl: 12, wr: 42, wtr: 18, rtp: 12, rrd: 4, faw: 22,
           refi: 10210, rfc: 418}

copy_engine: {memory_bandwidth: 2800GB/s}
pcie: {bandwidth: 50GB/s}

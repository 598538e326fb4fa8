# Volta's topology with Ampere's figures. Where the values come from:
#   [sheet]   NVIDIA's A100 data sheet and white paper, from summaries of them
#   [driver]  what an A100 reports: github.com/caps-tum/mt4g, sample_results
#   [guide]   the CUDA C++ Programming Guide, compute capability 8.0
#   [curves]  set to match github.com/RRZE-HPC/gpu-benches (gpu-latency, gpu-cache)
# Every other value is an estimate, or is v100's. The card's L2 has a near and a far half; this one
# is all near.
format: 1
description: A100 SXM4, 80 GB (Ampere, 2020)
extends: v100

clocks:
  core: 1410MHz  # [driver]
  network: 1410MHz
  l2: 1410MHz
  dram: 1593MHz  # 2039 GB/s on 5120 bits [sheet]

device:
  name: NVIDIA A100-SXM4-80GB
  compute_capability: 8.0
  memory: 80GiB  # [sheet]

gpc: {count: 7}
tpc: {count: 54}

sm:
  count: 108  # [driver]
  shared_size: 164KiB  # [driver]
  shared_unit: 128B
  half: {lanes: 128}
  tensor: {lanes: 128}  # twice Volta's products in a cycle [sheet]
  shared: {latency: 23}
  l1: {size: 184KiB, latency: 31}  # of a 192 KiB array; 33 cycles a load [curves]
  tcache: {size: 184KiB}

crossbar: {latency: 76}  # 206 cycles for an L2 hit [curves]
l2: {count: 40, size: 40MiB, latency: 20, bytes_per_cycle: 96}  # [driver], [curves]

# HBM2e. The timings are v100's in nanoseconds.
dram:
  count: 40
  latency: 340  # 551 cycles for a load [curves]
  timing: {rcd: 22, rp: 22, ras: 53, rc: 75, cl: 22, wl: 7, wr: 25, wtr: 11, rtp: 7, rrd: 4, faw: 22,
           refi: 6210, rfc: 254}

copy_engine: {memory_bandwidth: 1740GB/s}
pcie: {bandwidth: 25GB/s}

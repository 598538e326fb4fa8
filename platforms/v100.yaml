format: 1
description: Tesla V100 PCIe, 16 GB (Volta, 2017)

clocks:
  core: 1380MHz
  network: 1380MHz
  l2: 1380MHz
  dram: 877MHz

device: {type: device, name: Tesla V100-PCIE-16GB, compute_capability: 7.0, memory: 16GiB}

gpc: {type: group, count: 6}
tpc: {type: group, count: 40, in: gpc}

sm:
  type: sm
  count: 80
  in: tpc
  fp32: {lanes: 64, latency: 4}
  scheduler: {type: warp_scheduler, count: 4, policy: gto}
  shared: {type: shared_memory, banks: 32}
  l1: {type: l1_cache, size: 120KiB, ways: 4, replacement: lru}
  icache: {type: l1_cache, size: 128KiB}
  ccache: {type: l1_cache, size: 2KiB}
  port: {type: junction}
  links:
    - scheduler.issue -> issue
    - shared_memory -> shared.in
    - data -> l1.in
    - instructions -> icache.in
    - constants -> ccache.in
    - l1.out -> port.in
    - icache.out -> port.in
    - ccache.out -> port.in

l2: {type: l2_slice, count: 32, clock: l2, size: 6MiB, ways: 16, replacement: lru}
dram: {type: dram, count: 32, clock: dram, policy: frfcfs}
crossbar: {type: crossbar, clock: network}
dispatcher: {type: dispatcher, policy: round_robin}
copy_engine: {type: copy_engine}

links:
  - dispatcher.sms -> sm.dispatch
  - sm.port.out -> crossbar.in
  - copy_engine.memory -> crossbar.in
  - crossbar.out -> l2.in
  - l2.out -> dram.in

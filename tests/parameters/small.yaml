format: 1
description: A V100 so small that small kernels meet its limits
extends: v100

device: {compute_capability: 7.5}
gpc: {count: 2}
tpc: {count: 2}
sm:
  count: 2
  uniform: {lanes: 64}
  convert: {runs_on: convert}
l2: {count: 2, size: 32KiB}
dram: {count: 2}

format: 1
description: Two products of a 128 x 64 and a 64 x 160 matrix, through shared-memory tiles
ptx: sgemm.ptx  # its first line says how to regenerate it

# The first product tells rows apart, and the second columns.
buffers:
  a1: {type: f32, shape: [128, 64], ramp: {step: [1, 1]}}  # a1[i][k] = i + k
  b1: {type: f32, shape: [64, 160], ramp: {step: [1, 0]}}  # b1[k][j] = k
  c1: {type: f32, shape: [128, 160]}
  a2: {type: f32, shape: [128, 64], ramp: {step: [0, 1]}}  # a2[i][k] = k
  b2: {type: f32, shape: [64, 160], ramp: {step: [1, 1]}}  # b2[k][j] = k + j
  c2: {type: f32, shape: [128, 160]}

launches:
  - {kernel: sgemm, grid: [10, 8], block: [16, 16], args: [160, 64, a1, b1, c1]}
  - {kernel: sgemm, grid: [10, 8], block: [16, 16], args: [160, 64, a2, b2, c2]}

# Over k from 0 to 63, k sums to 2016 and its square to 85344. Every partial sum is exact.
expect:
  c1: {ramp: {start: 85344, step: [2016, 0]}}
  c2: {ramp: {start: 85344, step: [0, 2016]}}

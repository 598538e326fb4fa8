format: 1
description: A 256 x 320 matrix transposed with scattered stores, then through shared-memory tiles
ptx: transpose.ptx  # its first line says how to regenerate it

buffers:
  matrix: {type: u32, shape: [256, 320], ramp: {start: 1, step: [320, 1]}}  # no two are equal
  naive: {type: u32, shape: [320, 256]}
  tiled: {type: u32, shape: [320, 256]}

launches:
  - {kernel: transpose_naive, grid: [10, 32], block: [32, 8], args: [256, 320, matrix, naive]}
  - {kernel: transpose_tiled, grid: [10, 8], block: [32, 8], args: [256, 320, matrix, tiled]}

expect:
  naive: {ramp: {start: 1, step: [1, 320]}}
  tiled: {ramp: {start: 1, step: [1, 320]}}

format: 1
description: The sum of 65536 integers in two launches, with shared memory, barriers and shuffles
ptx: reduce.ptx  # its first line says how to regenerate it

buffers:
  numbers: {type: u32, shape: 65536, ramp: {start: 0, step: 1}}
  partials: {type: u32, shape: 64}
  total: {type: u32, shape: 1}

launches:
  - {kernel: reduce, grid: 64, block: 256, args: [65536, 1024, numbers, partials]}
  - {kernel: reduce, grid: 1, block: 256, args: [64, 64, partials, total]}

expect:
  partials: {ramp: {start: 523776, step: 1048576}}  # 1023 * 1024 / 2, and 1024 * 1024 for each block
  total: {constant: 2147450880}                     # 65535 * 65536 / 2

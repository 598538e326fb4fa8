format: 1
description: z = 1.75 x + y, with one element for each thread and a last block that is partly idle
ptx: saxpy.ptx  # its first line says how to regenerate it

buffers:
  x: {type: f32, shape: 100000, ramp: {start: 0, step: 1}}
  y: {type: f32, shape: 100000, ramp: {start: 3, step: 2}}
  z: {type: f32, shape: 100000}

launches:
  - {kernel: saxpy, grid: 391, block: 256, args: [100000, 1.75, x, y, z]}

# 1.75 i + (3 + 2 i), which a float holds exactly.
expect:
  z: {ramp: {start: 3, step: 3.75}}

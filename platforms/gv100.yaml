format: 1
description: Quadro GV100, 32 GB (Volta, 2018)
extends: v100
clocks: {core: 1132MHz, network: 1132MHz, l2: 1132MHz, dram: 850MHz}
device: {name: Quadro GV100, memory: 32GiB}

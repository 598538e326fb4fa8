"""All cases, by the name of their record's file."""
from functools import partial
from typing import Callable, Iterator

import instructions
import matrices
import textures
import underflow
from case import Case

FAMILIES: dict[str, Callable[[], Iterator[Case]]] = {
    "integer": partial(instructions.of_table, instructions.INTEGER),
    "logic": partial(instructions.of_table, instructions.LOGIC),
    "video": partial(instructions.of_table, instructions.VIDEOS),
    "floating": partial(instructions.of_table, instructions.FLOATING),
    "underflow": underflow.cases,
    "comparison": partial(instructions.of_table, instructions.COMPARISON),
    "conversion": partial(instructions.of_table, instructions.CONVERSION),
    "approximate": partial(instructions.of_table, instructions.APPROXIMATE),
    "warp": partial(instructions.of_table, instructions.WARP),
    "atomic": instructions.atomics,
    "matrix": matrices.cases,
    "texture": textures.cases,
}

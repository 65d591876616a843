"""Input checks in one pass each. On a quick measure, numpy's several passes would be much of the time."""

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.jit import compiled
from workbench.stats.threads import map_blocks

BLOCK_ROWS = 1_000_000


def value_range(values: Array) -> tuple[bool, bool]:
    """Whether all values are finite, and whether all lie between 0 and 1."""
    finite, in_unit_range = zip(*map_blocks(lambda rows: _range(values[rows]), len(values), BLOCK_ROWS), strict=True)
    return all(finite), all(in_unit_range)


def marks_of_one(values: Array) -> tuple[Array, bool]:
    """Marks the ones, and says whether all other values are zero."""
    marks = np.empty(len(values), dtype=bool)
    return marks, all(map_blocks(lambda rows: _mark(values[rows], marks[rows]), len(values), BLOCK_ROWS))


@compiled
def _range(values: Array) -> tuple[bool, bool]:
    finite = in_unit_range = 0
    for i in range(len(values)):
        finite += abs(values[i]) < np.inf
        in_unit_range += (values[i] >= 0) & (values[i] <= 1)
    return finite == len(values), in_unit_range == len(values)


@compiled
def _mark(values: Array, marks: Array) -> bool:
    binary = 0
    for i in range(len(values)):
        marks[i] = values[i] == 1
        binary += (values[i] == 1) | (values[i] == 0)
    return binary == len(values)

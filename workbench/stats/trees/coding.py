"""From values to codes."""

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.jit import compiled, compiled_part
from workbench.stats.trees.layout import CODES, FIRST_BIN, MISSING, UNSEEN
from workbench.stats.trees.tree import branch_of

RUN = 128


def strided(values: Array) -> tuple[Array, int, int]:
    """As one flat array with its strides, every memory order shares one compiled function."""
    if values.size and min(values.strides) < 0:
        values = np.ascontiguousarray(values)
    down, across = (stride // 8 for stride in values.strides)
    length = (len(values) - 1) * down + (values.shape[1] - 1) * across + 1 if values.size else 0
    return np.lib.stride_tricks.as_strided(values, (length,), (8,), writeable=False), down, across


@compiled_part
def _level_code(keys: Array, start: int, value: float) -> int:
    return np.int64(keys[np.uint64(start + np.int64(value))]) if value >= 0 else UNSEEN * (value < 0)  # type: ignore[return-value]


@compiled
def code_rows(
    flat: Array, down: int, across: int, columns: Array, is_category: Array, keys: Array, starts: Array, codes: Array
) -> None:
    part, found = np.empty(RUN), np.empty(RUN, np.uint64)
    for first in range(0, len(codes), RUN):
        some = codes[first : first + RUN]
        for column in columns:
            start, size = np.uint64(starts[column]), starts[column + 1] - starts[column]
            for i in range(len(some)):
                part[i], found[i] = flat[np.uint64((first + i) * down + column * across)], start
            if is_category[column]:
                for i in range(len(some)):
                    some[i, column] = _level_code(keys, starts[column], part[i])
                continue
            # A binary search that takes each step for many rows at once, so that none waits on another.
            step = np.uint64(size >> 1)
            while step:
                for i in range(len(some)):
                    found[i] += step * np.uint64(part[i] > keys[found[i] + step - np.uint64(1)])
                step >>= np.uint64(1)
            for i in range(len(some)):
                some[i, np.uint64(column)] = FIRST_BIN + np.int64(found[i] - start) if part[i] == part[i] else MISSING


@compiled
def walk_values(
    flat: Array,
    down: int,
    across: int,
    keys: Array,
    starts: Array,
    is_category: Array,
    nodes: Array,
    routes: Array,
    leaves: Array,
) -> None:
    """Each row's leaf. One tree reads few of a row's cells, so only those are coded, and only as far as needed."""
    walking = np.empty(RUN, np.uint64)
    for first in range(0, len(leaves), RUN):
        count = np.uint64(min(RUN, len(leaves) - first))
        for i in range(count):
            leaves[first + i], walking[i] = 0, first + i
        while count and len(nodes) > 1:
            before, count = count, np.uint64(0)
            for row in walking[:before]:
                record = nodes[np.uint32(leaves[row])]
                value, start = flat[np.uint64(np.int64(row) * down + record.column * across)], starts[record.column]
                if is_category[record.column]:
                    code = _level_code(keys, start, value)
                elif record.route >= 0 or not FIRST_BIN <= record.cut < CODES - 1:
                    code = FIRST_BIN
                    while record.route >= 0 and value > keys[start + code - FIRST_BIN]:
                        code += 1
                else:
                    code = record.cut + (value > keys[np.uint64(start + record.cut - FIRST_BIN)])
                child = np.uint32(record.child + branch_of(record, routes, code if value == value else MISSING))
                leaves[row], walking[count] = child, row
                count += np.uint64(nodes[child].child != child)

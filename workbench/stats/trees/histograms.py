"""A node's sums per column and code."""

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.instructions import add_four, fetch, lowest_bit
from workbench.stats.jit import compiled_in_place, compiled_part
from workbench.stats.trees.layout import FIRST_CLASS, WEIGHT, CodedTable, Workspace

# A node's rows are scattered, so memory is asked for them this many rows early.
AHEAD = 16


@compiled_in_place
def fill(
    histogram: Array, table: CodedTable, columns: Array, rows: Array, amounts: Array, labels: Array, classes: int
) -> None:
    """`amounts` has each row's four sums, and `labels` its class where there are many."""
    starts, codes, paired = table.starts, table.by_row, 0 if classes else len(rows) & ~1
    for i in range(0, paired, 2):  # Two rows at a time keep more additions in flight.
        first, second = np.uint64(rows[i]), np.uint64(rows[i + 1])
        these, those = codes[first], codes[second]
        for ahead in rows[i + AHEAD : i + AHEAD + 2]:
            fetch(codes, ahead * codes.shape[1])
            fetch(codes, (ahead + 1) * codes.shape[1] - 1)
            fetch(amounts, 4 * ahead)
        for signed in columns:
            column = np.uint64(signed)
            start = starts[column]
            add_four(histogram, 4 * (start + these[column]), amounts, 4 * np.int64(first))
            add_four(histogram, 4 * (start + those[column]), amounts, 4 * np.int64(second))
    for row in rows[paired:]:
        these, label = codes[row], FIRST_CLASS + labels[row] if classes else 0
        for column in columns:
            at = (starts[np.uint64(column)] + these[np.uint64(column)]) * (FIRST_CLASS + classes)
            add_four(histogram, at, amounts, 4 * row)
            if classes:
                histogram[np.uint64(at + label)] += amounts[row, WEIGHT]


@compiled_part
def clear(histogram: Array, table: CodedTable, columns: Array, rows: Array, sums: int) -> None:
    for column in columns:
        start, stop = table.starts[column], table.starts[column + 1]
        if 2 * len(rows) < stop - start:
            for row in rows:
                at = np.uint64((start + table.by_row[np.uint64(row), np.uint64(column)]) * sums)
                for k in range(np.uint64(sums)):
                    histogram[at + k] = 0.0
        else:
            for cell in range(np.uint64(start * sums), np.uint64(stop * sums)):
                histogram[cell] = 0.0


@compiled_part
def list_present(cells: Array, table: CodedTable, column: int, rows: Array, sums: int, work: Workspace) -> int:
    """Put the codes that occur in `work.order`, rising, and return their number. Few rows need no look at all codes."""
    count, width = 0, table.starts[column + 1] - table.starts[column]
    if 3 * len(rows) >= width:
        for code in range(width):
            work.order[np.uint64(count)] = code
            count += cells[np.uint64(code * sums)] > 1e-7
        return count
    for row in rows:
        byte = table.by_row[np.uint64(row), np.uint64(column)]
        work.bits[np.uint64(byte >> 6)] |= np.uint64(1) << np.uint64(byte & 63)
    for word in range(4):
        bits, work.bits[word] = work.bits[word], 0
        while bits:
            work.order[np.uint64(count)] = 64 * word + lowest_bit(bits)
            count += 1
            bits &= bits - np.uint64(1)
    return count

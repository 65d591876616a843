"""Running totals, with the few highest entries of each row."""

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.jit import compiled_in_place


@compiled_in_place
def add_and_rank(slots: Array, table: Array, totals: Array, highest: Array) -> None:
    """Add each slot's `table[0]` to its row's total, and enter its `table[1]` among the row's highest, falling."""
    for row in range(len(slots)):
        totals[row] += table[0, np.uint64(slots[row])]
        entry = table[1, np.uint64(slots[row])]
        for place in range(highest.shape[1]):
            highest[row, place], entry = max(highest[row, place], entry), min(highest[row, place], entry)

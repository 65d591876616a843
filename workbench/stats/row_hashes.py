"""One number per row, which is equal for equal rows."""

import numpy as np

from workbench.core.arrays import Array

_ODD = np.uint64(0x9E3779B97F4A7C15)


def row_hashes(matrix: Array, *more: Array | None) -> Array:
    hashes = np.zeros(len(matrix), np.uint64)
    for values in (*matrix.T, *(column for column in more if column is not None)):
        values = values.view(np.int64) if values.dtype.kind == "M" else values
        # Adding zero and taking the least give −0 and every NaN one bit pattern.
        hashes ^= np.fmin(values + 0.0, np.inf, dtype=float).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _ODD
        hashes ^= hashes >> np.uint64(29)
    return hashes

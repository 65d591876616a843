"""Names for the array types, and the one check of weights."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.core.errors import DataError

type Array = NDArray[Any]


def checked_weights(weights: ArrayLike | None, rows: int, name: str = "sample_weight") -> Array | None:
    """One finite, non-negative weight per row, not all zero. A single number serves every row."""
    if weights is None:
        return None
    try:
        values = np.asarray(weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must hold numbers: {error}.") from None
    if values.ndim == 0:
        values = np.full(rows, values)
    if values.shape != (rows,):
        raise DataError(f"{name} needs one value for each of the {rows:,} rows, but has shape {values.shape}.")
    least, most = values.min(), values.max()
    if not (least >= 0 and most < np.inf):
        row = int(np.argmin(np.isfinite(values) & (values >= 0)))
        found = "missing" if np.isnan(values[row]) else f"{values[row]:g}"
        raise DataError(f"{name} is {found} in row {row + 1:,}; it must be finite and not negative.")
    if most == 0:
        raise DataError(f"{name} is zero in every row; at least one weight must be above zero.")
    return values


def or_ones(weights: Array | None, rows: int) -> Array:
    return np.ones(rows) if weights is None else weights


def rows_of(values: Array | None, rows: Array | slice) -> Array | None:
    return None if values is None else values[rows]


def take_rows(values: Array, rows: Array) -> Array:
    """Keeps a matrix's memory order, which is several times quicker than crossing it."""
    return values.T.take(rows, axis=-1).T if values.flags.f_contiguous else values.take(rows, axis=0)


def has_fractions(values: Array | None) -> bool:
    return values is not None and any(np.any(part != np.rint(part)) for part in (values[:100], values))

"""How strongly bins and outcomes go together."""

import math

import numpy as np
from scipy import special

from workbench.core.arrays import Array


def chi_square(table: Array) -> tuple[Array, Array, Array]:
    """Pearson's statistic with no continuity correction, its degrees of freedom, and the expected counts.

    Empty lines do not count. Axes before the last two hold separate tables.
    """
    rows, columns = table.sum(axis=-1, keepdims=True), table.sum(axis=-2, keepdims=True)
    expected = np.maximum(rows * columns / np.maximum(rows.sum(axis=-2, keepdims=True), 1e-300), 1e-300)
    freedom = (np.count_nonzero(rows, axis=(-2, -1)) - 1) * (np.count_nonzero(columns, axis=(-2, -1)) - 1)
    return ((table - expected) ** 2 / expected).sum(axis=(-2, -1)), freedom, expected


def cramers_v(table: Array) -> float:
    smaller = min(_filled(table).shape) - 1
    return math.sqrt(chi_square(table)[0] / (table.sum() * smaller)) if smaller else 0.0


def squares(sums: Array) -> tuple[Array, Array]:
    """The sums of squares between and within bins, from each bin's Σw, Σwy and Σwy²."""
    size, first, second = np.moveaxis(sums, -1, 0)
    fitted = (first**2 / np.maximum(size, 1e-300)).sum(axis=-1)
    between = np.maximum(fitted - first.sum(axis=-1) ** 2 / np.maximum(size.sum(axis=-1), 1e-300), 0)
    return between, np.maximum(second.sum(axis=-1) - fitted, 1e-14 * between + 1e-300)


def correlation_ratio(sums: Array) -> float:
    """The correlation of the outcome with its bin's mean."""
    between, within = squares(sums)
    return math.sqrt(between / (between + within))


def gain(table: Array) -> float:
    """The entropy of the classes (columns), in bits, less its weighted mean within the bins (rows)."""
    table = _filled(table)
    sizes = table.sum(axis=1)
    within = special.entr(table / sizes[:, None]).sum(axis=1) @ sizes / sizes.sum()
    return float(special.entr(table.sum(axis=0) / sizes.sum()).sum() - within) / math.log(2)


def _filled(table: Array) -> Array:
    return table[table.any(axis=1)][:, table.any(axis=0)]

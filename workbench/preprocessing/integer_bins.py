"""Edges and labels for the bins of whole numbers."""

import math
from itertools import pairwise

import numpy as np

from workbench.core.arrays import Array

# From this magnitude, the cents of an amount are noise in an edge.
LARGE_AMOUNT = 1000


def has_only_integers(values: Array) -> bool:
    """Return whether every value that is not missing is a whole number."""
    return not any((np.floor(block) < block).any() for block in (values[:1000], values))


def find_roundest_integer(low: float, high: float) -> float:
    """Return the integer in [`low`, `high`) with the most trailing zeros, and of several the nearest to the middle.

    Examples
    --------
    >>> find_roundest_integer(2, 3), find_roundest_integer(30, 50), find_roundest_integer(67000, 67000.08)
    (2.0, 40.0, 67000.0)
    """
    middle = low / 2 + high / 2
    for exponent in range(len(str(int(high - low))), -1, -1):
        unit = 10.0**exponent
        multiples = [math.floor(middle / unit) * unit, math.ceil(middle / unit) * unit]
        if candidates := [multiple for multiple in multiples if low <= multiple < high]:
            return min(candidates, key=lambda candidate: abs(candidate - middle))
    return float(low)


def format_integer_ranges(edges: list[float]) -> list[str] | None:
    """Return the labels of the bins around `edges`, or None if a bin holds no integer.

    Examples
    --------
    >>> format_integer_ranges([0, 2, 3])
    ['≤ 0', '1–2', '3', '4+']
    """
    maxima = [math.floor(edge) for edge in edges]
    if not maxima or len(set(maxima)) < len(maxima):
        return None
    inner_labels = [_format_range(previous + 1, maximum) for previous, maximum in pairwise(maxima)]
    last_label = f"{maxima[-1] + 1}+" if maxima[-1] >= -1 else f"≥ {maxima[-1] + 1}"
    return [f"≤ {maxima[0]}", *inner_labels, last_label]


def _format_range(minimum: int, maximum: int) -> str:
    if minimum == maximum:
        return str(minimum)
    return f"{minimum} to {maximum}" if minimum < 0 else f"{minimum}–{maximum}"

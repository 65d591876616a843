"""Columns that should not be inputs although nobody excluded them."""

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.column_checks.names import ColumnName
from workbench.core.schema import Column

MIN_ROWS_TO_JUDGE = 20
MIN_DISTINCT_SHARE = 0.9
# Whole numbers drawn at random from a range repeat by chance. Where this many repeats are expected
# and next to none occur, the numbers were handed out.
MIN_EXPECTED_REPEATS = 10
# How far a sorted running number strays from an even spread. Sorted amounts bunch up more.
MAX_UNEVENNESS = 0.1
# Distinct integers that all have the same number of digits, and at least this many, are no amounts.
MIN_FIXED_WIDTH = 9
# The steps between sorted random amounts are exponential. Without those above `MAX_STEP_RATIO` medians, their
# coefficient of variation is about this, with a standard error of about 1 / sqrt(count).
RANDOM_STEP_VARIATION = 0.95
MAX_STEP_RATIO = 8


def why_unusable(column: Column, values: Array, classes: Array | None) -> str | None:
    """The reason to leave an encoded column out, if there is one."""
    missing = np.isnan(values)
    present = values[~missing] if missing.any() else values
    if len(present) == 0:
        return "it is empty"
    if len(present) == len(values) and present.min() == present.max():
        return "it has the same value in every row"
    if column.type == "date":
        return "it holds dates, which do not repeat in later data"
    if len(present) < MIN_ROWS_TO_JUDGE:
        return None
    if column.is_category:
        unique = len(column.levels) >= MIN_DISTINCT_SHARE * len(present)
        return "it looks like an identifier, with a different text in nearly every row" if unique else None
    if _is_running_number(ColumnName.parse(column.name), present, None if classes is None else classes[~missing]):
        return "it looks like an identifier, a running number"
    return None


def _is_running_number(name: ColumnName, values: Array, classes: Array | None) -> bool:
    if name.is_quantity:
        return False
    head = values[:1000]  # Settles nearly every column without reading it all.
    if np.any(head % 1) or len(pd.unique(head)) < len(head) / 2 or np.any(values % 1):
        return False
    ordered = np.sort(values)
    repeats = np.count_nonzero(ordered[1:] == ordered[:-1])
    if name.is_identifier:
        return bool(repeats <= len(values) * (1 - MIN_DISTINCT_SHARE))
    expected_repeats = min(len(values) ** 2 / (2 * (ordered[-1] - ordered[0] + 1)), len(values) / 2)
    if expected_repeats >= MIN_EXPECTED_REPEATS and repeats <= expected_repeats / 10:
        return True
    if repeats > len(values) / 100:
        return False
    if repeats == 0 and _has_fixed_width(ordered):
        return True
    blocks = [] if classes is None else [values[classes == code] for code in np.unique(classes)]
    if not (_counts_along(values) or (blocks and all(map(_counts_along, blocks)))):
        return False
    if _has_regular_steps(ordered):
        return True
    # A random sample of running numbers differs from sorted amounts only in having no ties, so it needs another sign.
    is_sorted_by_class = classes is not None and np.count_nonzero(np.diff(classes)) < len(blocks)
    return bool(repeats == 0 and is_sorted_by_class)


def _has_fixed_width(ordered: Array) -> bool:
    width = len(f"{ordered[0]:.0f}")
    return bool(ordered[0] > 0 and width >= MIN_FIXED_WIDTH and ordered[-1] < 10**width)


def _has_regular_steps(ordered: Array) -> bool:
    """Return whether the sorted values are spaced more evenly than random amounts are."""
    steps = np.diff(ordered)
    steps = steps[steps <= MAX_STEP_RATIO * np.median(steps)]
    return bool(steps.std() < steps.mean() * (RANDOM_STEP_VARIATION - 3 / np.sqrt(len(steps))))


def _counts_along(values: Array) -> bool:
    """Whether the values only rise or only fall, at a fairly even pace."""
    steps = np.diff(values)
    if len(steps) < 2:
        return True
    if not (np.all(steps >= 0) or np.all(steps <= 0)) or not steps.any():
        return False
    # A few long jumps, as between two batches of numbers, do not make the pace uneven.
    steps = np.abs(steps)
    progress = np.cumsum(np.minimum(steps, 20 * max(np.median(steps), 1)))
    even = np.arange(1, len(steps) + 1) / len(steps)
    allowed = max(MAX_UNEVENNESS, 1.5 / np.sqrt(len(steps)))
    return bool(np.abs(progress / progress[-1] - even).max() < allowed)

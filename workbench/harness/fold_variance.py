"""The variance of a metric's mean over overlapping splits."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.arrays import Array
from workbench.metrics.confidence import Variance

# Both are multiples of the variance within splits. On five random folds they keep the width of an interval within
# about 1.2 times its minimum, and its coverage at 93% or more for any independent variance between the fits.
MAX_CHANCE_EXCESS = 1 / 3
CHANCE_SUM_OF_SQUARES = 10
# Stable learners have next to no variance between fits, so only an excess that chance all but never gives counts.
STABLE_CHANCE_SUM_OF_SQUARES = 25


def combine_fold_variances(
    values: Array,
    variances: Sequence[Variance],
    test_to_train: float,
    tests_per_row: float,
    *,
    is_random: bool,
    is_stable: bool = False,
) -> Variance:
    """Apply Nadeau and Bengio's factor to the variance within the splits plus the excess between them.

    Parameters
    ----------
    values : ndarray of shape (split_count,)
        The metric, or a paired difference, on each split.
    variances : sequence of Variance
        The sampling variance of each value, from its test rows.
    test_to_train : float
        The ratio of test cases to training cases.
    tests_per_row : float
        The mean number of splits that test a tested row.
    is_random : bool
        Whether the splits were drawn at random. Periods and given folds can truly differ, so their excess counts
        in full.
    is_stable : bool, default False
        Whether every model in `values` is a fixed score or a stable learner.
    """
    split_count = len(values)
    factor = 1 / split_count + test_to_train
    within = float(np.mean([variance.value for variance in variances]))
    row_variance = Variance(
        factor * within,
        degrees_of_freedom=max(sum(variance.degrees_of_freedom for variance in variances) / tests_per_row, 1),
        inflation=factor * split_count / tests_per_row,
        is_exact=all(variance.is_exact for variance in variances),
    )
    excess = float(values.var(ddof=1)) - within if split_count > 1 else 0.0
    if excess <= 0:
        return row_variance
    degrees_of_freedom: float = split_count - 1
    if is_random:
        # The variance of a few random folds depends mostly on the seed, so an excess that chance explains is capped.
        chance_sum_of_squares = STABLE_CHANCE_SUM_OF_SQUARES if is_stable else CHANCE_SUM_OF_SQUARES
        significant_excess = max(excess - chance_sum_of_squares * within / degrees_of_freedom, 0)
        excess = min(excess, MAX_CHANCE_EXCESS * within) + significant_excess
    else:
        # As in Cochran's approximation, the t quantile then grows in proportion to the excess's part of the total.
        degrees_of_freedom *= excess / (within + excess)
    return add_variances(row_variance, Variance(factor * excess, degrees_of_freedom))


def add_variances(first: Variance, second: Variance) -> Variance:
    """Add `second` to the independent `first`, with Satterthwaite's degrees of freedom."""
    if second.value == 0:
        return first
    total = first.value + second.value
    reciprocal = sum((term.value / total) ** 2 / term.degrees_of_freedom for term in (first, second))
    return replace(first, value=total, degrees_of_freedom=1 / reciprocal if reciprocal else math.inf)

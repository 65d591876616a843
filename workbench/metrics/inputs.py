"""Checks on the arrays that users pass to a measure."""

from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.arrays import Array, checked_weights, has_fractions
from workbench.core.costs import Costs
from workbench.core.errors import DataError, OptionError
from workbench.core.roles import read_groups
from workbench.core.target import read_target
from workbench.metrics.scored import Scored
from workbench.stats.scans import marks_of_one, value_range

_EQUAL_COSTS = Costs()


def checked_scores(
    y: ArrayLike,
    prediction: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    numeric: bool = False,
    groups: ArrayLike | None = None,
    cutoff: float | None = None,
    costs: Costs | None = None,
) -> Scored:
    """Rows are matched by position. A matrix of predictions means many classes, with `y` as their codes.

    The default `cutoff` is the probability that `costs` imply, so a score on another scale has none.
    """
    values = _numbers(prediction, "score")
    is_probability = not numeric and _check_finite(values, "score")
    truth = np.asarray(y)
    if truth.ndim != 1 or values.ndim > (1 if numeric else 2):
        raise DataError(f"y and the score need one value per row, but have shapes {truth.shape} and {values.shape}.")
    if len(truth) != len(values):
        raise DataError(f"y and the score have unequal lengths: {len(truth):,} and {len(values):,}.")
    if numeric:
        truth = _numbers(truth, "y")
    elif values.ndim == 1:
        truth = _events(truth)
    else:
        truth = _codes(truth, values.shape[1])
    weight = checked_weights(sample_weight, len(truth))
    units = None if groups is None else read_groups(pd.Series(np.asarray(groups), name="groups"))
    if units is not None and len(units) != len(truth):
        raise DataError(f"y and groups have unequal lengths: {len(truth):,} and {len(units):,}.")
    # Fractions cannot be counts, so they are sampling weights of rows that were each observed once.
    counts = np.broadcast_to(1.0, len(truth)) if has_fractions(weight) else None
    costs = costs or _EQUAL_COSTS
    if cutoff is None and is_probability:
        cutoff = costs.cutoff
    if isinstance(cutoff, str) or (isinstance(cutoff, Real) and np.isnan(float(cutoff))):
        raise OptionError(f"cutoff must be a number on the scale of the score; got {cutoff!r}.")
    scored = Scored(truth, values, weight, counts, units, cutoff, costs, is_probability)
    # The moments are needed anyway, and NaN or infinity shows in them, which saves two passes.
    if numeric and not np.isfinite(scored.moments.absolute_error):
        _check_finite(values, "score")
        _check_finite(truth, "y")
    return scored if weight is None or weight.min() > 0 else scored.take(np.flatnonzero(weight))


def _numbers(given: ArrayLike, name: str) -> Array:
    try:
        values = np.ascontiguousarray(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"The {name} must hold numbers, with none missing: {error}.") from None
    if values.size == 0:
        raise DataError("There are no rows to measure.")
    return values


def _check_finite(values: Array, name: str) -> bool:
    """Also says whether all values lie between 0 and 1."""
    finite, in_unit_range = value_range(values.ravel())
    if not finite:
        row = np.argwhere(~np.isfinite(values))[0]
        raise DataError(
            f"The {name} is {values[tuple(row)]} in row {row[0] + 1:,}; NaN and infinity cannot be measured."
        )
    return in_unit_range


def _events(y: Array) -> Array:
    if y.dtype == bool:
        return np.ascontiguousarray(y)
    if y.dtype.kind in "iuf":
        is_event, all_binary = marks_of_one(y)
        if all_binary:
            return is_event
    column = pd.Series(y, name="y")
    try:
        codes = read_target(column, "binary", None, (), ())[0].encode(column)
    except DataError:
        raise
    except ValueError:
        raise DataError("y must be 0/1, true/false or yes/no; for other labels pass `y == event`.") from None
    if np.isnan(codes).any():
        raise DataError(f"y is missing (NaN) in row {np.argmax(np.isnan(codes)) + 1:,}.")
    return codes == 1


def _codes(y: Array, classes: int) -> Array:
    if y.dtype.kind not in "iu" or y.min() < 0 or y.max() >= classes:
        raise DataError(f"With {classes} columns of probabilities, y must hold the codes 0 to {classes - 1}.")
    return y

"""How much one variable says about the target, taking its values as given categories.

Missing is a category of its own. Rows are matched by position.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.arrays import Array, checked_weights, or_ones
from workbench.core.cells import as_frame, to_numbers
from workbench.core.errors import DataError
from workbench.core.labels import distinct_labels
from workbench.preprocessing.design_encoder import DesignEncoder
from workbench.stats import association
from workbench.stats.bin_counts import Response, Tally
from workbench.stats.homogeneity import chi_square_test, f_test
from workbench.stats.likelihood import weighted_gram
from workbench.stats.redundancy import correlations, variance_inflation
from workbench.stats.woe import weight_of_evidence


class Significance(NamedTuple):
    statistic: float
    p_value: float


def _slots(x: ArrayLike, rows: int) -> tuple[Array, int]:
    codes, levels = distinct_labels(pd.Series(x))
    if len(codes) != rows:
        raise DataError(f"x and y have unequal lengths: {len(codes):,} and {rows:,}.")
    return codes + 1, len(levels) + 1


def _check_present(missing: Array) -> None:
    if missing.any():
        raise DataError(f"y is missing in row {missing.argmax() + 1:,}; leave such rows out.")


def _tally(x: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Tally:
    codes, classes = distinct_labels(pd.Series(y))
    slots = _slots(x, len(codes))
    _check_present(codes < 0)
    weight = checked_weights(sample_weight, len(codes))
    if np.count_nonzero(np.bincount(codes, weight)) < 2:
        raise DataError("y has only one class, and a filter needs at least two.")
    return Response.of(codes, len(classes), weight).tally(*slots)


def information_value(x: ArrayLike, y: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """Σ (non-event share − event share) · WOE. It is the same whichever class is the event.

    >>> round(information_value(list("aabb"), [0, 1, 0, 1], sample_weight=[8, 2, 2, 8]), 4)
    1.6636
    """
    tally = _tally(x, y, sample_weight)
    if (classes := tally.sums.shape[1]) != 2:
        raise DataError(f"Information value needs two classes, and y has {classes}; use cramers_v or gain.")
    return float(weight_of_evidence(tally, tally.total())[1].sum())


def cramers_v(x: ArrayLike, y: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """√(χ² / (n · min(r − 1, c − 1))), with no continuity correction."""
    return association.cramers_v(_tally(x, y, sample_weight).sums)


def gain(x: ArrayLike, y: ArrayLike, *, sample_weight: ArrayLike | None = None) -> float:
    """The fall in the target's entropy, in bits, from knowing the variable."""
    return association.gain(_tally(x, y, sample_weight).sums)


def chi_square(x: ArrayLike, y: ArrayLike, *, sample_weight: ArrayLike | None = None) -> Significance:
    """Pearson's test, with no continuity correction.

    >>> round(chi_square(list("aabb"), [0, 1, 0, 1], sample_weight=[500, 100, 300, 100]).statistic, 4)
    10.4167
    """
    return Significance(*map(float, chi_square_test(_tally(x, y, sample_weight))))


def f_statistic(x: ArrayLike, y: ArrayLike, *, sample_weight: ArrayLike | None = None) -> Significance:
    """The one-way analysis of variance of a numeric target."""
    values = to_numbers(pd.Series(y, name="y"))
    slots = _slots(x, len(values))
    _check_present(np.isnan(values))
    response = Response.of(values, 0, checked_weights(sample_weight, len(values)))
    return Significance(*map(float, f_test(response.tally(*slots))))


def vif(table: Any, *, sample_weight: ArrayLike | None = None) -> pd.Series:
    """The variance inflation of each term of a regression on the table, with an intercept.

    >>> vif({"a": [101, 102, 103, 104], "b": [101, 99, 99, 101]}).round(6).tolist()
    [1.0, 1.0]
    """
    encoder = DesignEncoder(drop_first=True)
    table = as_frame(table) if isinstance(table, Mapping) else table
    matrix = encoder.fit_transform(table, sample_weight=sample_weight)
    covariance = weighted_gram(matrix, or_ones(checked_weights(sample_weight, len(matrix)), len(matrix)))
    return pd.Series(variance_inflation(correlations(covariance)), encoder.get_feature_names_out(), name="vif")

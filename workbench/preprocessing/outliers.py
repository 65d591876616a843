"""Standardization that a few extreme values, such as a code of 9999999, do not dominate."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import listing
from workbench.core.schema import Features
from workbench.preprocessing.design import Design

# A column has outliers if its values lie within this many standard deviations of the median, or beyond one.
INLIER_RADIUS = 0.1
# The fraction of the weight that may lie between the two.
MAX_INTERMEDIATE_FRACTION = 0.01
SCREENED_ROW_COUNT = 64


class RobustDesign(NamedTuple):
    """A design whose means and scales leave outliers out."""

    design: Design
    outlier_magnitude: float
    """The largest absolute z-score of an outlier, or 0 if there is none."""


def rescale_outlier_columns(design: Design, features: Features, weight: Array) -> RobustDesign:
    """Standardize each numeric column that has outliers by its other values. No value is changed or dropped.

    Plain z-scores make the other values nearly constant, so that a penalty or a prior removes the column's effect,
    and the information matrix is singular to rounding.

    Parameters
    ----------
    design : Design
        Fitted on `features` and `weight`.
    features : Features
    weight : ndarray of shape (n_rows,)

    Returns
    -------
    RobustDesign
        With `design` itself if no column has outliers.
    """
    terms = _find_candidate_terms(design, features)
    if not terms:
        return RobustDesign(design, 0.0)
    mean = design.mean.copy()
    scale = design.scale.copy()
    fill_values = design.stand_in.copy()
    magnitudes = {}
    for term in terms:
        values = features.values[:, design.numbers[term]]
        is_present = ~np.isnan(values)
        moments = _compute_inlier_moments(values[is_present], weight[is_present], scale[term])
        if moments is None:
            continue
        mean[term], scale[term] = moments
        if is_present.all():
            fill_values[term] = mean[term]
        magnitudes[design.names[term]] = float(np.nanmax(np.abs(values - mean[term])) / scale[term])
    if not magnitudes:
        return RobustDesign(design, 0.0)
    note = (
        f"Extreme values of {listing(magnitudes)} were fitted as they are, but left out of the mean and standard "
        "deviation. If they are codes, name them in --special."
    )
    rescaled = replace(design, mean=mean, scale=scale, stand_in=fill_values, notes=[*design.notes, note])
    return RobustDesign(rescaled, max(magnitudes.values()))


def _find_candidate_terms(design: Design, features: Features) -> list[int]:
    """Return the numeric terms that may have outliers, judged by a few evenly spaced rows."""
    sample = features.values[:: max(len(features) // SCREENED_ROW_COUNT, 1), design.numbers]
    sample = np.where(np.isnan(sample), design.stand_in, sample)
    sample.sort(axis=0)
    distance = np.abs(sample - sample[len(sample) // 2]) / design.scale[: len(design.numbers)]
    is_inlier = distance < INLIER_RADIUS
    has_gap = ((distance < 1) & ~is_inlier).sum(axis=0) <= len(sample) // 16
    if not has_gap.any():
        return []
    inliers_vary = (is_inlier & (distance > 0)).any(axis=0)
    return np.flatnonzero(has_gap & inliers_vary).tolist()


def _compute_inlier_moments(values: Array, weight: Array, std: float) -> tuple[float, float] | None:
    """Return the mean and standard deviation without the outliers, or None if there are none."""
    distance = np.abs(values - np.quantile(values, 0.5, weights=weight, method="inverted_cdf"))
    moments = None
    while True:  # Smaller outliers show only once the larger ones are left out.
        is_inlier = distance < INLIER_RADIUS * std
        intermediate_weight = weight @ ((distance < std) & ~is_inlier)
        # Values equal to the median do not count, so the non-zero values of a sparse column are no outliers.
        is_minority = weight @ ~is_inlier < weight @ (is_inlier & (distance > 0))
        if intermediate_weight > MAX_INTERMEDIATE_FRACTION * weight.sum() or not is_minority:
            return moments
        mean = float(np.average(values[is_inlier], weights=weight[is_inlier]))
        std = float(np.sqrt(np.average((values[is_inlier] - mean) ** 2, weights=weight[is_inlier])))
        moments = mean, std

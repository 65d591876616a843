"""A scorecard's adverse action reasons: the variables whose points fall furthest short of a reference applicant's."""

from collections.abc import Sequence

import numpy as np

from workbench.core.arrays import Array

MIN_SHORTFALL = 1
# At this tilt, a bin that has one point less than the best one has no weight left.
MAX_TILT = 100.0
BISECTION_STEPS = 50


def compute_shortfalls(points: Sequence[Array], weights: Sequence[Array], required_total: int | None) -> list[Array]:
    """Return by how much each bin falls short of its variable's reference points, or 0 if by less than a point.

    The reference is the average applicant. Where that one would not be approved, it is the average applicant at the
    cut-off, estimated by exponential tilting of the bins' weights. The tilt is the smallest under which every
    refusal has a shortfall, unless the card refuses even its best total.

    Parameters
    ----------
    points, weights : sequence of ndarray
        Per variable: the points and the training weight of each bin.
    required_total : int or None
        The lowest sum of the variables' points that is approved, if there is a cut-off.
    """

    def is_sufficient(tilt: float) -> bool:
        references = _compute_references(points, weights, tilt)
        lowest_total_without_reason = sum(
            bin_points[_subtract_points(reference, bin_points) < MIN_SHORTFALL].min()
            for reference, bin_points in zip(references, points, strict=True)
        )
        return required_total is None or min(round(sum(references), 9), lowest_total_without_reason) >= required_total

    low = 0.0
    high = 0.0 if is_sufficient(0.0) else MAX_TILT
    for _ in range(BISECTION_STEPS if high else 0):
        middle = (low + high) / 2
        if is_sufficient(middle):
            high = middle
        else:
            low = middle
    shortfalls = map(_subtract_points, _compute_references(points, weights, high), points, strict=True)
    return [np.where(shortfall >= MIN_SHORTFALL, shortfall, 0.0) for shortfall in shortfalls]


def compute_average_shortfalls(points: Sequence[Array], weights: Sequence[Array]) -> list[Array]:
    """Return each bin's shortfall from its variable's mean points, however small, as format 1 models define it."""
    return list(map(_subtract_points, _compute_references(points, weights, 0.0), points, strict=True))


def rank_shortfalls(shortfalls: Sequence[Array]) -> list[Array]:
    """Return, per variable and bin, an integer priority that rises with the shortfall, or 0 if there is none.

    Its remainder by the number of variables plus one is the variable's number, from 1. Ties go to the first variable.
    """
    if not shortfalls:
        return []
    values = np.concatenate(shortfalls)
    numbers = np.repeat(np.arange(1, len(shortfalls) + 1), [len(shortfall) for shortfall in shortfalls])
    ranks = np.argsort(np.lexsort((-numbers, values)))
    priorities = np.where(values > 0, ranks * (len(shortfalls) + 1) + numbers, 0)
    return np.split(priorities, np.flatnonzero(np.diff(numbers)) + 1)


def _compute_references(points: Sequence[Array], weights: Sequence[Array], tilt: float) -> list[float]:
    references = []
    for bin_points, bin_weights in zip(points, weights, strict=True):
        best_points = bin_points[bin_weights > 0].max()
        tilted_weights = bin_weights * np.exp(tilt * np.minimum(bin_points - best_points, 0))
        references.append(float(bin_points @ tilted_weights / tilted_weights.sum()))
    return references


def _subtract_points(reference: float, bin_points: Array) -> Array:
    return (reference - bin_points).round(9)

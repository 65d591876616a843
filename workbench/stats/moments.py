"""Weighted moments in one pass, with no temporary arrays."""

from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.jit import compiled_sums


def class_moments(is_event: Array, score: Array, weight: Array | None) -> tuple[Array, Array, Array]:
    """For non-events and events: the weight, the mean, and the sum of squares around it."""
    # Sums around one of the class's own values stay accurate, and are exactly zero for a constant.
    anchors = score[[is_event.argmin(), is_event.argmax()]]
    total, first, second = _class_sums(is_event, score, np.empty(0) if weight is None else weight, anchors)
    offset = first / np.maximum(total, 1e-300)
    return total, anchors + offset, np.maximum(second - first * offset, 0)


@compiled_sums
def _class_sums(is_event: Array, score: Array, weight: Array, anchors: Array) -> Array:
    total0 = first0 = second0 = total1 = first1 = second1 = 0.0
    for row in range(len(score)):
        own = weight[row] if len(weight) else 1.0
        as_event = own * is_event[row]
        as_other = own - as_event
        offset0, offset1 = score[row] - anchors[0], score[row] - anchors[1]
        total0, first0, second0 = (
            total0 + as_other,
            first0 + as_other * offset0,
            second0 + as_other * offset0 * offset0,
        )
        total1, first1, second1 = (
            total1 + as_event,
            first1 + as_event * offset1,
            second1 + as_event * offset1 * offset1,
        )
    sums = np.empty((3, 2))
    sums[0, 0], sums[1, 0], sums[2, 0] = total0, first0, second0
    sums[0, 1], sums[1, 1], sums[2, 1] = total1, first1, second1
    return sums


class PairMoments(NamedTuple):
    squared_error: float
    absolute_error: float
    variance: float
    predicted_variance: float
    covariance: float


def pair_moments(y: Array, predicted: Array, weight: Array | None) -> PairMoments:
    return PairMoments(*_pair_means(y, predicted, np.empty(0) if weight is None else weight))


@compiled_sums
def _pair_means(y: Array, predicted: Array, weight: Array) -> tuple[float, float, float, float, float]:
    total = squared = absolute = a1 = b1 = aa = bb = ab = 0.0
    for row in range(len(y)):
        w = weight[row] if len(weight) else 1.0
        miss, a, b = y[row] - predicted[row], y[row] - y[0], predicted[row] - predicted[0]
        total, squared, absolute = total + w, squared + w * miss * miss, absolute + w * abs(miss)
        a1, b1, aa, bb, ab = a1 + w * a, b1 + w * b, aa + w * a * a, bb + w * b * b, ab + w * a * b
    a1, b1 = a1 / total, b1 / total
    return squared / total, absolute / total, aa / total - a1 * a1, bb / total - b1 * b1, ab / total - a1 * b1

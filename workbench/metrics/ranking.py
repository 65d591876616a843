"""Measures of how well a score orders two classes."""

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import UndefinedMeasureError
from workbench.core.target import BINARY
from workbench.metrics import ranking_influence
from workbench.metrics.auc_interval import compute_auc_interval
from workbench.metrics.registry import NOT_NEGATIVE, SHARE, register
from workbench.metrics.scored import Scored
from workbench.stats.draws import redrawn_aucs
from workbench.stats.moments import class_moments

LIFT_FRACTION = 0.1


def _compute_gini_interval(gini: float, class_counts: Array, is_required: bool) -> tuple[float, float] | None:
    limits = compute_auc_interval((gini + 1) / 2, class_counts, is_required)
    return None if limits is None else (2 * limits[0] - 1, 2 * limits[1] - 1)


def _redrawn_aucs(scored: Scored, seeds: Array) -> Array:
    return redrawn_aucs(scored.table, scored.ranking.places, scored.y, seeds)


@register(
    "AUC",
    "higher",
    BINARY,
    bounds=SHARE,
    headline=True,
    across_rows=True,
    influence=ranking_influence.compute_auc_influence,
    score_interval=compute_auc_interval,
    redrawn=_redrawn_aucs,
)
def auc(scored: Scored) -> float:
    """The chance that a random event outscores a random non-event; 0.5 is guessing."""
    return scored.table.auc


@register(
    "Accuracy ratio",
    "higher",
    BINARY,
    bounds=(-1, 1),
    across_rows=True,
    influence=lambda scored: 2 * ranking_influence.compute_auc_influence(scored),
    score_interval=_compute_gini_interval,
    redrawn=lambda scored, seeds: 2 * _redrawn_aucs(scored, seeds) - 1,
)
def accuracy_ratio(scored: Scored) -> float:
    """The Gini coefficient, 2 · AUC − 1: the share of a perfect model's gain over guessing."""
    return 2 * scored.table.auc - 1


@register(
    "KS",
    "higher",
    BINARY,
    bounds=SHARE,
    headline=True,
    across_rows=True,
    optimistic=True,
    influence=ranking_influence.compute_ks_influence,
)
def ks(scored: Scored) -> float:
    """The largest gap between the two classes' cumulative score distributions."""
    return scored.table.largest_gap()[0]


def lift_at(scored: Scored, share: float) -> float:
    return scored.table.events_in_riskiest(share) / scored.table.event_total / share


@register(
    "Top-decile lift",
    "higher",
    BINARY,
    bounds=(0, 10),
    across_rows=True,
    influence=lambda scored: ranking_influence.compute_lift_influence(scored, LIFT_FRACTION),
)
def lift(scored: Scored) -> float:
    """The event rate in the riskiest tenth of cases, divided by the overall rate."""
    return lift_at(scored, LIFT_FRACTION)


@register(
    "Average precision",
    "higher",
    BINARY,
    bounds=SHARE,
    across_rows=True,
    optimistic=True,
    influence=ranking_influence.compute_average_precision_influence,
)
def average_precision(scored: Scored) -> float:
    """The area under the precision-recall curve; guessing gives the event rate."""
    return scored.table.average_precision()


def _gap_and_spreads(scored: Scored) -> tuple[float, Array, Array]:
    """The gap between the class means, and per class the sum of squares and the weight."""
    weight, mean, squares = class_moments(scored.y, scored.prediction, scored.weight)
    if weight.min() <= 1:
        raise UndefinedMeasureError("A spread needs more than one case of each class.")
    if not squares.any():
        raise UndefinedMeasureError("The score does not vary within the classes.")
    return abs(mean[1] - mean[0]), squares, weight


def _compute_moment_influences(scored: Scored) -> tuple[Array, Array]:
    """Compute each row's influence on the absolute difference of the class means, and its squared deviation."""
    class_weights, means, _ = class_moments(scored.y, scored.prediction, scored.weight)
    deviations = scored.prediction - np.where(scored.y, means[1], means[0])
    signed_scale = np.where(scored.y, 1 / class_weights[1], -1 / class_weights[0])
    return np.copysign(1, means[1] - means[0]) * signed_scale * deviations, np.square(deviations)


def _compute_mahalanobis_influence(scored: Scored) -> Array:
    difference, sums_of_squares, class_weights = _gap_and_spreads(scored)
    difference_influence, squared_deviations = _compute_moment_influences(scored)
    variance = sums_of_squares.sum() / (class_weights.sum() - 2)
    variance_influence = scored.compute_mean_influence(squared_deviations)
    return (difference_influence - difference * variance_influence / (2 * variance)) / np.sqrt(variance)


def _compute_divergence_influence(scored: Scored) -> Array:
    difference, sums_of_squares, class_weights = _gap_and_spreads(scored)
    difference_influence, squared_deviations = _compute_moment_influences(scored)
    variance = np.mean(sums_of_squares / (class_weights - 1))
    class_codes = scored.y.astype(np.intp)
    class_variances = sums_of_squares / class_weights
    variance_influence = (squared_deviations - class_variances[class_codes]) / (2 * class_weights[class_codes])
    return (2 * difference * difference_influence - difference**2 * variance_influence / variance) / variance


@register(
    "Mahalanobis distance",
    "higher",
    BINARY,
    bounds=NOT_NEGATIVE,
    across_rows=True,
    influence=_compute_mahalanobis_influence,
)
def mahalanobis(scored: Scored) -> float:
    """The gap between the classes' mean scores, in pooled standard deviations."""
    gap, squares, weight = _gap_and_spreads(scored)
    return gap / np.sqrt(squares.sum() / (weight.sum() - 2))


@register(
    "Divergence", "higher", BINARY, bounds=NOT_NEGATIVE, across_rows=True, influence=_compute_divergence_influence
)
def divergence(scored: Scored) -> float:
    """The squared gap between the classes' mean scores, over their average variance."""
    gap, squares, weight = _gap_and_spreads(scored)
    return gap**2 / np.mean(squares / (weight - 1))

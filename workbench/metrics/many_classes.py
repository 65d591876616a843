"""Measures for more than two classes."""

from functools import partial

import numpy as np

from workbench.core.arrays import Array, or_ones
from workbench.core.errors import UndefinedMeasureError
from workbench.core.target import MANY_CLASSES
from workbench.metrics.ranking_influence import compute_placement_influence
from workbench.metrics.registry import NOT_NEGATIVE, SHARE, register
from workbench.metrics.sampling import center_within_classes
from workbench.metrics.scored import Scored
from workbench.stats.ranking import Ranking
from workbench.stats.threads import thread_map


def _rankings(scored: Scored) -> list[Ranking]:
    return thread_map(lambda column: Ranking.of(np.ascontiguousarray(column)), scored.prediction.T, rows=len(scored))


def _pairwise_auc(scored: Scored) -> tuple[Array, Array]:
    """[k, j] is how well class k's probability tells k from j, for the classes that occur. Also their weights."""
    weight = or_ones(scored.weight, len(scored))
    totals = np.bincount(scored.y, weight, scored.classes)
    present = np.flatnonzero(totals)
    if len(present) < 2:
        raise UndefinedMeasureError("There is only one class.")
    rankings = scored.per_row(_rankings)

    def wins_of(code: int) -> Array:
        return rankings[code].wins(scored.y, weight, code, scored.classes)[present]

    wins = thread_map(wins_of, present.tolist(), rows=len(scored))
    totals = totals[present]
    return np.array(wins) / np.outer(totals, totals) * (1 - np.eye(len(totals))), totals


def _compute_auc_influence(scored: Scored, *, is_pairwise: bool) -> Array:
    """Average the influence values of each class's AUC against the rest.

    The pairwise AUC gives each other class the same total weight, so there the classes are centred separately.
    """
    weight = or_ones(scored.weight, len(scored))
    class_weights = np.bincount(scored.y, weight, scored.classes)
    present_codes = np.flatnonzero(class_weights)
    unit_weight = 1 / class_weights[scored.y] if is_pairwise else np.ones(len(scored))
    influence = np.zeros(len(scored))
    for code in present_codes:
        ranking = scored.per_row(_rankings)[code]
        is_event = scored.y == code
        table = ranking.table(is_event, weight * unit_weight)
        influence += compute_placement_influence(table, ranking.places, is_event)
    influence *= unit_weight / len(present_codes)
    return center_within_classes(influence, scored.y, scored.weight) if is_pairwise else influence


@register(
    "AUC, one against all",
    "higher",
    MANY_CLASSES,
    bounds=SHARE,
    headline=True,
    across_rows=True,
    influence=partial(_compute_auc_influence, is_pairwise=False),
)
def auc_one_vs_all(scored: Scored) -> float:
    """The AUC of each class against the rest, averaged over the classes."""
    matrix, totals = _pairwise_auc(scored)
    return np.mean(matrix @ totals / (totals.sum() - totals))


@register(
    "AUC, pairwise",
    "higher",
    MANY_CLASSES,
    bounds=SHARE,
    across_rows=True,
    influence=partial(_compute_auc_influence, is_pairwise=True),
)
def auc_pairwise(scored: Scored) -> float:
    """Hand and Till's AUC: the average over all pairs of classes."""
    matrix, totals = _pairwise_auc(scored)
    return matrix.sum() / (len(totals) * (len(totals) - 1))


def _compute_notch_distances(scored: Scored) -> Array:
    """Return the distance between the actual and the predicted grade, per cell of the flattened confusion matrix."""
    grades = np.arange(scored.classes)
    return np.abs(grades[:, None] - grades).ravel()


def notch_shares(scored: Scored) -> Array:
    """The share of forecasts that are 0, 1, 2… grades from the truth."""
    return np.bincount(_compute_notch_distances(scored), scored.confusion.ravel()) / scored.confusion.sum()


@register(
    "Within one notch",
    "higher",
    ("ordinal",),
    bounds=SHARE,
    headline=True,
    trials=lambda scored: scored.total,
    influence=lambda scored: scored.compute_cell_influence(_compute_notch_distances(scored) <= 1),
)
def within_one_notch(scored: Scored) -> float:
    """The share of forecasts that are at most one grade from the truth."""
    return notch_shares(scored)[:2].sum()


@register(
    "Mean notch difference",
    "lower",
    ("ordinal",),
    bounds=NOT_NEGATIVE,
    influence=lambda scored: scored.compute_cell_influence(_compute_notch_distances(scored)),
)
def mean_notch_difference(scored: Scored) -> float:
    """How many grades a forecast is from the truth, on average."""
    return float(notch_shares(scored) @ np.arange(scored.classes))

"""Influence values of the metrics that read the sorted score table: their derivatives by each row's weight."""

import numpy as np

from workbench.core.arrays import Array
from workbench.metrics.scored import Scored
from workbench.stats.score_table import ScoreTable


def compute_placement_influence(table: ScoreTable, score_indices: Array, is_event: Array) -> Array:
    """Centre and scale DeLong's placement values. `score_indices` are the rows' indices in `table`."""
    above, below = table.placements()
    return np.where(
        is_event,
        ((below - table.auc) / table.event_total)[score_indices],
        ((above - table.auc) / table.non_event_total)[score_indices],
    )


def compute_auc_influence(scored: Scored) -> Array:
    """Compute the influence on AUC, whose variance is then DeLong's."""
    return compute_placement_influence(scored.table, scored.ranking.places, scored.y)


def compute_ks_influence(scored: Scored) -> Array:
    """Compute the influence on KS, as on the difference of two rates at the score where it is largest."""
    table = scored.table
    is_above = scored.prediction > table.largest_gap()[1]
    event_rate = scored.mean(is_above & scored.y) * scored.total / table.event_total
    non_event_rate = scored.mean(is_above & ~scored.y) * scored.total / table.non_event_total
    influence = np.where(
        scored.y, (is_above - event_rate) / table.event_total, (non_event_rate - is_above) / table.non_event_total
    )
    return influence if event_rate >= non_event_rate else -influence


def compute_lift_influence(scored: Scored, fraction: float) -> Array:
    """Compute the influence on the lift of the riskiest `fraction`, whose boundary moves with the weights."""
    table = scored.table
    # A row that enters the top displaces weight at the boundary. The event rate there is taken from a band around it.
    half_width = fraction / 2
    band_events = table.events_in_riskiest(fraction + half_width) - table.events_in_riskiest(fraction - half_width)
    boundary_rate = band_events / (2 * half_width * scored.total)
    boundary = table.cutoffs_for(np.array([fraction]))[0]
    is_above = scored.prediction > boundary
    is_tied = scored.prediction == boundary
    membership = is_above + is_tied * (fraction - scored.mean(is_above)) / scored.mean(is_tied)
    captured_influence = membership * (scored.y - boundary_rate) + fraction * boundary_rate
    captured_fraction = table.events_in_riskiest(fraction) / table.event_total
    return (captured_influence - captured_fraction * scored.y) / (table.event_total * fraction)


def compute_average_precision_influence(scored: Scored) -> Array:
    """Compute the influence on average precision. A row changes the precision at every score up to its own."""
    table = scored.table
    events_at_or_above = np.cumsum(table.events[::-1], dtype=float)[::-1]
    weight_at_or_above = events_at_or_above + np.cumsum(table.non_events[::-1], dtype=float)[::-1]
    precision = events_at_or_above / weight_at_or_above
    step_weight = table.events / weight_at_or_above
    non_event_influence = -np.cumsum(step_weight * precision)
    event_influence = non_event_influence + np.cumsum(step_weight) + precision - table.average_precision()
    indices = scored.ranking.places
    return np.where(scored.y, event_influence[indices], non_event_influence[indices]) / table.event_total

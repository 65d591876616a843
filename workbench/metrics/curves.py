"""Curves and tables over all cut-offs, as frames."""

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import OptionError
from workbench.metrics.confusion import RATES, Confusion
from workbench.metrics.scored import Scored

CUTOFF_SHARES = np.array([0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])


def _frame(**columns: Array) -> pd.DataFrame:
    return pd.DataFrame(columns, copy=False)


def _lowest_flagged(scored: Scored) -> Array:
    return np.append(np.inf, scored.table.scores[::-1])


def roc_curve(scored: Scored) -> pd.DataFrame:
    """A row per distinct `score`, for flagging that score and all above it."""
    events, others = scored.table.flagged
    return _frame(
        score=_lowest_flagged(scored), false_positive_rate=others / others[-1], sensitivity=events / events[-1]
    )


def cap_curve(scored: Scored) -> pd.DataFrame:
    """The share of events caught against the share of cases flagged."""
    events, others = scored.table.flagged
    cases = events + others
    return _frame(score=_lowest_flagged(scored), flagged=cases / cases[-1], sensitivity=events / events[-1])


def precision_recall_curve(scored: Scored) -> pd.DataFrame:
    """A row per distinct `score`, for flagging that score and all above it."""
    events, others = (weight[1:] for weight in scored.table.flagged)
    return _frame(
        score=scored.table.scores[::-1], sensitivity=events / events[-1], precision=events / (events + others)
    )


def gains_table(scored: Scored, groups: int = 10) -> pd.DataFrame:
    """Equal groups from the riskiest down, with their lift. Tied scores are shared out in proportion."""
    if groups < 1:
        raise OptionError(f"A gains table needs at least 1 group, not {groups}.")
    events, others = scored.table.flagged
    cases, shares = events + others, np.arange(1, groups + 1) / groups
    caught = np.interp(shares * cases[-1], cases, events)
    size, within = cases[-1] / groups, np.diff(caught, prepend=0)
    lowest = np.searchsorted(cases, shares * cases[-1] * (1 - 1e-12))
    return _frame(
        group=np.arange(1, groups + 1),
        lowest_score=scored.table.scores[-lowest],
        cases=np.full(groups, size),
        events=within,
        event_rate=within / size,
        lift=within / events[-1] * groups,
        flagged=shares,
        sensitivity=caught / events[-1],
        cumulative_lift=caught / events[-1] / shares,
    )


def confusion_at(scored: Scored, cutoffs: Array) -> Confusion:
    tp, fp = scored.table.flagged_above(cutoffs)
    events, others = (weight[-1] for weight in scored.table.flagged)
    return Confusion(others - fp, fp, events - tp, tp)


def cutoff_table(scored: Scored, cutoffs: Array | None = None) -> pd.DataFrame:
    """The confusion measures when scores strictly above each cut-off are flagged; NaN for 0/0."""
    if cutoffs is None:
        cutoffs = np.unique(scored.table.cutoffs_for(CUTOFF_SHARES))[::-1]
    cutoffs = np.asarray(cutoffs, dtype=float)
    cells = confusion_at(scored, cutoffs)
    accuracy = (cells.tp + cells.tn) / sum(cells)
    rates = {}
    for name, parts in RATES.items():
        numerator, denominator = parts(cells)
        rates[name] = numerator / np.where(denominator > 0, denominator, np.nan)
    return _frame(
        cutoff=cutoffs, **cells._asdict(), accuracy=accuracy, error=1 - accuracy, **rates, cost=cells.cost(scored.costs)
    )


def calibration_curve(scored: Scored, groups: int = 10) -> pd.DataFrame:
    """The mean probability and the event rate in groups of about equal size. Tied scores stay together."""
    scored.probabilities()
    table = scored.table
    weight = np.add(table.events, table.non_events, dtype=float)
    below = np.cumsum(weight)
    ends = np.searchsorted(below, np.arange(1, groups) / groups * below[-1] * (1 - 1e-12))
    starts, least, done = [0], below[-1] / groups / 2, 0.0
    for end in ends.tolist():  # A sliver beside a large tie would be all noise, so it joins its neighbour.
        if min(below[end] - done, below[-1] - below[end]) >= least:
            starts.append(end + 1)
            done = below[end]
    parts = weight, table.events, weight * table.scores
    cases, events, expected = (np.add.reduceat(part, starts, dtype=float) for part in parts)
    return _frame(predicted=expected / cases, observed=events / cases, cases=cases)

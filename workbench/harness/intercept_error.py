"""The sampling error of a binary learner's intercept, which all splits of one table share.

A table with more events than the population raises the odds that every fitted model predicts, and so moves rows
across the cut-off. Neither the test rows' influence values nor the variance between splits shows that.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

from workbench.core.errors import UndefinedMeasureError
from workbench.core.sample import Outcomes
from workbench.harness.measuring import scored
from workbench.metrics import Metric, Scored
from workbench.metrics.sampling import SamplingDesign


def compute_intercept_error(outcomes: Outcomes, period_rates: Sequence[float] = ()) -> float:
    """Compute the standard error of the log odds of the event rate in `outcomes`.

    `period_rates` are the event rates of periods or given folds, which can vary more than their rows explain.
    """
    rows = scored(outcomes, outcomes.y)
    event_rate = rows.mean(rows.y)
    variance = SamplingDesign.from_scored(rows).compute_variance(rows.compute_mean_influence(rows.y))
    if len(period_rates) > 1:
        variance = max(variance, statistics.variance(period_rates) / len(period_rates))
    return math.sqrt(variance) / (event_rate * (1 - event_rate))


def shift_log_odds(rows: Scored, shift: float) -> Scored:
    """Add `shift` to the log odds of every predicted probability."""
    odds_ratio = math.exp(shift)
    probabilities = rows.prediction * odds_ratio / (1 + rows.prediction * (odds_ratio - 1))
    return replace(rows, prediction=probabilities, _memo={})


def compute_intercept_effect(lowered: Scored, raised: Scored, metric: Metric) -> float:
    """Compute the metric's change per standard error, from predictions shifted by one in each direction.

    Rows cross the cut-off in jumps, so a derivative would not serve.
    """
    try:
        return (metric(raised) - metric(lowered)) / 2
    except UndefinedMeasureError:  # The shift can leave no predicted positives.
        return 0.0

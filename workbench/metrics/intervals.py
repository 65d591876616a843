"""Intervals and paired tests for scores on one sample."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import or_ones
from workbench.core.errors import UndefinedMeasureError
from workbench.core.target import NUMERIC
from workbench.metrics.bootstrap import bootstrap_metric
from workbench.metrics.confidence import ROUNDING_ERROR, Variance, build_estimate, repair_difference, repair_interval
from workbench.metrics.estimates import LEVEL, Estimate, z_score
from workbench.metrics.inputs import checked_scores
from workbench.metrics.optimism import allowing_for, optimism
from workbench.metrics.registry import get_metric
from workbench.metrics.sampling import SamplingDesign
from workbench.metrics.variance import (
    check_sample_size,
    compute_variance,
    estimate_difference,
    has_exact_value,
    measured,
)


@dataclass(frozen=True)
class DeLong:
    """The first score's AUC and, given a second score, the test of their difference."""

    auc: float
    variance: float = math.nan
    low: float = math.nan
    high: float = math.nan
    other_auc: float | None = None
    z: float | None = None
    p_value: float | None = None
    reason: str = ""
    """Why there is no interval, if there is none."""


def delong(
    y: ArrayLike,
    score: ArrayLike,
    other: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> DeLong:
    """DeLong's 95% interval for AUC, and the paired test against `other`.

    With few cases, or an AUC near 0 or 1, the interval is widened to Newcombe's score interval.

    >>> result = delong([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
    >>> round(result.auc, 4), round(result.variance, 6), result.high
    (0.8889, 0.024691, 1.0)
    """
    first = checked_scores(y, score, sample_weight, groups=groups)
    second = None if other is None else checked_scores(y, other, sample_weight, groups=groups)
    metric = get_metric("auc")
    auc = metric(first)
    design = SamplingDesign.from_scored(first)
    paired: dict[str, Any] = {}
    if second is not None:
        paired = {"other_auc": second.table.auc, "z": math.nan, "p_value": math.nan}
    try:
        check_sample_size(first, metric, design)
    except UndefinedMeasureError as error:
        return DeLong(auc, **paired, reason=str(error))
    if second is not None:
        std_error = math.sqrt(compute_variance([first, second], metric, design).value)
        difference = Estimate.around(auc - metric(second), std_error, freedom=design.degrees_of_freedom)
        if std_error < ROUNDING_ERROR:
            difference = estimate_difference(first, second, metric, design)
        paired |= {"z": z_score(difference.estimate, difference.std_error), "p_value": difference.p_value}
    variance = compute_variance([first], metric, design)
    interval = build_estimate(metric, auc, variance, first)
    return DeLong(auc, variance.value, interval.low, interval.high, **paired)


def bootstrap_interval(
    y: ArrayLike,
    score: ArrayLike,
    metric: str = "auc",
    replicates: int = 1000,
    seed: int = 0,
    groups: ArrayLike | None = None,
    *,
    other: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    **settings: Any,
) -> Estimate:
    """The 95% percentile interval of any measure or, given `other`, of its paired difference.

    `settings` are `cutoff` and `costs`, for the measures that use them. An interval of zero width, or from fewer
    than five events or non-events, becomes a score interval (AUC and proportions) or NaN with the reason.
    """
    measure = get_metric(metric)
    numeric = measure.kinds == NUMERIC
    scores = [score] if other is None else [score, other]
    models = [checked_scores(y, s, sample_weight, numeric=numeric, groups=groups, **settings) for s in scores]
    signs = np.array([1.0, -1.0][: len(models)])
    value = float(signs @ [measure(model) for model in models])
    try:
        values = bootstrap_metric(models, measure, replicates, seed)
    except UndefinedMeasureError as error:
        return Estimate(value, reason=str(error))
    low, high = np.quantile(values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    beyond = min(np.count_nonzero(values <= 0), np.count_nonzero(values >= 0))
    p_value = math.nan if other is None else min(2 * (beyond + 1) / (len(values) + 1), 1.0)
    estimate = Estimate(value, low, high, float(values.std(ddof=1)), float(p_value))
    variance = Variance(estimate.std_error**2, is_exact=has_exact_value(models, measure))
    if other is not None:
        return repair_difference(estimate, variance, models[0], lambda: [measured(model, measure) for model in models])
    estimate = repair_interval(estimate, measure, variance, models[0])
    if measure.optimistic:  # The replicates run high once more, so centre them on the value first.
        shift = float(values.mean()) - value
        centered = replace(estimate, low=estimate.low - shift, high=estimate.high - shift)
        return allowing_for(optimism(models, measure), centered, 0)
    return estimate


@dataclass(frozen=True)
class McNemar:
    only_first_right: float
    only_other_right: float
    p_value: float


def mcnemar(
    y: ArrayLike,
    score: ArrayLike,
    other: ArrayLike,
    *,
    cutoff: float | None = None,
    sample_weight: ArrayLike | None = None,
) -> McNemar:
    """McNemar's exact test that two sets of forecasts are equally often right.

    Sampling weights shrink the two counts to the effective number of cases.
    """
    from statsmodels.stats.contingency_tables import mcnemar as exact_test

    first, second = (checked_scores(y, s, sample_weight, cutoff=cutoff) for s in (score, other))
    weight = or_ones(first.weight, len(first))
    cell = 2 * (first.forecast != first.y) + (second.forecast != second.y)
    table = np.bincount(cell, weight, 4).reshape(2, 2)
    discordant = (cell == 1) | (cell == 2)
    effective = 1.0
    if first.counts is not None and discordant.any():
        effective = weight[discordant].sum() / (weight[discordant] ** 2).sum()
    return McNemar(float(table[0, 1]), float(table[1, 0]), float(exact_test(np.rint(table * effective)).pvalue))

"""Variances and confidence intervals of fixed predictions on one sample."""

from collections.abc import Sequence

import numpy as np

from workbench.core.errors import UndefinedMeasureError
from workbench.metrics.bootstrap import bootstrap_metric
from workbench.metrics.confidence import ROUNDING_ERROR, Variance, build_estimate, repair_difference
from workbench.metrics.estimates import Estimate
from workbench.metrics.registry import Metric
from workbench.metrics.sampling import SamplingDesign, count_class_cases
from workbench.metrics.scored import Scored

# Only a variance is taken from the replicates, and it converges sooner than a percentile does.
REPLICATES = 300


def compute_variance(
    models: Sequence[Scored], metric: Metric, design: SamplingDesign, replicates: int = REPLICATES
) -> Variance:
    """Compute the sampling variance of one model's metric, or of its difference between two models.

    It comes from the influence values or, for a metric that is registered without them, from `replicates`
    bootstrap samples with a fixed seed.
    """
    if metric.influence is None:
        value = float(bootstrap_metric(models, metric, replicates, seed=0).var(ddof=1))
    elif len(models) == 1:
        value = design.compute_variance(metric.influence(models[0]))
    else:
        value = design.compute_variance(metric.influence(models[0]) - metric.influence(models[1]))
    is_exact = value < ROUNDING_ERROR**2 and has_exact_value(models, metric)
    return Variance(value, design.degrees_of_freedom, is_exact=is_exact)


def has_exact_value(models: Sequence[Scored], metric: Metric) -> bool:
    """Return whether the metric, or its difference between two models, would be the same on any other rows."""
    if metric.across_rows and not any(np.ptp(model.prediction, axis=0).any() for model in models):
        return True
    if len(models) == 1:
        return False
    first, second = models
    return np.array_equal(first.prediction, second.prediction) and np.array_equal(first.cutoff, second.cutoff)  # type: ignore[arg-type]


def check_sample_size(scored: Scored, metric: Metric, design: SamplingDesign) -> None:
    """Raise UndefinedMeasureError if the rows have too few groups or cases for any variance."""
    if design.degrees_of_freedom == 0:
        raise UndefinedMeasureError("An interval needs at least two groups.")
    if metric.across_rows and scored.is_binary and scored.compute_once(count_class_cases).min() < 2:
        raise UndefinedMeasureError("An interval needs at least two events and two non-events.")


def estimate_metric(scored: Scored, metric: Metric, design: SamplingDesign) -> Estimate:
    """Estimate the metric with its confidence interval, or with the reason that it has none."""
    value = metric(scored)
    try:
        check_sample_size(scored, metric, design)
        if metric.trials is not None and scored.counts is None and scored.groups is None:
            variance = Variance(max(value * (1 - value), 0) / metric.trials(scored))
        else:
            variance = compute_variance([scored], metric, design)
    except UndefinedMeasureError as error:
        return Estimate(value, reason=str(error))
    return build_estimate(metric, value, variance, scored)


def estimate_difference(first: Scored, second: Scored, metric: Metric, design: SamplingDesign) -> Estimate:
    """Estimate the metric of `first` minus that of `second`, with the paired test."""
    value = metric(first) - metric(second)
    try:
        check_sample_size(first, metric, design)
        variance = compute_variance([first, second], metric, design)
    except UndefinedMeasureError as error:
        return Estimate(value, reason=str(error))
    difference = Estimate.around(value, variance.value**0.5, freedom=variance.degrees_of_freedom)
    return repair_difference(
        difference, variance, first, lambda: [estimate_metric(model, metric, design) for model in (first, second)]
    )


def measured(scored: Scored, metric: Metric) -> Estimate:
    """Estimate the metric on a sample of its own. An undefined metric gives NaN with the reason."""
    try:
        return estimate_metric(scored, metric, SamplingDesign.from_scored(scored))
    except UndefinedMeasureError as error:
        return Estimate(reason=str(error))

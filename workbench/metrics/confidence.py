"""Confidence intervals from a variance, with replacements where the normal approximation fails."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.core.arrays import or_ones
from workbench.metrics.estimates import NORMAL_QUANTILE, Estimate, wilson, with_wilson_interval
from workbench.metrics.registry import Metric
from workbench.metrics.sampling import count_class_cases, count_effective_cases
from workbench.metrics.scored import Scored

MIN_CLASS_CASES = 5
ROUNDING_ERROR = 1e-12
TOO_FEW_CASES = f"A confidence interval needs at least {MIN_CLASS_CASES} events and {MIN_CLASS_CASES} non-events."
ZERO_VARIANCE = "The estimated variance is zero, so these rows give no confidence interval."


@dataclass(frozen=True)
class Variance:
    """The estimated variance of a metric or of a paired difference.

    Attributes
    ----------
    value : float
    degrees_of_freedom : float
    inflation : float
        The ratio of `value` to the variance that a fixed score would have on the same rows.
    is_exact : bool
        Whether `value` is zero by definition, as for the AUC of a constant or a model's difference from itself.
    """

    value: float
    degrees_of_freedom: float = math.inf
    inflation: float = 1.0
    is_exact: bool = False


def build_estimate(metric: Metric, value: float, variance: Variance, scored: Scored) -> Estimate:
    """Build the confidence interval of `value`: Wilson's for a proportion, and otherwise a t interval."""
    std_error = math.sqrt(variance.value)
    estimate = replace(Estimate.around(value, std_error, metric.bounds, variance.degrees_of_freedom), p_value=math.nan)
    if metric.trials is not None and 0 < value < 1 and std_error > ROUNDING_ERROR:
        margin = Estimate.around(0.0, std_error, freedom=variance.degrees_of_freedom).high
        estimate = with_wilson_interval(estimate, value * (1 - value) * (NORMAL_QUANTILE / margin) ** 2)
    return repair_interval(estimate, metric, variance, scored)


def repair_interval(estimate: Estimate, metric: Metric, variance: Variance, scored: Scored) -> Estimate:
    """Widen an unreliable interval to the metric's score interval or, if it has none, replace it by the reason."""
    if variance.is_exact:
        return estimate
    defect = _find_defect(estimate, scored)
    limits = None
    if metric.score_interval is not None:
        effective_counts = scored.compute_once(count_effective_cases) / variance.inflation
        limits = metric.score_interval(estimate.estimate, effective_counts, bool(defect))
    elif metric.trials is not None and (defect or not 0 < estimate.estimate < 1):
        trial_count = metric.trials(scored.reweighted(or_ones(scored.cases, len(scored))))
        limits = wilson(estimate.estimate, trial_count / variance.inflation)
    if limits is None:
        return Estimate(estimate.estimate, reason=defect) if defect else estimate
    low = min(estimate.low, float(limits[0]))
    high = max(estimate.high, float(limits[1]))
    if not defect:
        return replace(estimate, low=low, high=high)
    margin = max(estimate.estimate - low, high - estimate.estimate)
    return replace(estimate, low=low, high=high, std_error=margin / NORMAL_QUANTILE)


def repair_difference(
    difference: Estimate, variance: Variance, scored: Scored, estimate_both: Callable[[], list[Estimate]]
) -> Estimate:
    """Replace an unreliable paired interval by Newcombe's square-and-add of the two models' own intervals."""
    defect = _find_defect(difference, scored)
    if variance.is_exact or not defect:
        return difference
    value = difference.estimate
    first, second = estimate_both()
    lower_margin = math.hypot(first.estimate - first.low, second.high - second.estimate)
    upper_margin = math.hypot(first.high - first.estimate, second.estimate - second.low)
    if math.isnan(lower_margin):
        if abs(value) < ROUNDING_ERROR:
            return Estimate(value, std_error=0.0, p_value=1.0, reason=defect)
        return Estimate(value, reason=defect)
    margin_toward_zero = lower_margin if value > 0 else upper_margin
    test = Estimate.around(value, margin_toward_zero / NORMAL_QUANTILE)
    return replace(test, low=value - lower_margin, high=value + upper_margin)


def _find_defect(estimate: Estimate, scored: Scored) -> str:
    """Return why the interval of `estimate` is unreliable, or an empty string."""
    if scored.is_binary and scored.compute_once(count_class_cases).min() < MIN_CLASS_CASES - 1e-6:
        return TOO_FEW_CASES
    if estimate.high - estimate.low <= ROUNDING_ERROR * max(abs(estimate.estimate), 1):
        return ZERO_VARIANCE
    return ""

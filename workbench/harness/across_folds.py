"""Comparing over many splits, with the variance corrected for their overlap (Nadeau and Bengio, 2003)."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import UndefinedMeasureError, counted
from workbench.harness.comparison import Comparison
from workbench.harness.fold_variance import add_variances, combine_fold_variances
from workbench.harness.intercept_error import compute_intercept_effect, compute_intercept_error, shift_log_odds
from workbench.harness.one_sample import OneSample
from workbench.harness.predictions import Predictions
from workbench.metrics import Estimate, Metric, Scored
from workbench.metrics.confidence import ROUNDING_ERROR, Variance, build_estimate, repair_difference
from workbench.metrics.sampling import SamplingDesign
from workbench.metrics.variance import REPLICATES, compute_variance
from workbench.resampling import Splits

MIN_REPLICATES_PER_SPLIT = 30
# A difference in a proportion also depends on each learner's slopes, whose error all splits share. In simulation, tests
# of accuracy with more degrees of freedom had up to 8% false positives.
PROPORTION_DEGREES_OF_FREEDOM = 4


class AcrossFolds(Comparison):
    """Metrics averaged over splits.

    Parameters
    ----------
    predictions : Predictions
    splits : Splits
    fixed_scores : sequence of str
        The external scores that no split refits. Their intervals, and the tests between them, come from all
        tested rows at once, as in `evaluate`.
    stable_learners : sequence of str
        The learners whose estimators declare `is_stable`.
    """

    method = (
        "Each measure is averaged over the splits. Intervals and paired tests use the variance within the "
        "splits, from the influence values of their rows, plus any excess between them, with Nadeau and Bengio's "
        "correction for the rows that the splits share."
    )

    def __init__(
        self,
        predictions: Predictions,
        splits: Splits,
        fixed_scores: Sequence[str] = (),
        stable_learners: Sequence[str] = (),
    ) -> None:
        super().__init__(predictions)
        self.fixed_scores = fixed_scores
        self._stable_names = {*fixed_scores, *stable_learners}
        if fixed_scores:
            self.method += " An external score is never refitted, so its interval comes from all tested rows at once."
        self._is_random = splits.seed is not None
        known = predictions.task.development.outcomes

        def cases(rows: Array, counts: Array | None) -> float:
            if splits.design == "bootstrap" or (counts is None and known.count is None):
                return len(rows)
            return known.select(rows, counts).cases

        tested = sum(cases(*split.part("test")) for split in splits)
        self.test_to_train = tested / sum(cases(*split.fitting()) for split in splits)
        if splits.design == "bootstrap":
            self.test_to_train = 0.368 / 0.632
        self._intercept_effects: dict[tuple[str, str], float] = {}
        self._shifted_predictions: dict[str, list[Scored]] = {}
        self._values: dict[tuple[str, str], Array] = {}

    def values(self, name: str, metric: Metric) -> Array:
        """The measure on each split. It is never averaged over fewer splits for one model than for another."""
        if (name, metric.name) not in self._values:
            found = []
            for position, part in enumerate(self.predictions.scored(name)):
                if not part.varies and self._lacked_by_any(position, metric):
                    found.append(np.nan)
                    continue
                try:
                    found.append(metric(part))
                except UndefinedMeasureError as error:
                    where = f" (split {position + 1})" if found else ""
                    raise UndefinedMeasureError(f"{str(error).rstrip('.')}{where}.") from None
            self._values[name, metric.name] = np.array(found)
        return self._values[name, metric.name]

    def _lacked_by_any(self, position: int, metric: Metric) -> bool:
        try:
            for name in self.names:
                metric(self.predictions.scored(name)[position])
        except UndefinedMeasureError:
            return True
        return False

    def estimate(self, name: str, metric: Metric) -> Estimate:
        if name not in self.fixed_scores:
            return super().estimate(name, metric)
        return self._once((metric.name, name), lambda: self._estimate_fixed_score(name, metric))

    def difference(self, name: str, other: str, metric: Metric) -> Estimate:
        if name in self.fixed_scores and other in self.fixed_scores:
            return self._fixed_comparison.difference(name, other, metric)
        return super().difference(name, other, metric)

    def _estimate_fixed_score(self, name: str, metric: Metric) -> Estimate:
        """Combine the mean over splits, which compares with the learners', and the interval from all tested rows."""
        mean, remark = self._compute_mean(self.values(name, metric))
        pooled = self._fixed_comparison.estimate(name, metric)
        if abs(mean - pooled.estimate) > pooled.std_error + ROUNDING_ERROR:
            remark += f" On all tested rows at once, from which its interval comes, it is {pooled.estimate:.3g}."
        return replace(
            pooled,
            estimate=mean,
            low=float(np.minimum(pooled.low, mean)),
            high=float(np.maximum(pooled.high, mean)),
            reason=f"{remark} {pooled.reason}".strip(),
        )

    def _estimate(self, name: str, metric: Metric) -> Estimate:
        values = self.values(name, metric)
        mean, remark = self._compute_mean(values)
        try:
            variance = self._compute_variance([name], metric, values)
        except UndefinedMeasureError as error:
            return Estimate(mean, reason=f"{remark} {error}".strip())
        estimate = build_estimate(metric, mean, variance, self.predictions.pooled(name))
        return replace(estimate, reason=f"{remark} {estimate.reason}".strip())

    def _difference(self, name: str, other: str, metric: Metric) -> Estimate:
        values = self.values(name, metric) - self.values(other, metric)
        mean, remark = self._compute_mean(values)
        try:
            variance = self._compute_variance([name, other], metric, values)
        except UndefinedMeasureError as error:
            return Estimate(mean, reason=f"{remark} {error}".strip())
        degrees_of_freedom = variance.degrees_of_freedom
        if metric.trials is not None:
            degrees_of_freedom = min(degrees_of_freedom, PROPORTION_DEGREES_OF_FREEDOM)
        difference = repair_difference(
            Estimate.around(mean, math.sqrt(variance.value), freedom=degrees_of_freedom),
            variance,
            self.predictions.pooled(name),
            lambda: [self.estimate(name, metric), self.estimate(other, metric)],
        )
        return replace(difference, reason=f"{remark} {difference.reason}".strip())

    @staticmethod
    def _compute_mean(values: Array) -> tuple[float, str]:
        """Return the mean of the defined values, and a remark if any is undefined."""
        skipped_count = int(np.isnan(values).sum())
        if skipped_count == len(values):
            raise UndefinedMeasureError("No split tests on more than one outcome.")
        remark = f"It leaves out {counted(skipped_count, 'split')} with only one outcome." if skipped_count else ""
        return float(np.nanmean(values)), remark

    def _compute_variance(self, names: Sequence[str], metric: Metric, values: Array) -> Variance:
        """Compute the variance of the mean of `values`, which are one model's or the difference of two."""
        indices = np.flatnonzero(~np.isnan(values))
        replicates = max(REPLICATES // len(indices), MIN_REPLICATES_PER_SPLIT)
        variances = []
        for index in indices:
            models = [self.predictions.scored(name)[index] for name in names]
            variances.append(compute_variance(models, metric, self._designs[index], replicates))
        variance = combine_fold_variances(
            values[indices],
            variances,
            self.test_to_train,
            self._tests_per_row,
            is_random=self._is_random,
            is_stable=self._stable_names.issuperset(names),
        )
        effects = [self._get_intercept_effect(name, metric) for name in names]
        effect = effects[0] - sum(effects[1:])
        return add_variances(variance, Variance(effect**2))

    def _get_intercept_effect(self, name: str, metric: Metric) -> float:
        task = self.predictions.task
        has_estimated_intercept = task.population_rate is None and name not in task.score
        if task.outcome.kind != "binary" or metric.across_rows or not has_estimated_intercept:
            return 0.0
        if task.decision.unit == "share":  # Such a cut-off moves with the odds.
            return 0.0
        if (name, metric.name) not in self._intercept_effects:
            if name not in self._shifted_predictions:  # Only one model's are kept, to bound the memory.
                pooled = self.predictions.pooled(name)
                shifts = (-self._intercept_error, self._intercept_error)
                self._shifted_predictions = {name: [shift_log_odds(pooled, shift) for shift in shifts]}
            lowered, raised = self._shifted_predictions[name]
            self._intercept_effects[name, metric.name] = compute_intercept_effect(lowered, raised, metric)
        return self._intercept_effects[name, metric.name]

    @cached_property
    def _intercept_error(self) -> float:
        parts = [] if self._is_random else self.predictions.scored(self.names[0])
        return compute_intercept_error(
            self.predictions.task.development.outcomes, [part.mean(part.y) for part in parts]
        )

    @cached_property
    def _designs(self) -> list[SamplingDesign]:
        return [self._create_design(part) for part in self.predictions.scored(self.names[0])]

    @cached_property
    def _tests_per_row(self) -> float:
        name = self.names[0]
        return sum(part.total for part in self.predictions.scored(name)) / self.predictions.pooled(name).total

    @cached_property
    def _fixed_comparison(self) -> OneSample:
        task = self.predictions.task
        tested_rows = np.flatnonzero(np.bincount(self.predictions.pooled_rows))
        return OneSample(Predictions.of(task, task.development.outcomes.select(tested_rows), None, {}))

"""Models side by side on the same rows: each one's measures, and the tests between them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import UndefinedMeasureError
from workbench.harness.predictions import Predictions
from workbench.metrics import Estimate, Metric, Scored
from workbench.metrics.optimism import allowing_for, optimism
from workbench.metrics.sampling import SamplingDesign


class Comparison(ABC):
    """An estimate that cannot be made comes back as NaN with its reason."""

    method: str
    """How the intervals and tests are made, for a reader."""

    def __init__(self, predictions: Predictions) -> None:
        self.predictions = predictions
        self.names = list(predictions.cells)
        self._known: dict[tuple[str, ...], Estimate] = {}
        self._biases: dict[tuple[str, str], float] = {}

    @abstractmethod
    def _estimate(self, name: str, metric: Metric) -> Estimate: ...

    @abstractmethod
    def _difference(self, name: str, other: str, metric: Metric) -> Estimate: ...

    def estimate(self, name: str, metric: Metric) -> Estimate:
        def compute() -> Estimate:
            found = self._estimate(name, metric)
            return allowing_for(self._optimism(name, metric), found, metric.bounds[0])

        return self._once((metric.name, name), compute)

    def difference(self, name: str, other: str, metric: Metric) -> Estimate:
        """`name` minus `other`, paired."""

        def compute() -> Estimate:
            found = self._difference(name, other, metric)
            return allowing_for(self._optimism(name, metric) - self._optimism(other, metric), found)

        return self._once((metric.name, name, other), compute)

    def _optimism(self, name: str, metric: Metric) -> float:
        if (name, metric.name) not in self._biases:
            self._biases[name, metric.name] = optimism(self.predictions.scored(name), metric)
        return self._biases[name, metric.name]

    def _once(self, key: tuple[str, ...], compute: Callable[[], Estimate]) -> Estimate:
        if key not in self._known:
            try:
                self._known[key] = compute()
            except UndefinedMeasureError as error:
                self._known[key] = Estimate(reason=str(error))
        return self._known[key]

    def _create_design(self, scored: Scored) -> SamplingDesign:
        task = self.predictions.task
        # `population_rate` sets the event rate of the development rows only; a test sample keeps its own.
        is_test_sample = task.held_out is not None and self.predictions.parts[0] is task.held_out.outcomes
        is_fixed = task.population_rate is not None and not is_test_sample
        return SamplingDesign.from_scored(scored, fixed_class_proportions=is_fixed)

    def ranking(self, metric: Metric) -> list[str]:
        """Best first. Models that lack the measure come last."""
        losses = [metric.loss(self.estimate(name, metric).estimate) for name in self.names]
        return [self.names[position] for position in np.argsort(losses, kind="stable")]

    def tests(self, pairs: Sequence[tuple[str, str]], metric: Metric) -> list[tuple[Estimate, float]]:
        """Each pair's difference, with its p-value after Holm's correction across the pairs."""
        differences = [self.difference(name, other, metric) for name, other in pairs]
        return list(zip(differences, holm(np.array([d.p_value for d in differences])).tolist(), strict=True))


def holm(p_values: Array) -> Array:
    """Holm's step-down correction. NaN stays NaN, and does not count as a test.

    statsmodels has it too, but takes a quarter of a second to import and run.
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted

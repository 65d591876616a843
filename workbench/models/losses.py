"""The loss by which a model judges its own variants on validation rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.arrays import Array
from workbench.core.costs import Costs
from workbench.metrics import Scored
from workbench.metrics.registry import TUNED_BY, Metric, get_metric
from workbench.preprocessing.training import Training

TOO_FEW_TO_TUNE = "The rows were too few to tune on, so it kept its default settings."
# More rows than this seldom change which variant wins.
MAX_JUDGING_ROWS = 50_000


def scored_rows(rows: Training, values: Array, costs: Costs | None = None) -> Scored:
    if rows.classes != 2:
        return Scored(rows.y, values, rows.sample_weight, rows.counts)
    costs = costs or rows.costs or Costs()
    values = values if values.ndim == 1 else np.ascontiguousarray(values[:, 1])
    return Scored(rows.y == 1, values, rows.sample_weight, rows.counts, cutoff=costs.cutoff, costs=costs)


def tuning_measure(rows: Training, metric: str | None = None) -> Metric:
    kind = rows.sample.outcomes.target.kind
    return get_metric(metric or TUNED_BY[kind], kind)


def validation_loss(rows: Training, values: Array, metric: str | None = None) -> float:
    """By default log loss for classes, and RMSE for numbers. Lower is better."""
    measure = tuning_measure(rows, metric)
    return measure.loss(measure(scored_rows(rows, values)))


@dataclass(frozen=True, eq=False)
class CaseLoss:
    """The loss of many variants on some cases of each training row. It takes their values for `rows`."""

    training: Training
    measure: Metric
    rows: Array
    y: Array
    weight: Array

    @classmethod
    def of(cls, training: Training, cases: Array, metric: str | None = None) -> CaseLoss:
        rows = np.flatnonzero(cases)
        rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MAX_JUDGING_ROWS)).astype(np.intp)]
        weight = training.weight[rows] / training.whole_cases[rows] * cases[rows]
        return cls(training, tuning_measure(training, metric), rows, training.y[rows], weight)

    def only(self, marks: Array) -> CaseLoss:
        return replace(self, rows=self.rows[marks], y=self.y[marks], weight=self.weight[marks])

    @cached_property
    def _outcomes(self) -> Training:
        return replace(
            self.training, y=self.y, sample_weight=None if np.all(self.weight == 1) else self.weight, counts=None
        )

    def value(self, values: Array, metric: str | None = None) -> float:
        return (get_metric(metric) if metric else self.measure)(scored_rows(self._outcomes, flat(values)))

    def __call__(self, values: Array) -> float:
        return self.measure.loss(self.value(values))


def flat(values: Array) -> Array:
    """A single column as a vector."""
    return values[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values


def smallest_good(losses: Array, tolerance: float = 0.0) -> int:
    """The first whose loss is within that share of the lowest."""
    return int(np.argmax(losses <= np.nanmin(losses) + abs(np.nanmin(losses)) * (tolerance + 1e-10)))


def size_curve(unit: str, sizes: ArrayLike, measure: Metric, chosen: int, **losses: ArrayLike) -> pd.DataFrame:
    """A measure against a model's size, on each kind of rows."""
    sign = measure.loss(1.0)
    curve = pd.DataFrame({name: sign * np.asarray(found) for name, found in losses.items()}, pd.Index(sizes, name=unit))
    return curve.assign(measure=measure.name, chosen=np.arange(len(curve)) == chosen)

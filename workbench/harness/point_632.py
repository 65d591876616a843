"""The .632 and .632+ bootstrap estimates (Efron and Tibshirani, 1997)."""

from dataclasses import replace

import numpy as np

from workbench.core.arrays import Array, or_ones
from workbench.core.seeds import stream
from workbench.harness.across_folds import AcrossFolds
from workbench.harness.predictions import Predictions
from workbench.metrics import Metric, Scored
from workbench.resampling import Splits

IN_BAG = 0.632
RANDOM_PAIRS = 200_000


def point_632(training: float, out_of_bag: float, no_information: float | None = None) -> float:
    """The .632 estimate or, given the no-information value, .632+, which trusts an overfitted model less.

    >>> point_632(0.0, 0.5), point_632(0.0, 0.5, no_information=0.5)
    (0.316, 0.5)
    """
    estimate = (1 - IN_BAG) * training + IN_BAG * out_of_bag
    if no_information is None or no_information == training:
        return estimate
    overfitting = min(max((out_of_bag - training) / (no_information - training), 0), 1)
    extra = (1 - IN_BAG) * IN_BAG * overfitting / (1 - (1 - IN_BAG) * overfitting)
    return estimate + extra * overfitting * (no_information - training)


def _paired_at_random(scored: Scored) -> Scored:
    """Predictions beside other rows' outcomes, so that they carry no information."""
    random, size = stream(0, "pairs"), len(scored)
    copies = max(RANDOM_PAIRS // size, 1)
    rows = np.tile(np.arange(size), copies)
    others = np.concatenate([random.permutation(size) for _ in range(copies)])
    weight = or_ones(scored.weight, size)
    return replace(scored.take(rows), y=scored.y[others], weight=weight[rows] * weight[others])


class Point632(AcrossFolds):
    """Moves each out-of-bag value by the same amount, so the intervals keep the out-of-bag width."""

    def __init__(self, predictions: Predictions, splits: Splits, on_training: Predictions, *, plus: bool) -> None:
        super().__init__(predictions, splits, predictions.task.score)
        self.on_training, self.plus = on_training, plus
        self.method = (
            f"Each measure is the .632{'+' * plus} blend of its training and out-of-bag values. Intervals and "
            "paired tests use the variance of the out-of-bag values, with Nadeau and Bengio's correction."
        )
        self._random: dict[str, Scored] = {}

    def values(self, name: str, metric: Metric) -> Array:
        values = super().values(name, metric)
        if np.isnan(values).all():
            return values
        (training,) = self.on_training.scored(name)
        if self.plus and name not in self._random:
            self._random[name] = _paired_at_random(training)
        no_information = metric(self._random[name]) if self.plus and metric.better else None
        mean = float(np.nanmean(values))
        return values - mean + point_632(metric(training), mean, no_information)

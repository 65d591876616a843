"""Rows that a black box has labelled."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.core.seeds import stream
from workbench.models.predict_function import Predicts
from workbench.models.trees.estimators import TreeClassifier, TreeRegressor
from workbench.models.trees.reading import DecisionTree
from workbench.preprocessing.training import Training

EXAMPLES = 20_000
SWAPPED_SHARE = 0.4


def artificial_rows(training: Training, count: int, seed: int, *, with_real: bool = True) -> Features:
    """Real rows, drawn by weight. Half, or all, take some cells from others, so each value is one that occurs."""
    random, (_, columns) = stream(seed, "artificial rows"), training.features.values.shape
    rows = random.choice(len(training), count, p=training.weight / training.weight.sum())
    swapped = (random.random((columns, count)) < SWAPPED_SHARE) & ((np.arange(count) % 2 == 1) | (not with_real))
    sources = np.where(swapped, rows[random.integers(count, size=(columns, count))], rows)
    return Features(np.take_along_axis(training.features.values.T, sources, axis=1).T, training.features.schema)


def forecasts(values: Array, classes: int, cutoff: float) -> Array:
    return values if not classes else 1 * (values > cutoff) if values.ndim == 1 else values.argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Examples:
    rows: Training
    """Its outcomes are the black box's forecasts."""
    values: Array
    cutoff: float

    @classmethod
    def of(cls, black_box: Predicts, training: Training, cutoff: float, seed: int) -> Examples:
        features = artificial_rows(training, EXAMPLES, seed)
        values = black_box(features)
        rows = Training(features, forecasts(values, training.classes, cutoff), training.classes, labels=training.labels)
        return cls(rows, values, cutoff)

    def tree(self, leaves: int, y: Array | None = None, features: Features | None = None) -> DecisionTree:
        """A tree on the forecasts or on other marks, from the inputs or from other features."""
        rows = self.rows if y is None else self.rows.predicting(1 * y, (False, True))
        kind: Any = TreeClassifier if rows.classes else TreeRegressor
        tree = kind(pruning="none", max_leaf_nodes=leaves, min_samples_leaf=10, smoothing=0)
        return tree.fit_rows(replace(rows, features=features or rows.features)).tree_

"""The model to beat: it ignores every input."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.core.state import require_shape
from workbench.models.base import Classifier, Predictor, Regressor
from workbench.preprocessing.training import Training


class _Baseline(Predictor):
    is_stable = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        (tags.classifier_tags or tags.regressor_tags).poor_score = True
        return tags

    def _fit(self, training: Training) -> None:
        weight = training.weight
        total = np.bincount(training.y, weight) if training.classes else weight @ training.y
        self.constant_ = np.asarray(total / weight.sum())

    def _predict(self, features: Features) -> Array:
        return np.full((len(features), *self.constant_.shape), self.constant_)

    def get_used_columns(self) -> set[str]:
        return set()

    def validate_state(self) -> None:
        super().validate_state()
        expected_shape = (len(self.labels_),) if self.labels_ else ()
        require_shape("the constant", self.constant_, *expected_shape)


@dataclass(eq=False, repr=False)
class BaselineClassifier(_Baseline, Classifier):
    """Gives every row the training shares of the classes."""


class BaselineRegressor(_Baseline, Regressor):
    """Gives every row the training mean."""

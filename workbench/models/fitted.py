"""A fitted estimator of any origin, behind one way to predict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import DataError
from workbench.core.schema import Features, Schema
from workbench.core.state import require, require_indices
from workbench.models.base import Classifier, Regressor
from workbench.models.outside import OutsideEstimator
from workbench.models.predict_function import Predicts
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.training import Training


def seeded(estimator: Any, seed: int | None) -> Any:
    """The same estimator, with this seed wherever it had none."""
    unseeded = [key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None]
    return estimator.set_params(**dict.fromkeys(unseeded, seed)) if unseeded else estimator


@dataclass(frozen=True, eq=False)
class Fitted(Predicts):
    estimator: Any
    columns: int
    """0 for numbers, 1 for the event's probability, or else the number of classes."""

    @classmethod
    def of(cls, estimator: Any, training: Training, seed: int | None, *, per_class: bool = False) -> Fitted:
        """Fit `estimator` itself, so pass a clone. `per_class` keeps both columns of two classes."""
        seeded(estimator, seed)
        if isinstance(estimator, Classifier if training.classes else Regressor):
            estimator.fit_rows(training)
        else:
            estimator = OutsideEstimator(estimator, training.sample, seed or 0)
        return cls(estimator, 1 if training.classes == 2 and not per_class else training.classes)

    @property
    def notes(self) -> list[str]:
        return self.estimator.notes_

    @property
    def inner(self) -> Any:
        """The scikit-learn estimator, which knows the classes as codes."""
        return self.estimator.estimator if isinstance(self.estimator, OutsideEstimator) else self.estimator

    def __call__(self, features: Features) -> Array:
        if self.columns == 0:
            values = self.estimator.predict(features)
        elif self.columns == 1:
            values = np.ascontiguousarray(self.estimator.predict_proba(features)[:, 1])
        else:  # A class that the training rows lacked keeps its column, with probability 0.
            values = np.zeros((len(features), self.columns))
            values[:, self.estimator.classes_] = self.estimator.predict_proba(features)
        if not np.isfinite(values).all():
            raise DataError("The model predicted NaN or infinity.")
        return values

    def get_used_columns(self) -> set[str]:
        return self.estimator.get_used_columns()

    def get_bins(self) -> Sequence[Bins]:
        return () if isinstance(self.estimator, OutsideEstimator) else self.estimator.get_bins()

    def get_drop_reasons(self) -> dict[str, str]:
        return {} if isinstance(self.estimator, OutsideEstimator) else self.estimator.get_drop_reasons()

    def get_special_codes(self) -> dict[str, set[float]]:
        return self.estimator.get_special_codes()

    @property
    def selects_columns(self) -> bool:
        return self.estimator.selects_columns

    @property
    def stored_row_count(self) -> int:
        return self.estimator.stored_row_count

    def validate_state(self, schema: Schema, class_count: int) -> None:
        estimator = self.estimator
        require(isinstance(estimator, Classifier if class_count else Regressor), "an estimator is of the wrong kind")
        require(self.columns == class_count or (self.columns, class_count) == (1, 2), "the class counts disagree")
        estimator.validate_state()
        require(estimator.schema_ == schema, "an estimator's schema differs from the model's")
        if class_count:
            require_indices("an estimator's classes", estimator.classes_, class_count)


@dataclass(frozen=True, eq=False)
class Average(Predicts):
    """The mean prediction of several fits."""

    members: list[Predicts]

    def __call__(self, features: Features) -> Array:
        return np.mean([member(features) for member in self.members], axis=0)

    def get_members(self) -> Sequence[Predicts]:
        return self.members

    def validate_state(self, schema: Schema, class_count: int) -> None:
        require(self.members, "an average must have members")
        super().validate_state(schema, class_count)

"""The cumulative logit for ordered classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError, listing
from workbench.core.schema import Features
from workbench.core.state import require, require_shape
from workbench.models.base import Classifier
from workbench.models.linear.inference import Inference
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.newton import maximize
from workbench.stats.ordinal import Ordinal


@dataclass(eq=False, repr=False)
class OrdinalLogit(Inference, Classifier):
    """Proportional odds: P(Y ≤ k) = logistic(θₖ − xβ), so a positive coefficient means higher classes.

    A column of text labels needs `order` or an ordered categorical type; numbers and bare arrays are taken in
    sorted order. `order_` is the order used, and `classes_` is sorted as everywhere in scikit-learn.

    >>> grades = ["low"] * 25 + ["medium"] * 50 + ["high"] * 25
    >>> OrdinalLogit(["low", "medium", "high"]).fit([[1]] * 100, grades).thresholds_.round(4)
    array([-1.0986,  1.0986])
    """

    order: Sequence[Any] = ()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On classes that have no order.
        return tags

    def _training(self, X: Any, y: Any, *more: Any, **options: Any) -> Training:
        training = super()._training(X, y, *more, **options)
        labels = list(self.labels_)
        order = list(as_tuple(self.order)) or (
            list(y.dtype.categories) if getattr(getattr(y, "dtype", 0), "ordered", 0) else []
        )
        if not order and isinstance(labels[0], str) and len(labels) > 2:
            if not isinstance(y, np.ndarray):
                raise OptionError(f"The order of {listing(labels)} is unknown; give it as order=[...], lowest first.")
            self.notes_.append(f"The classes were taken in sorted order: {listing(labels)}.")
        if order and (absent := [label for label in labels if label not in order]):
            raise OptionError(f"order lacks {listing(absent)}.")
        self.ranks_ = np.argsort(np.argsort([(order or labels).index(label) for label in labels]))
        return training

    @property
    def order_(self) -> Array:
        return np.array(self.labels_)[np.argsort(self.ranks_)]

    def _create_likelihood(self, training: Training) -> Ordinal:
        matrix, magnitude = self._fit_design(training)
        return Ordinal(matrix, self.ranks_[training.y], training.weight, training.classes, outlier_magnitude=magnitude)

    def _fit(self, training: Training) -> None:
        model = self._without_collinear(self._create_likelihood(training))
        optimum = maximize(model, model.warm_start(), tolerance=model.tolerance)
        if separated := self._columns_of(model.diverging(optimum)):
            ridge = self._weak_prior(model)
            optimum = self._maximize_penalized(model)
            optimum = replace(optimum, value=optimum.value + ridge @ optimum.coefficients**2 / 2)
        self._note_separation(separated, "a weak prior keeps the estimates finite")
        self._store_optimum(optimum, model.covariance(optimum, training.counts))

    def _store(self, coefficients: Array, covariance: Array | None) -> None:
        assert covariance is not None
        width, cuts = int(self.estimated_.sum()), len(self.classes_) - 1
        super()._store(coefficients[:width], covariance[:width, :width])
        self.gaps_, self.parameters_ = np.append(0, coefficients[width:]), len(coefficients)
        to_thresholds = np.hstack([np.tile(-self._to_units()[0], (cuts, 1)), np.eye(cuts)[:, 1:]])
        errors = np.sqrt(((to_thresholds @ covariance) * to_thresholds).sum(axis=1))
        self.estimates_ = np.append(to_thresholds @ coefficients, self.estimates_[0, 1:])[None]
        self.std_errors_ = np.append(errors, self.std_errors_[0, 1:])[None]

    @property
    def thresholds_(self) -> Array:
        return self.estimates_[0, : len(self.gaps_)]

    def _get_equations(self) -> Array:
        return np.append(-self.thresholds_[0], self.estimates_[0, len(self.gaps_) :])[None]

    def _get_class_equations(self) -> Array:
        is_reversed = self.ranks_.tolist() == [1, 0]
        return -super()._get_class_equations() if is_reversed else super()._get_class_equations()

    @property
    def intercept_(self) -> Array:
        """Of the logit of each P(Y > k) or, with two classes, of `classes_[1]`."""
        return self._get_class_equations()[:, 0] if len(self.labels_) == 2 else -self.thresholds_

    def _predict(self, features: Features) -> Array:
        at_most = expit(self.gaps_ - self._predictors(features).T)
        return np.diff(at_most, prepend=0, append=1, axis=1)[:, self.ranks_]

    def _term_index(self) -> pd.Index:
        return pd.Index([*(f"{low} | {high}" for low, high in pairwise(self.order_)), *self.terms_], name="term")

    @with_event_heading
    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row per threshold, then per term, with the ratio of the odds of a higher class."""
        return self._with_odds(super().summary(level))

    def _count_intercepts(self) -> int:
        return len(self.labels_) - 1

    def validate_state(self) -> None:
        super().validate_state()
        require_shape("the threshold offsets", self.gaps_, self._count_intercepts())
        require(sorted(self.ranks_.tolist()) == list(range(len(self.labels_))), "each class must have its own rank")

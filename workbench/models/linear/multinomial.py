"""The multinomial logit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import DataError
from workbench.core.schema import Features
from workbench.models.base import Classifier
from workbench.models.linear.inference import Inference
from workbench.models.linear.terms import MAX_TERMS
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.multinomial import Multinomial, log_probabilities
from workbench.stats.newton import Optimum, maximize, with_ridge

# With more coefficients than this, each Hessian is so dear that L-BFGS goes first.
MANY_COEFFICIENTS = 400


class MultinomialLogit(Inference, Classifier):
    """One equation for each class against the last one, which is the base.

    `coef_` has a row per equation. Where the classes are separated, a weak prior keeps the estimates
    finite, and `separated_` names the variables.
    """

    def _create_likelihood(self, training: Training) -> Multinomial:
        matrix, magnitude = self._fit_design(training)
        return Multinomial(matrix, training.y, training.weight, training.classes, outlier_magnitude=magnitude)

    def _fit(self, training: Training) -> None:
        model = self._without_collinear(self._create_likelihood(training))
        if (size := len(model.null_start())) > MAX_TERMS:
            raise DataError(
                f"The model would have {size:,} coefficients, past the limit of {MAX_TERMS:,}; "
                "merge classes or exclude some columns."
            )
        separated = self._levels_lacking_a_class(training)
        if not separated:
            optimum = _maximize(model, np.zeros(size), model.tolerance)
            separated = self._columns_of(model.diverging(optimum))
        if separated:
            ridge = self._weak_prior(model)
            optimum = _maximize(
                model, ridge, model.limit_tolerance(1e-4) if size > MANY_COEFFICIENTS else model.tolerance
            )
            optimum = replace(optimum, value=optimum.value + ridge @ optimum.coefficients**2 / 2)
        self._note_separation(separated, "a weak prior keeps the estimates finite")
        self._store_optimum(optimum, model.covariance(optimum, training.counts))

    def _predict(self, features: Features) -> Array:
        return np.exp(log_probabilities(self._predictors(features))).T

    @with_event_heading
    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row per class and term. Odds are of that class against the base."""
        return self._with_odds(super().summary(level))

    def describe_event(self) -> str | None:
        heading = super().describe_event()
        return heading and f"{heading}, the base class"

    def _get_class_equations(self) -> Array:
        equations = super()._get_class_equations()
        return -equations if len(self.labels_) == 2 else equations

    def _count_equations(self) -> int:
        return len(self.labels_) - 1


def _maximize(model: Multinomial, ridge: Array, tolerance: float) -> Optimum:
    start = model.climb_without_hessian(ridge) if len(ridge) > MANY_COEFFICIENTS else model.warm_start()
    return maximize(with_ridge(model, ridge), start, tolerance=tolerance)

"""Least squares, with inference."""

import numpy as np

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.models.base import Regressor
from workbench.models.linear.inference import Inference
from workbench.preprocessing.training import Training
from workbench.stats.glm import Glm
from workbench.stats.links import IDENTITY


def normal_log_likelihood(squares: float, weight: float) -> float:
    return float(-weight / 2 * (np.log(2 * np.pi * max(squares / weight, 1e-300)) + 1))


class Linear(Inference, Regressor):
    """Linear regression.

    >>> model = Linear().fit([[0], [1], [2], [3]], [1.0, 3.1, 4.9, 7.0])
    >>> model.summary()[["coefficient", "std_error"]].round(3)
                 coefficient  std_error
    term
    (Intercept)         1.03      0.079
    x0                  1.98      0.042
    """

    def _create_likelihood(self, training: Training) -> Glm:
        matrix, _ = self._fit_design(training)
        return Glm(matrix, training.y, training.weight, IDENTITY)

    def _fit(self, training: Training) -> None:
        glm = self._without_collinear(self._create_likelihood(training))
        optimum = glm.least_squares()
        squares, freedom = -2 * optimum.value, training.cases - len(optimum.coefficients)
        self._degrees_of_freedom = freedom if freedom > 0 else np.nan
        spread = squares if training.counts is None else training.cases
        self._store(
            optimum.coefficients, glm.covariance(optimum, training.counts) * (spread / self._degrees_of_freedom)
        )
        self.log_likelihood_ = normal_log_likelihood(squares, training.weight.sum())

    def _predict(self, features: Features) -> Array:
        return self._predictors(features)[0]

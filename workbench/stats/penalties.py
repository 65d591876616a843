"""Ridge and lasso fits along a path of penalties, each starting from the last."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from workbench.core.arrays import Array
from workbench.stats.glm import Glm
from workbench.stats.jit import compiled
from workbench.stats.likelihood import MAX_ROW_NORM
from workbench.stats.links import IDENTITY
from workbench.stats.newton import Derivatives, Objective, maximize, with_ridge

MAX_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class Penalised:
    """Minimises −log-likelihood / Σw plus λ‖β‖₁ or λ‖β‖² / 2, as glmnet does. Intercepts go free.

    Coefficients have a row per equation: one for numbers and for two classes, and else one per class.
    """

    design: Array
    y: Array
    weight: Array
    classes: int
    lasso: bool
    outlier_magnitude: float = 0.0

    def _glms(self) -> list[Glm]:
        share = self.weight / self.weight.sum()
        if not self.classes:
            return [Glm(self.design, self.y, share, IDENTITY)]
        rough = self.classes > 2 and not self.outlier_magnitude
        return [
            Glm(self.design, 1.0 * (self.y == k), share, rough=rough, outlier_magnitude=self.outlier_magnitude)
            for k in range(self.classes == 2, self.classes)
        ]

    def largest(self) -> float:
        """The least lasso penalty that leaves no slope, apart from any tiny one that only fits outliers."""
        design = self.design.clip(-MAX_ROW_NORM, MAX_ROW_NORM) if self.outlier_magnitude else self.design
        pulls = [(glm.weight * (glm.y - glm.weight @ glm.y)) @ design for glm in self._glms()]
        return float(np.abs(pulls).max())

    def path(self, penalties: Array, tolerance: float) -> Iterator[Array]:
        glms, slopes = self._glms(), 1.0 * (np.arange(self.design.shape[1]) > 0)
        coefficients = np.zeros((len(glms), len(slopes)))
        means = np.array([glm.weight @ glm.y for glm in glms])
        first: Objective = glms[0]
        if not self.classes:
            first, tolerance = _quadratic(glms[0], means[0]), tolerance * (glms[0].weight @ (self.y - means[0]) ** 2)
            if not self.lasso and len(penalties) > 1:
                tolerance = np.inf  # One Newton step solves it, and a second only mends the last digits.
        coefficients[:, 0] = np.log(means + 1e-9) if len(glms) > 1 else glms[0].link.predictor(means)
        for penalty in penalties:
            if len(glms) == 1:
                coefficients[0] = self._solve(
                    first, coefficients[0], penalty * slopes, glms[0].limit_tolerance(tolerance)
                )
            else:
                self._cycle(glms, coefficients, penalty * slopes, tolerance)
            yield coefficients.copy()

    def _solve(self, objective: Objective, start: Array, strength: Array, tolerance: float) -> Array:
        if not self.lasso:
            return maximize(with_ridge(objective, strength), start, tolerance=tolerance).coefficients
        coefficients, here = start, objective(start)
        for _ in range(MAX_ROUNDS):
            step = _descend(here.information, here.gradient, coefficients, strength, tolerance / 100) - coefficients
            if step @ here.information @ step <= tolerance:
                return coefficients + step
            floor = here.value - strength @ np.abs(coefficients) - 1e-13 * abs(here.value)
            while not (there := objective(coefficients + step)).value - strength @ np.abs(coefficients + step) >= floor:
                step /= 2
            coefficients, here = coefficients + step, there
        return coefficients

    def _cycle(self, glms: list[Glm], coefficients: Array, strength: Array, tolerance: float) -> None:
        """With the other classes held still, each class is a binary logit with an offset."""
        for _ in range(MAX_ROUNDS):
            before, predictors = coefficients.copy(), coefficients @ self.design.T
            top = predictors.max(axis=0)
            odds = np.exp(predictors - top)
            for k, glm in enumerate(glms):
                if glm.y.any():
                    offset = -top - np.log(odds[:k].sum(axis=0) + odds[k + 1 :].sum(axis=0) + 1e-300)
                    objective = replace(glm, offset=offset)
                    coefficients[k] = self._solve(objective, coefficients[k], strength, glm.limit_tolerance(1e-3))
                    odds[k] = np.exp(np.minimum(self.design @ coefficients[k] - top, 500))
            # A shift common to all classes changes only the penalty, which is least here.
            coefficients -= np.median(coefficients, axis=0) if self.lasso else coefficients.mean(axis=0)
            moved = special.softmax(coefficients @ self.design.T, axis=0) - special.softmax(
                before @ self.design.T, axis=0
            )
            if (moved**2).sum(axis=0) @ glms[0].weight <= tolerance / 10:
                return


def _quadratic(glm: Glm, mean: float) -> Objective:
    """Least squares needs one pass over the rows for the whole path."""
    origin = np.zeros(glm.design.shape[1])
    origin[0] = mean
    value, gradient, information = glm(origin)

    def objective(coefficients: Array) -> Derivatives:
        pull = information @ (step := coefficients - origin)
        return Derivatives(value + float(step @ (gradient - pull / 2)), gradient - pull, information)

    return objective


@compiled
def _descend(information: Array, gradient: Array, start: Array, strength: Array, tolerance: float) -> Array:
    """Coordinate descent on the quadratic around `start`, with soft thresholding."""
    coefficients, slope = start.copy(), gradient.copy()
    for _ in range(10_000):
        largest = 0.0
        for j in range(len(start)):
            curve = information[j, j]
            pull = slope[j] + curve * coefficients[j]
            excess = abs(pull) - strength[j]
            change = (np.sign(pull) * excess / curve if excess > 0 and curve > 0 else 0.0) - coefficients[j]
            if change != 0:
                coefficients[j] += change
                largest = max(largest, curve * change * change)
                for k in range(len(start)):
                    slope[k] -= information[j, k] * change
        if largest <= tolerance:
            break
    return coefficients

"""The likelihood of a regression with one linear predictor, and Firth's penalty on it."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.likelihood import Likelihood, weighted_gram
from workbench.stats.links import IDENTITY, LOGIT, Link
from workbench.stats.newton import Derivatives, Optimum, inverse_factor, solve

# Bounds the step in the predictor of a row that has high leverage but almost no information.
LEVERAGE_DAMPING = 0.05


@dataclass(frozen=True, eq=False)
class Glm(Likelihood):
    link: Link = LOGIT
    offset: Array | None = None
    """A known part of each row's predictor."""
    rough: bool = False
    """Where the information only steers the search, fewer digits of it reach the same optimum."""
    observed: bool = False
    """Whether the information is the Hessian itself, with which Newton's method needs far fewer steps."""

    def predictor(self, coefficients: Array, rows: slice) -> Array:
        eta = self.design[rows] @ coefficients
        return eta if self.offset is None else eta + self.offset[rows]

    def null_start(self) -> Array:
        start = np.zeros(self.design.shape[1])
        start[0] = self.link.predictor(self.weight @ self.y / self.weight.sum())
        return start

    def value(self, coefficients: Array) -> float:
        return float(self.weight @ self.link.terms(self.predictor(coefficients, slice(None)), self.y)[0])

    def block_derivatives(self, coefficients: Array, rows: slice) -> tuple[float, Array, Array]:
        design, weight = self.design[rows], self.weight[rows]
        value, slope, information = self.link.terms(eta := self.predictor(coefficients, rows), self.y[rows])
        if self.observed and self.link.density_slope:
            information = np.maximum(slope * (slope - self.link.density_slope(eta)), 0)
        gram = weighted_gram(design, weight * information, rough=self.rough)
        return float(weight @ value), (weight * slope) @ design, gram

    def row_gradients(self, coefficients: Array, rows: slice) -> Array:
        design = self.design[rows]
        return design * self.link.terms(self.predictor(coefficients, rows), self.y[rows])[1][:, None]

    @property
    def is_linear(self) -> bool:
        return self.link is IDENTITY

    @property
    def _min_diverging_step(self) -> float:
        """The tails of probit and cloglog are so thin that a diverging step is only about 0.04 to 0.15."""
        return 0.01 if self.link.density_slope else super()._min_diverging_step

    def least_squares(self) -> Optimum:
        """The optimum under the identity link, whose value is minus half the sum of squares."""
        coefficients = self.null_start()
        _, gradient, information = self(coefficients)
        for _ in range(2):  # The first step solves it; the second removes the first one's rounding error.
            step = solve(information, gradient)
            coefficients = coefficients + step
            residual = self.y - self.predictor(coefficients, slice(None))
            gradient = (self.weight * residual) @ self.design
        return Optimum(coefficients, -self.weight @ residual**2 / 2, information, step, converged=True)

    def firth(self, coefficients: Array) -> Derivatives:
        """The log-likelihood plus half the log determinant of the information (Firth, 1993).

        Its maximum is finite even where the classes are separated.
        """
        plain = self(coefficients)
        root = inverse_factor(plain.information)

        def penalty(rows: slice) -> tuple[Array, Array]:
            design, y = self.design[rows], self.y[rows]
            eta, whitened = self.predictor(coefficients, rows), design @ root.T
            below, at, above = (self.link.terms(eta + shift, y)[2] for shift in (-1e-5, 0, 1e-5))
            variance = self.weight[rows] * np.einsum("ij,ij->i", whitened, whitened)
            # Each row acts as if it weighed its leverage more; leaving that out makes the steps overshoot.
            curvature = variance * at * (at + LEVERAGE_DAMPING)
            return (variance * (above - below) / 4e-5) @ design, weighted_gram(design, curvature)

        gradient, information = self.sum_blocks(penalty)
        value = plain.value - np.log(root.diagonal()).sum()
        return Derivatives(value, plain.gradient + gradient, plain.information + information)

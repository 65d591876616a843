"""The likelihood of a cumulative logit, P(Y ≤ k) = logistic(θₖ − xβ).

The coefficients are −θ₀, then β, then each later θₖ − θ₀, so that they start as any other equation does.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from workbench.core.arrays import Array
from workbench.stats.likelihood import Likelihood, weighted_gram
from workbench.stats.links import LOGIT
from workbench.stats.newton import Derivatives

# Stands in for the infinite thresholds at both ends.
FAR = 1e200


@dataclass(frozen=True, eq=False)
class Ordinal(Likelihood):
    classes: int = 2

    def null_start(self) -> Array:
        totals = np.bincount(self.y, self.weight, self.classes) + 1e-9 * self.weight.mean()
        thresholds = special.logit(np.cumsum(totals)[:-1] / totals.sum())
        return np.concatenate([-thresholds[:1], np.zeros(self.design.shape[1] - 1), thresholds[1:] - thresholds[0]])

    def slopes(self) -> Array:
        return np.concatenate([[0], np.ones(self.design.shape[1] - 1), np.zeros(self.classes - 2)])

    def _get_equations(self, coefficients: Array) -> Array:
        return coefficients[None, : self.design.shape[1]]

    def _expand_basis(self, basis: Array) -> Array:
        return linalg.block_diag(basis, np.eye(self.classes - 2))

    def _thresholds(self, coefficients: Array) -> Array:
        return np.concatenate([[-FAR, 0], coefficients[self.design.shape[1] :], [FAR]])

    def __call__(self, coefficients: Array) -> Derivatives:
        if not np.all(np.diff(self._thresholds(coefficients)) > 0):
            return Derivatives(-np.inf, coefficients, np.eye(len(coefficients)))
        return super().__call__(coefficients)

    def _terms(self, coefficients: Array, rows: slice) -> tuple[Array, Array, Array, Array, Array, Array]:
        """F(a) − F(b) = F(a) · (1 − F(b)) · (1 − exp(b − a)): two binary logits, and a term in the gap alone."""
        y, thresholds = self.y[rows], self._thresholds(coefficients)
        eta, gaps = self.design[rows] @ coefficients[: self.design.shape[1]], np.diff(thresholds)
        log_upper, upper, upper_curve = LOGIT.terms(thresholds[1:][y] - eta, np.ones(1))
        log_lower, lower, lower_curve = LOGIT.terms(thresholds[y] - eta, np.zeros(1))
        within = -np.expm1(-gaps)
        push = np.exp(-gaps) / within
        value = log_upper + log_lower + np.log(within)[y]
        return value, upper + push[y], lower - push[y], upper_curve, lower_curve, push / within

    def _by_threshold(self, upper: Array, lower: Array, rows: slice) -> Array:
        """A row per free threshold, with each case's term for the thresholds above and below its class."""
        y = self.y[rows]
        table, cases = np.zeros((self.classes + 1, len(y))), np.arange(len(y))
        table[1:][y, cases], table[y, cases] = upper, lower
        return table[2:-1]

    def block_derivatives(self, coefficients: Array, rows: slice) -> tuple[float, Array, Array]:
        design, weight, y = self.design[rows], self.weight[rows], self.y[rows]
        value, upper, lower, upper_curve, lower_curve, gap_curve = self._terms(coefficients, rows)
        above, below = (np.bincount(y, weight * slope, self.classes) for slope in (upper, lower))
        gradient = np.append(-(weight * (upper + lower)) @ design, above[1:-1] + below[2:])
        across = -self._by_threshold(weight * upper_curve, weight * lower_curve, rows) @ design
        gaps = np.diff(np.eye(self.classes + 1), axis=0)[:, 2:-1]
        among = (gaps.T * (gap_curve * np.bincount(y, weight, self.classes))) @ gaps - np.diag(across[:, 0])
        own = weighted_gram(design, weight * (upper_curve + lower_curve))
        return float(weight @ value), gradient, np.block([[own, across.T], [across, among]])

    def row_gradients(self, coefficients: Array, rows: slice) -> Array:
        _, upper, lower, *_ = self._terms(coefficients, rows)
        return np.hstack([self.design[rows] * -(upper + lower)[:, None], self._by_threshold(upper, lower, rows).T])

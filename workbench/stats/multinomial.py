"""The likelihood of a multinomial logit. The last class is the base."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from workbench.core.arrays import Array
from workbench.stats.likelihood import Likelihood, weighted_gram
from workbench.stats.newton import inverse_factor


def log_probabilities(predictors: Array) -> Array:
    """From predictors with a row per class but the last, to log probabilities with a row per class."""
    logs = np.vstack([predictors, np.zeros(predictors.shape[1])])
    logs -= logs.max(axis=0)
    return logs - np.log(np.exp(logs).sum(axis=0))


@dataclass(frozen=True, eq=False)
class Multinomial(Likelihood):
    classes: int = 2

    def null_start(self) -> Array:
        totals = np.bincount(self.y, self.weight, self.classes) + 1e-12 * self.weight.mean()
        start = np.zeros((self.classes - 1, self.design.shape[1]))
        start[:, 0] = np.log(totals[:-1] / totals[-1])
        return start.ravel()

    def _fit(self, coefficients: Array, rows: slice) -> tuple[float, Array, Array]:
        """The log-likelihood, and the probabilities and residuals of all classes but the last."""
        y = self.y[rows]
        logs = log_probabilities(coefficients.reshape(self.classes - 1, -1) @ self.design[rows].T)
        probability = np.exp(logs[:-1])
        residual = (y == np.arange(self.classes - 1)[:, None]) - probability
        return float(self.weight[rows] @ logs[y, np.arange(len(y))]), probability, residual

    def block_derivatives(self, coefficients: Array, rows: slice) -> tuple[float, Array, Array]:
        value, probability, residual = self._fit(coefficients, rows)
        design, weight = self.design[rows], self.weight[rows]
        scaled = design.T * np.sqrt(weight)
        stacked = (probability[:, None, :] * scaled).reshape(len(coefficients), -1)
        information = -(stacked @ stacked.T)
        stacked *= np.repeat(1 - probability, len(scaled), axis=0)
        own, width = stacked @ scaled.T, len(scaled)
        for start in range(0, len(coefficients), width):
            information[start : start + width, start : start + width] = own[start : start + width]
        return value, ((residual * weight) @ design).ravel(), information

    def row_gradients(self, coefficients: Array, rows: slice) -> Array:
        residual = self._fit(coefficients, rows)[2]
        return (residual[:, None, :] * self.design[rows].T).reshape(len(coefficients), -1).T

    def climb_without_hessian(self, ridge: Array) -> Array:
        """Get close to the penalised optimum by L-BFGS, whose steps cost a tiny part of a Hessian."""
        shape = (self.classes - 1, self.design.shape[1])
        gram = weighted_gram(self.design, self.weight)
        shares = np.bincount(self.y, self.weight, self.classes)[:-1] / self.weight.sum()
        # Whitening each class by its information at the start makes the search nearly round.
        roots = np.array(
            [inverse_factor(s * gram + np.diag(r)) for s, r in zip(shares, ridge.reshape(shape), strict=True)]
        )
        start = self.null_start()

        def moved(whitened: Array) -> Array:
            return start + (whitened.reshape(shape)[:, None, :] @ roots).ravel()

        def loss(whitened: Array) -> tuple[float, Array]:
            coefficients = moved(whitened)

            def block(rows: slice) -> tuple[float, Array]:
                value, _, residual = self._fit(coefficients, rows)
                return value, (residual * self.weight[rows]) @ self.design[rows]

            value, gradient = self.sum_blocks(block)
            pull = ridge * coefficients
            return pull @ coefficients / 2 - value, (roots @ (pull.reshape(shape) - gradient)[..., None]).ravel()

        options = {"maxiter": 500, "ftol": 1e-12, "gtol": 1e-4}
        return moved(minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options).x)

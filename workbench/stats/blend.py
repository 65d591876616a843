"""Weights for adding up several models' predictions. None is negative, so no model is ever turned round."""

import numpy as np
from scipy import optimize, special

from workbench.core.arrays import Array


def blend_weights(scores: Array, targets: Array, weight: Array, pull: float, *, linear: bool) -> tuple[Array, Array]:
    """A weight per model and an intercept per output, from `scores` laid out [model, row, output].

    The loss is half the squared error or else log loss, with one output for two classes. `pull` times half the
    squared distance from equal weights is added to its total, since held-out rows seldom tell like models apart.
    """
    models, total = len(scores), weight.sum()
    centre = np.tensordot(scores, weight / total, (1, 0))
    flat = (scores - centre[:, None]).reshape(models, -1)

    def objective(point: Array) -> tuple[float, Array]:
        sums, gaps = (point[:models] @ flat).reshape(targets.shape) + point[models:], point[:models] - 1 / models
        if linear:
            means, losses = sums, (sums - targets)[:, 0] ** 2 / 2
        else:
            normaliser = np.logaddexp(0, sums[:, 0]) if sums.shape[1] == 1 else special.logsumexp(sums, axis=1)
            means, losses = np.exp(sums - normaliser[:, None]), normaliser - (targets * sums).sum(axis=1)
        errors = (means - targets) * weight[:, None]
        gradient = np.append(flat @ errors.ravel() + pull * gaps, errors.sum(axis=0))
        return (weight @ losses + pull * gaps @ gaps / 2) / total, gradient / total

    start = np.append(np.full(models, 1 / models), centre.mean(axis=0))
    bounds = [(0, None)] * models + [(None, None)] * targets.shape[1]
    options = {"ftol": 1e-14, "gtol": 1e-9}
    point = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return point[:models], point[models:] - point[:models] @ centre

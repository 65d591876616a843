"""Maximizing Firth's penalized likelihood, and restoring the mean forecast that the penalty biases."""

from dataclasses import replace

import numpy as np
from scipy import linalg, optimize

from workbench.core.arrays import Array
from workbench.stats.glm import Glm
from workbench.stats.likelihood import weighted_gram
from workbench.stats.newton import Objective, Optimum, cholesky, inverse_factor, maximize, restrict_objective

TOLERANCE = 1e-8
SCORING_STEPS = 15
QUASI_NEWTON_STEPS = 40
MAX_ROUNDS = 30
# Per unit of weight. A direction with less information moves only rows that are fitted with certainty.
MIN_INFORMATION = 1e-8


def maximize_firth(glm: Glm, start: Array, basis: Array | None = None) -> Optimum:
    """Return the local maximum of Firth's penalized likelihood that is reached from `start`.

    The information of `Glm.firth` only approximates the Hessian. Where rows of high leverage make it poor, scoring
    converges very slowly, so L-BFGS learns the remaining curvature.

    Parameters
    ----------
    glm : Glm
    start : ndarray of shape (n_columns,)
    basis : ndarray of shape (n_columns, n_free), optional
        Restricts the coefficients to the span of its columns, in which `start` lies. The penalty is not restricted.

    Returns
    -------
    Optimum
        With the penalized value, and the plain information.
    """
    coefficients = start
    optimum = None
    for round_index in range(MAX_ROUNDS):
        information = glm(coefficients).information
        restored = _restore_information(glm, coefficients, information, basis)
        if restored is not coefficients:
            information = glm(restored).information
        elif optimum is not None and optimum.converged:
            return replace(optimum, information=information)
        optimum = _run_round(glm, restored, information, basis, use_quasi_newton=round_index > 0)
        coefficients = optimum.coefficients
    assert optimum is not None
    return replace(optimum, information=glm(coefficients).information, converged=False)


def _run_round(glm: Glm, start: Array, information: Array, basis: Array | None, *, use_quasi_newton: bool) -> Optimum:
    """Improve on `start`, using the design that `information` makes orthonormal.

    The maximum does not depend on the design's basis, and on this one near-collinear columns do not turn the log
    determinant into rounding error.
    """
    factor = cholesky(information)
    whitening = linalg.solve_triangular(factor, np.eye(len(factor)), lower=True).T
    whitened = replace(glm, design=glm.design @ whitening)
    point = factor.T @ start
    to_coefficients = whitening
    if basis is not None:
        basis = np.linalg.qr(factor.T @ basis).Q
        point = point @ basis
        to_coefficients = whitening @ basis
    objective = restrict_objective(whitened.firth, basis)
    if use_quasi_newton:
        point = _run_quasi_newton(objective, point)
    optimum = maximize(objective, point, tolerance=TOLERANCE, max_steps=2 if use_quasi_newton else SCORING_STEPS)
    return replace(
        optimum,
        coefficients=to_coefficients @ optimum.coefficients,
        value=optimum.value + np.log(factor.diagonal()).sum(),
        last_step=to_coefficients @ optimum.last_step,
    )


def _restore_information(glm: Glm, start: Array, information: Array, basis: Array | None) -> Array:
    """Move `start` along each direction that has no information, until the nearest row's predictor is 0.

    An indicator of rows that extreme values already fit with certainty is such a direction. The penalty is minus
    infinity there, to rounding, and its gradient is lost. Returns `start` itself if there is no such direction.
    """
    if np.linalg.eigvalsh(information)[0] > MIN_INFORMATION * glm.weight.sum():
        return start
    directions = np.eye(len(start)) if basis is None else basis
    directions = directions @ inverse_factor(directions.T @ glm.gram() @ directions).T
    orthonormal_design = glm.design @ directions
    coefficients = start
    for _ in range(len(start)):
        predictor = glm.predictor(coefficients, slice(None))
        row_information = glm.weight * glm.link.terms(predictor, glm.y)[2]
        eigenvalues, eigenvectors = np.linalg.eigh(weighted_gram(orthonormal_design, row_information))
        movement = orthonormal_design @ eigenvectors[:, 0]
        # Under large counts, a row's information can be tiny for its weight and still be that of half a case.
        if eigenvalues[0] > min(MIN_INFORMATION, 1e-4 * np.max(movement**2)):
            break
        is_moved = np.abs(movement) > 1e-3 * np.abs(movement).max()
        distances = -predictor[is_moved] / movement[is_moved]
        coefficients = coefficients + distances[np.abs(distances).argmin()] * (directions @ eigenvectors[:, 0])
    return coefficients


def _run_quasi_newton(objective: Objective, start: Array) -> Array:
    """Run L-BFGS in the coordinates in which the information at `start` is the identity."""
    initial = objective(start)
    whitening = inverse_factor(initial.information)

    def compute_loss(offset: Array) -> tuple[float, Array]:
        value, gradient, _ = objective(start + offset @ whitening)
        return initial.value - value, -whitening @ gradient

    options = {"maxiter": QUASI_NEWTON_STEPS, "maxcor": QUASI_NEWTON_STEPS, "ftol": 0, "gtol": 1e-5}
    result = optimize.minimize(compute_loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options)
    return start + result.x @ whitening


def refit_intercept(glm: Glm, optimum: Optimum) -> Optimum:
    """Shift the intercept so that the weighted forecasts sum to the events.

    For the logit link this is the intercept's maximum likelihood estimate given the slopes (FLIC).
    """
    predictor = glm.predictor(optimum.coefficients, slice(None))

    def compute_excess(shift: float) -> float:
        return float(glm.weight @ (glm.link.mean(predictor + shift) - glm.y))

    bound = 1.0
    while compute_excess(-bound) > 0 or compute_excess(bound) < 0:
        bound *= 2
    coefficients = optimum.coefficients.copy()
    coefficients[0] += optimize.brentq(compute_excess, -bound, bound)
    return replace(optimum, coefficients=coefficients, value=glm.value(coefficients))

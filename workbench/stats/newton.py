"""Newton's method with backtracking, for every likelihood in the package."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from workbench.core.arrays import Array

MAX_STEPS = 100
# A column is redundant when the earlier ones leave less than this share of its variance unexplained.
COLLINEAR = 1e-11
# After a column that leaves less than this share, cancellation magnifies the Gram matrix's rounding error.
NEARLY_COLLINEAR = 1e-5
GRAM_ROUNDING = 1e-13


class Derivatives(NamedTuple):
    value: float
    gradient: Array
    information: Array


Objective = Callable[[Array], Derivatives]


@dataclass(frozen=True, eq=False)
class Optimum:
    coefficients: Array
    value: float
    information: Array
    last_step: Array
    converged: bool


def maximize(objective: Objective, start: Array, *, tolerance: float, max_steps: int = MAX_STEPS) -> Optimum:
    """Stops once a step's squared length, in standard errors, is within `tolerance`. That step is still taken."""
    coefficients, here = start, objective(start)
    step = np.zeros_like(start)
    for _ in range(max_steps):
        step = solve(here.information, here.gradient)
        if (length := here.gradient @ step) <= tolerance:
            return Optimum(coefficients + step, here.value + length / 2, here.information, step, converged=True)
        share = 1.0
        for _ in range(40):
            trial = coefficients + share * step
            there = objective(trial)
            if there.value >= here.value - 1e-13 * abs(here.value):
                break
            # Go back to where the two tangents meet. That is halfway for a parabola, and finds at once the
            # bend at which an extreme row turns wrong.
            with np.errstate(all="ignore"):
                slope = there.gradient @ step
                meeting = (there.value - here.value - slope * share) / (length - slope)
            share = min(max(meeting, share * 1e-6), share * 0.8) if meeting > 0 else share / 2
        else:
            break
        coefficients, here = trial, there
    return Optimum(coefficients, here.value, here.information, step, converged=False)


def with_ridge(objective: Objective, strength: Array) -> Objective:
    """The objective less half of `strength` times each squared coefficient, or of a matrix's quadratic form."""
    matrix = strength if strength.ndim == 2 else np.diag(strength)

    def penalised(coefficients: Array) -> Derivatives:
        value, gradient, information = objective(coefficients)
        pull = matrix @ coefficients
        return Derivatives(value - pull @ coefficients / 2, gradient - pull, information + matrix)

    return penalised


def restrict_objective(objective: Objective, basis: Array | None) -> Objective:
    """Return the objective as a function of the coefficients of the columns of `basis`. None restricts nothing."""
    if basis is None:
        return objective

    def restricted(coefficients: Array) -> Derivatives:
        value, gradient, information = objective(basis @ coefficients)
        return Derivatives(value, gradient @ basis, basis.T @ information @ basis)

    return restricted


def cholesky(information: Array) -> Array:
    """The lower factor. Where rounding made the matrix singular, its diagonal is raised a little."""
    for lift in (0.0, 1e-13, 1e-10, 1e-7, 1e-4, 1.0):
        size = information.diagonal()
        raised = information + np.diag(lift * (size + lift * size.max()) + 1e-300) if lift else information
        factor, failed = lapack.dpotrf(raised, lower=True)
        if not failed:
            return factor
    raise np.linalg.LinAlgError("The information matrix is not positive definite.")


def solve(information: Array, right: Array) -> Array:
    return lapack.dpotrs(cholesky(information), right, lower=True)[0]


def inverse_factor(information: Array) -> Array:
    """The lower triangular R for which R'R is the inverse."""
    return lapack.dtrtri(cholesky(information), lower=True)[0]


def invert(information: Array) -> Array:
    factor = inverse_factor(information)
    return factor.T @ factor


def independent_columns(gram: Array) -> Array:
    """Marks the columns to keep. Of several that depend on each other, the last goes."""
    own = gram.diagonal()
    factor, failed = lapack.dpotrf(gram, lower=True)
    keep = np.ones(len(gram), dtype=bool)
    if not failed and np.all(factor.diagonal() ** 2 > NEARLY_COLLINEAR * own):
        return keep
    factor = np.zeros_like(gram)
    has_cancellation = False
    for column in range(len(gram)):
        rest = gram[column:, column] - factor[column:, :column] @ factor[column, :column]
        keep[column] = rest[0] > COLLINEAR * own[column]
        if keep[column] and has_cancellation:
            earlier = np.flatnonzero(keep[:column])
            slopes = lapack.dtrtrs(factor[np.ix_(earlier, earlier)], factor[column, earlier], lower=True, trans=1)[0]
            keep[column] = rest[0] > GRAM_ROUNDING * (slopes**2 @ own[earlier])
        if keep[column]:
            factor[column:, column] = rest / np.sqrt(rest[0])
            has_cancellation |= rest[0] < NEARLY_COLLINEAR * own[column]
    return keep

"""Which variables must leave a scorecard so that every coefficient has the right sign.

WOE falls as risk rises, so a right slope is negative. Index 0 is the intercept.
"""

import numpy as np

from workbench.core.arrays import Array


def find_wrong_signs(coefficients: Array, covariance: Array, is_kept: Array) -> list[int]:
    """Return the indices of the slopes to drop, worst first. Those in the mask `is_kept` are never among them.

    After each drop the others move as the quadratic approximation says, which saves a refit per drop.
    """
    indices: list[int] = []
    while True:
        variance = np.maximum(covariance.diagonal(), 1e-300)
        is_exempt = is_kept | np.isin(np.arange(len(coefficients)), [0, *indices])
        z_scores = np.where(is_exempt, 0, coefficients / np.sqrt(variance))
        worst = int(np.argmax(z_scores))
        if z_scores[worst] <= 0:
            return indices
        indices.append(worst)
        influence = covariance[worst] / variance[worst]
        coefficients = coefficients - influence * coefficients[worst]
        covariance = covariance - np.outer(influence, covariance[worst])


def find_opposing_slope(coefficients: Array, covariance: Array, index: int) -> int:
    """Return the index of the slope whose removal would lower the slope at `index` the most."""
    shifts = covariance[index] / np.maximum(covariance.diagonal(), 1e-300) * coefficients
    shifts[[0, index]] = -np.inf
    return int(np.argmax(shifts))

"""How far some columns repeat each other."""

import numpy as np

from workbench.core.arrays import Array


def correlations(covariance: Array) -> Array:
    """A constant column correlates with no other."""
    scale = np.sqrt(np.maximum(covariance.diagonal(), 1e-300))
    matrix = np.clip(covariance / scale / scale[:, None], -1, 1)
    np.fill_diagonal(matrix, 1)
    return matrix


def variance_inflation(correlation: Array) -> Array:
    """1 / (1 − R²) of each column on the others and an intercept. It is infinite where they determine it."""
    values, vectors = np.linalg.eigh(correlation)
    null = values < 1e-12 * len(values)
    inflation = vectors[:, ~null] ** 2 @ (1 / values[~null])
    return np.where((vectors[:, null] ** 2).sum(axis=1) > 1e-10, np.inf, inflation)

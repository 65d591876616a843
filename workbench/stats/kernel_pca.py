"""Principal components of a kernel matrix: exact, or by Nyström's approximation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.likelihood import weighted_gram
from workbench.stats.newton import inverse_factor
from workbench.stats.threads import blocks

# Components below this share of the largest eigenvalue are rounding noise.
NULL_EIGENVALUE = 1e-10
BLOCK_ROWS = 2048


@dataclass(frozen=True, eq=False)
class KernelAxes:
    """Turns a row's kernel values against the landmarks into its component scores."""

    eigenvalues: Array
    centre: Array
    projection: Array
    trace: float
    """Of the whole centred kernel, which is more than the eigenvalues of an approximation add up to."""

    @classmethod
    def exact(cls, kernel: Array, weight: Array) -> KernelAxes:
        """From the square kernel matrix of the training rows, which are then the landmarks."""
        share, root = weight / weight.sum(), np.sqrt(weight)
        centre = share @ kernel
        centred = kernel - centre
        centred -= (centre - centre @ share)[:, None]
        centred *= root
        centred *= root[:, None]
        values, vectors = _leading(centred, noise=1e-13 * kernel[0, 0] * weight.sum())
        projection = vectors * root[:, None] / np.sqrt(values)
        # Columns that sum to zero ignore a row's own mean, so new rows need only `centre` taken off.
        return cls(values, centre, projection - np.outer(share, projection.sum(axis=0)), values.sum())

    @classmethod
    def nystrom(cls, kernel: Callable[[slice], Array], among_landmarks: Array, weight: Array) -> KernelAxes:
        """From the kernel of any block of rows against the landmarks, and of the landmarks against each other."""
        parts = blocks(len(weight), BLOCK_ROWS)
        centre = sum(weight[rows] @ kernel(rows) for rows in parts) / weight.sum()
        gram = sum(weighted_gram(kernel(rows) - centre, weight[rows]) for rows in parts)
        # The small ridge stands in for a pseudo-inverse, at a fraction of its cost.
        root = inverse_factor(among_landmarks + 1e-7 * np.diag(among_landmarks.diagonal()))
        covariance = root @ gram @ root.T
        values, vectors = _leading(covariance, noise=1e-9 * among_landmarks[0, 0] * weight.sum())
        # Both kernels are the same for every row against itself.
        trace = weight.sum() * (among_landmarks[0, 0] - np.sum((root @ centre) ** 2))
        return cls(values, centre, root.T @ vectors, trace)

    def count_for(self, variance: float) -> int:
        """The fewest components whose share of the trace reaches `variance`."""
        cumulative = np.cumsum(self.eigenvalues)
        return min(int(np.searchsorted(cumulative, variance * self.trace * (1 - 1e-14))) + 1, len(cumulative))

    def design(self, kernel: Array, components: int) -> Array:
        """A column of ones, then the first component scores."""
        design = np.ones((len(kernel), components + 1), order="F")
        np.matmul(self.projection[:, :components].T, (kernel - self.centre).T, out=design.T[1:])
        return design


def _leading(matrix: Array, noise: float) -> tuple[Array, Array]:
    values, vectors = np.linalg.eigh(matrix)
    keep = np.flatnonzero(values > max(NULL_EIGENVALUE * values[-1], noise))[::-1]
    return values[keep], vectors[:, keep]

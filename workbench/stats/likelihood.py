"""What all regression likelihoods share: rows in blocks, a warm start, and the covariance."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from workbench.core.arrays import Array, take_rows
from workbench.stats.newton import Derivatives, Optimum, independent_columns, invert, maximize, solve, with_ridge
from workbench.stats.threads import map_blocks

# A block is small enough for the cache, and large enough that threads seldom wait for the interpreter.
BLOCK_CELLS = 400_000
# Per unit of weight. The last step then moves the predictors by less than a millionth.
TOLERANCE = 1e-13
# Until an outlier's row is fitted with certainty, each Newton step gains only about 1 / its magnitude.
OUTLIER_TOLERANCE = 1e-2
# In the check for collinearity no row counts for more than one whose z-scores have this length.
MAX_ROW_NORM = 100.0
THINNING = 12
MIN_ROWS_PER_COLUMN = 100


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    design: Array
    """The first column is all ones, and the others are centred."""
    y: Array
    weight: Array
    outlier_magnitude: float = field(default=0.0, kw_only=True)
    """The largest absolute entry of the columns that have outliers, or 0 if none has."""

    @abstractmethod
    def null_start(self) -> Array:
        """The coefficients of the model without inputs."""

    @abstractmethod
    def block_derivatives(self, coefficients: Array, rows: slice) -> tuple[float, Array, Array]: ...

    @abstractmethod
    def row_gradients(self, coefficients: Array, rows: slice) -> Array:
        """Each row's unweighted gradient."""

    @property
    def tolerance(self) -> float:
        return self.limit_tolerance(TOLERANCE * float(self.weight.sum()))

    def limit_tolerance(self, tolerance: float) -> float:
        """Return `tolerance`, lowered so that the small steps that an outlier causes do not pass for convergence."""
        if not self.outlier_magnitude:
            return tolerance
        return min(tolerance, OUTLIER_TOLERANCE * float(self.weight.mean()) / self.outlier_magnitude)

    def __call__(self, coefficients: Array) -> Derivatives:
        return Derivatives(*self.sum_blocks(lambda rows: self.block_derivatives(coefficients, rows)))

    def sum_blocks(self, function: Callable[[slice], tuple[Any, ...]]) -> list[Any]:
        rows, columns = self.design.shape
        size = max(BLOCK_CELLS // max(columns, 16), 1024, rows // 256)
        return [sum(parts[1:], parts[0]) for parts in zip(*map_blocks(function, rows, size), strict=True)]

    def thinned(self) -> Self | None:
        """A twelfth of the rows, where that is still plenty."""
        rows, columns = self.design.shape
        if rows < THINNING * max(MIN_ROWS_PER_COLUMN * columns // 4, 1000):
            return None
        # Short runs of rows copy quickly in either memory order, and cover a sorted file evenly.
        chosen = (np.arange(0, rows - 16, 16 * THINNING)[:, None] + np.arange(16)).ravel()
        per_row: dict[str, Any] = {
            name: take_rows(v, chosen) for name, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        return replace(self, **per_row)

    def independent_columns(self) -> Array:
        """Marks the columns that the earlier ones do not determine."""
        if (thin := self.thinned()) and (keep := thin.independent_columns()).all():
            return keep  # More rows cannot make columns dependent.
        return independent_columns(self.gram())

    def roughly(self, coefficients: Array) -> Array:
        """The predictors in the design's own precision, so that a design in single precision is not copied."""
        return self.design @ coefficients.astype(self.design.dtype)

    def gram(self) -> Array:
        weight = self._compute_bounded_weight()
        return self.sum_blocks(lambda rows: (weighted_gram(self.design[rows], weight[rows]),))[0]

    def _compute_bounded_weight(self) -> Array:
        """Return weights that scale down the rows with outliers. Linear dependence among columns is unchanged."""
        if not self.outlier_magnitude:
            return self.weight
        return self.weight / np.maximum(np.einsum("ij,ij->i", self.design, self.design) / MAX_ROW_NORM**2, 1)

    def express_columns(self, nested_design: Array) -> Array:
        """Return the matrix from the coefficients of a model on `nested_design` to those of this model."""
        basis = solve(self.gram(), self.design.T @ (nested_design * self._compute_bounded_weight()[:, None]))
        basis[np.abs(basis) < 1e-6] = 0  # An outlier would magnify the rounding error.
        return self._expand_basis(basis)

    def _expand_basis(self, basis: Array) -> Array:
        """From a linear map into the design's columns, return the map into all coefficients."""
        return np.kron(np.eye(len(self.null_start()) // len(basis)), basis)

    def slopes(self) -> Array:
        """1 for each coefficient that is not an intercept, else 0."""
        return np.resize(np.arange(self.design.shape[1]) > 0, len(self.null_start())).astype(float)

    def warm_start(self) -> Array:
        """A rough fit on some of the rows, which saves about half the passes over all of them."""
        thin = self.thinned()
        if thin is None or self._lacks_a_class(thin):
            return self.null_start()
        # The few rows may be separated where all are not, and a ridge keeps their fit finite.
        objective = with_ridge(thin, self.slopes() * thin.weight.mean() * 4)
        return maximize(objective, self.null_start(), max_steps=10, tolerance=thin.weight.mean()).coefficients

    def _lacks_a_class(self, part: Likelihood) -> bool:
        return len(np.unique(part.y)) < getattr(self, "classes", 2)

    def diverging(self, optimum: Optimum) -> Array:
        """Marks the columns whose coefficients are on their way to infinity."""
        steps = self._get_equations(optimum.last_step)
        size = np.abs(steps).max(axis=0)
        is_moving = size.max() >= 1e-5 and np.abs(self.roughly(steps.T)).max() >= self._min_diverging_step
        if not is_moving or self._is_stationary(optimum):
            return np.zeros(len(size), dtype=bool)
        size[0] = 0
        return size >= size.max() / 10

    @property
    def _min_diverging_step(self) -> float:
        """Under separation each Newton step moves some row's log odds by about 1."""
        return 0.25

    def _get_equations(self, coefficients: Array) -> Array:
        """Return the coefficients of the design's columns, with a row per equation."""
        return coefficients.reshape(-1, self.design.shape[1])

    def _is_stationary(self, optimum: Optimum) -> bool:
        """Return whether the last step reached the maximum along its direction.

        Under separation a Newton step leaves about 1/e of the slope. At a finite optimum it leaves none, even if it
        moves the predictor of an outlier that is already fitted with certainty.
        """
        if not optimum.converged:
            return False
        step = optimum.last_step
        slope_before = self(optimum.coefficients - step).gradient @ step
        slope_after = self(optimum.coefficients).gradient @ step
        return bool(abs(slope_after) < 0.1 * slope_before)

    def covariance(self, optimum: Optimum, counts: Array | None) -> Array:
        """The inverse information or, for sampling weights, the sandwich around it."""
        bread = invert(optimum.information)
        if counts is None:
            return bread
        spread = self.weight**2 / counts
        (meat,) = self.sum_blocks(
            lambda rows: (weighted_gram(self.row_gradients(optimum.coefficients, rows), spread[rows]),)
        )
        return bread @ meat @ bread


def weighted_gram(matrix: Array, weight: Array, *, rough: bool = False) -> Array:
    """`rough` works in single precision, at twice the speed."""
    if rough:  # The floor keeps products clear of the slow subnormal numbers.
        scaled = np.multiply(matrix, np.sqrt(weight + 1e-18 * weight.max())[:, None], dtype=np.float32)
    else:
        scaled = matrix * np.sqrt(weight)[:, None]
    return np.asarray(scaled.T @ scaled, dtype=float)  # numpy sees the transpose and computes only one triangle.

"""The SVM's loss on the span of a few landmarks. Its corner is rounded, so that Newton's method can solve it."""

from collections.abc import Callable

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.likelihood import weighted_gram
from workbench.stats.newton import Derivatives, maximize, with_ridge
from workbench.stats.threads import map_blocks

# The loss is a parabola within this distance of the margin.
ROUNDING = 0.25
BLOCK_ROWS = 4096


def solve_hinges(
    design: Callable[[slice], Array], sides: list[tuple[Array, Array]], cost: Array, penalty: Array, start: Array
) -> Array:
    """Minimise ½ βᵀ penalty β + Σ cost · max(0, offset − sign · xβ), over each (sign, offset) of `sides`."""

    def objective(coefficients: Array) -> Derivatives:
        def block(rows: slice) -> tuple[float, Array, Array]:
            matrix, (losses, slopes, bends) = design(rows), np.zeros((3, rows.stop - rows.start))
            values = matrix @ coefficients
            for sign, offset in sides:
                short = offset[rows] - sign[rows] * values + ROUNDING
                pull = np.clip(short / (2 * ROUNDING), 0, 1)
                losses, slopes = losses + pull * (short - ROUNDING * pull), slopes + sign[rows] * pull
                bends += (pull > 0) & (pull < 1)
            bent = np.flatnonzero(bends)
            gram = (
                weighted_gram(matrix[bent], (cost[rows] * bends)[bent] / (2 * ROUNDING)) if len(bent) else 0 * penalty
            )
            return -cost[rows] @ losses, (cost[rows] * slopes) @ matrix, gram

        parts = zip(*map_blocks(block, len(cost), BLOCK_ROWS), strict=True)
        value, gradient, information = (np.sum(part, axis=0) for part in parts)
        information[0, 0] += cost.mean()  # With no row near the margin, nothing else would limit the intercept's step.
        return Derivatives(float(value), gradient, information)

    return maximize(with_ridge(objective, penalty), start, tolerance=1e-5 * cost.sum(), max_steps=30).coefficients

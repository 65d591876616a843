"""A boosting round's sums for each row: its cases, its curvature, and its slope."""

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.jit import compiled_in_place
from workbench.stats.trees.layout import CASES, SQUARES, TOTAL, WEIGHT

LEAST_CURVATURE = 1e-6


@compiled_in_place
def fill_gradients(
    rows: Array, cases: Array, case_weight: Array, targets: Array, means: Array, binary: bool, amounts: Array
) -> None:
    """Of log loss or of squared error, for these rows. `means` are the predictions so far."""
    for signed_row in rows:
        row = np.uint64(signed_row)
        weight, slope = cases[row] * case_weight[row], targets[row] - means[row]
        curvature = max(means[row] * (1 - means[row]), LEAST_CURVATURE) if binary else 1.0
        amounts[row, CASES], amounts[row, WEIGHT] = cases[row], weight * curvature
        amounts[row, TOTAL], amounts[row, SQUARES] = weight * slope, weight * slope * slope / curvature

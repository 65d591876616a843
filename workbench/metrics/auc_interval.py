"""Newcombe's score interval for AUC, which keeps its width with few cases and near 0 and 1."""

import math

from workbench.core.arrays import Array
from workbench.metrics.estimates import NORMAL_QUANTILE

# The analogue of the rule n · min(p, 1 − p) ≥ 10 for the normal approximation of a proportion.
MIN_MISORDERED_CASES = 10


def compute_auc_interval(auc: float, class_counts: Array, is_required: bool) -> tuple[float, float] | None:
    """Compute the interval of method 5 in Newcombe (2006), or return None where DeLong's interval suffices.

    Parameters
    ----------
    auc : float
    class_counts : ndarray of shape (2,)
        The effective numbers of non-events and events.
    is_required : bool
        Whether to compute the interval even if `class_counts` are large enough for DeLong's.
    """
    if not is_required and class_counts.min() * min(auc, 1 - auc) >= MIN_MISORDERED_CASES:
        return None
    return _solve_lower_limit(auc, class_counts), 1 - _solve_lower_limit(1 - auc, class_counts)


def _solve_lower_limit(auc: float, class_counts: Array) -> float:
    from scipy.optimize import brentq

    mean_count = max(float(class_counts.mean()), 1.0)
    pair_count = float(class_counts.prod())

    def compute_residual(limit: float) -> float:
        # Hanley and McNeil's variance at `limit`, with both class sizes in the numerator set to their mean.
        pair_correlation = (1 - limit) / (2 - limit) + limit / (1 + limit)
        variance = limit * (1 - limit) * (1 + (mean_count - 1) * pair_correlation) / pair_count
        return auc - limit - NORMAL_QUANTILE * math.sqrt(variance)

    upper_bracket = min(auc, 1) - 1e-14  # At an AUC of 1, the AUC itself is a trivial root.
    return float(brentq(compute_residual, 0, upper_bracket)) if upper_bracket > 0 else 0.0

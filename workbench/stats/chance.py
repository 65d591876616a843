"""Whether a variable says more about the outcome than a search for bins would find in noise.

The tests use parts that were cut without a look at the outcome, and count every cut that a search could try.
"""

import numpy as np
from scipy import special

from workbench.core.arrays import Array
from workbench.stats.bin_counts import Tally
from workbench.stats.homogeneity import compute_residual_sums, effective_sums, has_unequal_weights, homogeneity, paired

COARSE_PARTS = 5


def chance_p_value(parts: Tally, ordered: int) -> float:
    """The least p-value of up to three tests, times their number. The first `ordered` parts are intervals.

    One test looks for any difference, one for a single cut or part that stands out, and one for a trend.
    """
    if np.count_nonzero(parts.size) < 2:
        return 1.0
    if np.count_nonzero(parts.size) == 2:
        return float(homogeneity(parts, cautious=True)[1])
    middle = np.cumsum(parts.weight[:ordered]) - parts.weight[:ordered] / 2
    rank = middle / max(parts.weight[:ordered].sum(), 1e-300)
    coarse = np.append((rank * COARSE_PARTS).astype(np.intp), COARSE_PARTS + 1 + np.arange(len(parts) - ordered))
    found = [float(homogeneity(parts.merged(coarse, coarse.max() + 1), cautious=True)[1]), _best_split(parts, ordered)]
    if ordered > 2:
        found.append(max(_trend(parts[:ordered], rank), _compute_sandwich_trend_p_value(parts[:ordered], rank)))
    return min(len(found) * min(found), 1.0)


def _best_split(parts: Tally, ordered: int) -> float:
    """Everything up to each cut, and each other part alone, against the rest."""
    arrays = parts.sums, parts.cases, parts.squares
    sides = [np.vstack([np.cumsum(values[:ordered], axis=0)[:-1], values[ordered:]]) for values in arrays]
    one, rest = Tally(*sides), Tally(*(all_.sum(axis=0) - side for all_, side in zip(arrays, sides, strict=True)))
    if not parts.is_numeric:
        rest = Tally(np.maximum(rest.sums, 0), rest.cases, rest.squares)
    p_values = homogeneity(paired(one, rest), cautious=True)[1][one.size > 0]
    return float(p_values.min() * len(p_values))


def _trend(parts: Tally, rank: Array) -> float:
    """n times the squared correlation of rank and outcome is χ² under no effect."""
    sums = effective_sums(parts)
    size = sums[:, 0] if parts.is_numeric else sums.sum(axis=1)
    centred = rank - np.average(rank, weights=size)
    spread = np.average(centred**2, weights=size)
    if parts.is_numeric:
        squares = sums[:, 2].sum() - sums[:, 1].sum() ** 2 / size.sum()
        return float(special.chdtrc(1, (centred @ sums[:, 1]) ** 2 / max(spread * squares, 1e-300)))
    sums = sums[:, sums.any(axis=0)]
    statistic = ((centred @ sums) ** 2 / sums.sum(axis=0)).sum() / spread
    return float(special.chdtrc(sums.shape[1] - 1, statistic)) if sums.shape[1] > 1 else 1.0


def _compute_sandwich_trend_p_value(parts: Tally, rank: Array) -> float:
    """As `_trend`, with the variance of the weighted residuals. It is 0 for equal weights, which need no such test."""
    if not has_unequal_weights(parts):
        return 0.0
    residuals, variances, factors = compute_residual_sums(parts)
    centred = rank - np.average(rank, weights=parts.weight)
    statistic = factors @ ((centred @ residuals) ** 2 / np.maximum(centred**2 @ variances, 1e-300))
    return float(special.chdtrc(max(np.count_nonzero(parts.cases.sum(axis=0)) - 1, 1), statistic))

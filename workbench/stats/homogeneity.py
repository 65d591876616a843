"""Tests that bins differ in their outcomes: χ² for classes, and F for numbers."""

import numpy as np
from scipy import special

from workbench.core.arrays import Array
from workbench.stats.association import chi_square, squares
from workbench.stats.bin_counts import Tally


def effective_sums(bins: Tally) -> Array:
    """The sums, shrunk to the number of unweighted cases that would say as much (Kish), class by class."""
    weight = bins.sums[..., :1] if bins.is_numeric else bins.sums
    return bins.sums * (weight.sum(axis=-2) / np.maximum(bins.squares.sum(axis=-2), 1e-300))[..., None, :]


def f_test(bins: Tally) -> tuple[Array, Array]:
    """F and its p-value. Axes before that of the bins hold separate tables."""
    sums = effective_sums(bins)
    size, (between, within) = sums[..., 0], squares(sums)
    groups = np.count_nonzero(size, axis=-1)
    rest = np.maximum(size.sum(axis=-1) - groups, 0)
    statistic = between / np.maximum(groups - 1, 1) * rest / within
    return statistic, np.where((groups > 1) & (rest > 0), special.fdtrc(groups - 1, rest, statistic), 1.0)


def chi_square_test(bins: Tally, *, cautious: bool = False) -> tuple[Array, Array]:
    """Pearson's statistic, with no continuity correction, and its p-value. Empty lines do not count.

    Pearson's overstates a few cases where next to none are expected, and the likelihood ratio overstates
    an empty cell. `cautious` takes the smaller of the two.
    """
    table = effective_sums(bins)
    statistic, freedom, expected = chi_square(table)
    if cautious:
        statistic = np.clip(2 * special.rel_entr(table, expected).sum(axis=(-2, -1)), 0, statistic)
    return statistic, np.where(freedom > 0, special.chdtrc(np.maximum(freedom, 1), statistic), 1.0)


def homogeneity(bins: Tally, *, cautious: bool = False) -> tuple[Array, Array]:
    """Return F or χ², and its p-value. If `cautious`, unequal weights must also pass the sandwich test."""
    statistic, p_value = f_test(bins) if bins.is_numeric else chi_square_test(bins, cautious=cautious)
    if cautious and has_unequal_weights(bins):
        p_value = np.maximum(p_value, _compute_sandwich_p_value(bins))
    return statistic, p_value


def has_unequal_weights(bins: Tally) -> bool:
    """Return whether the cases of any class differ in weight."""
    weight = (bins.sums[..., :1] if bins.is_numeric else bins.sums).sum(axis=-2)
    return bool(np.any(bins.squares.sum(axis=-2) * bins.cases.sum(axis=-2) > weight**2 * (1 + 1e-9)))


def compute_residual_sums(bins: Tally) -> tuple[Array, Array, Array]:
    """Return the terms of a score test whose variance is estimated from the weighted residuals.

    Kish's correction spreads a heavy row's variance over all bins. Here it stays in the row's own bin, so that one
    row never counts for more than one observation.

    Returns
    -------
    residuals : ndarray of shape (..., bin_count, output_count)
        The weighted sum of each bin's residuals from the overall mean, per class or for the one numeric outcome.
    variances : ndarray of the same shape
    factors : ndarray of shape (..., output_count)
        The coefficients that add up the outputs' statistics to one χ², as in Pearson's statistic.
    """
    weight = bins.weight[..., None]
    outcome_sums = bins.sums[..., 1:2] if bins.is_numeric else bins.sums
    mean = outcome_sums.sum(axis=-2, keepdims=True) / np.maximum(weight.sum(axis=-2, keepdims=True), 1e-300)
    residuals = outcome_sums - weight * mean
    if bins.is_numeric:
        squared_residuals = np.maximum(bins.sums[..., 2:] - 2 * mean * outcome_sums + weight * mean**2, 0)
        return residuals, bins.squares * squared_residuals / np.maximum(weight, 1e-300), np.ones(1)
    other_squares = bins.squares.sum(axis=-1, keepdims=True) - bins.squares
    return residuals, bins.squares * (1 - mean) ** 2 + other_squares * mean**2, 1 - mean[..., 0, :]


def _compute_sandwich_p_value(bins: Tally) -> Array:
    """Cochran's Q of the bins' means, with the variances of `compute_residual_sums`."""
    residuals, variances, factors = compute_residual_sums(bins)
    weight = bins.weight[..., None]
    precision = np.divide(1, variances, out=np.zeros_like(variances), where=variances > 1e-200)
    offset = (precision * weight * residuals).sum(axis=-2) ** 2
    offset /= np.maximum((precision * weight**2).sum(axis=-2), 1e-300)
    statistic = (factors * ((precision * residuals**2).sum(axis=-2) - offset)).sum(axis=-1)
    output_count = np.maximum(np.count_nonzero(bins.cases.sum(axis=-2), axis=-1) - 1, 1)
    degrees_of_freedom = np.maximum(np.count_nonzero(bins.weight, axis=-1) - 1, 1) * output_count
    return special.chdtrc(degrees_of_freedom, np.maximum(statistic, 0))


def count_effective_cases(bins: Tally) -> Array:
    """Return each bin's part of the effective sample size."""
    sums = effective_sums(bins)
    return sums[..., 0] if bins.is_numeric else sums.sum(axis=-1)


def estimate_intraclass_correlation(bins: Tally) -> float:
    """Estimate the fraction of the outcome's variance that lies between the bins' true means, by moments.

    Examples
    --------
    >>> counts = np.array([[50.0, 50.0], [50.0, 50.0]])
    >>> estimate_intraclass_correlation(Tally(counts, counts, counts))
    0.0
    """
    sizes = count_effective_cases(bins)
    case_count = sizes.sum()
    degrees_of_freedom = np.count_nonzero(sizes) - 1
    if degrees_of_freedom < 1:
        return 0.0
    if bins.is_numeric:
        between, within = squares(effective_sums(bins))
        statistic = case_count * between / (between + within)
    else:
        statistic = chi_square_test(bins)[0] / max(np.count_nonzero(bins.sums.sum(axis=0)) - 1, 1)
    # The expected statistic rises by this much as the correlation goes from 0 to 1.
    slope = case_count - sizes @ sizes / case_count - degrees_of_freedom
    return float(np.clip((statistic - degrees_of_freedom) / slope, 0, 1)) if slope > 0 else 1.0


def paired(first: Tally, second: Tally) -> Tally:
    """A table of two bins for each position."""
    parts = zip((first.sums, first.cases, first.squares), (second.sums, second.cases, second.squares), strict=True)
    return Tally(*(np.stack(part, axis=-2) for part in parts))

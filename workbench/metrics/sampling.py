"""The sampling variance of a metric, from the influence values of its rows."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array, or_ones
from workbench.metrics.scored import Scored

# Bounds the variance correction of a group that holds nearly all of a class.
MAX_LEVERAGE = 0.75


@dataclass(frozen=True, eq=False)
class SamplingDesign:
    """How a set of rows was sampled. Every model and metric on those rows shares it.

    Attributes
    ----------
    coefficients : ndarray of shape (row_count,)
        The multiplier of each row's squared influence or, with groups, of its influence.
    group_codes : ndarray of shape (row_count,) or None
        Consecutive codes of the groups, which are then the independent units.
    degrees_of_freedom : float
        The effective number of groups minus 1, or infinity without groups.
    strata : ndarray of shape (row_count,) or None
        Class codes, if the class proportions are known and so have no sampling variance.
    weight : ndarray of shape (row_count,) or None
        The rows' weights.
    """

    coefficients: Array
    group_codes: Array | None
    degrees_of_freedom: float
    strata: Array | None
    weight: Array | None

    @classmethod
    def from_scored(cls, scored: Scored, *, fixed_class_proportions: bool = False) -> SamplingDesign:
        """Derive the design from the outcomes, weights and groups of `scored`."""
        strata = scored.y.astype(np.intp) if fixed_class_proportions else None
        if scored.groups is None:
            return cls(_compute_row_coefficients(scored), None, math.inf, strata, scored.weight)
        group_codes = np.unique(scored.groups, return_inverse=True)[1]
        if not group_codes.any():
            return cls(np.zeros(len(scored)), group_codes, 0.0, strata, scored.weight)
        fractions = _compute_group_fractions(scored, group_codes)
        # Bell and McCaffrey's correction, which is Bessel's for equal groups.
        leverage = np.minimum(fractions.max(axis=0), MAX_LEVERAGE)
        coefficients = or_ones(scored.weight, len(scored)) / np.sqrt(1 - leverage)[group_codes]
        effective_count = 1 / float(np.square(fractions).sum(axis=1).max())
        return cls(coefficients, group_codes, max(effective_count - 1, 1.0), strata, scored.weight)

    def compute_variance(self, influence: Array) -> float:
        """Compute the variance of a metric, or of a paired difference, from its `influence` per unit of weight."""
        if self.strata is not None:
            influence = center_within_classes(influence, self.strata, self.weight)
        if self.group_codes is None:
            return float(np.square(influence) @ self.coefficients)
        group_sums = np.bincount(self.group_codes, influence * self.coefficients)
        return float(group_sums @ group_sums)


def _compute_group_fractions(scored: Scored, group_codes: Array) -> Array:
    """Compute each group's fraction of the weight: one row of fractions or, for a binary outcome, one per class."""
    weight = or_ones(scored.weight, len(scored))
    masks = [scored.y, ~scored.y] if scored.is_binary and scored.varies else [True]
    group_weights = np.array([np.bincount(group_codes, weight * mask) for mask in masks])
    return group_weights / group_weights.sum(axis=1, keepdims=True)


def _compute_row_coefficients(scored: Scored) -> Array:
    """Apply Bessel's correction; for a binary outcome per class, as DeLong's variance does."""
    frequency_weight = or_ones(scored.cases, len(scored))
    class_codes = scored.y.astype(np.intp) if scored.is_binary else np.zeros(len(scored), np.intp)
    case_counts = np.bincount(class_codes, frequency_weight)
    corrections = case_counts / np.maximum(case_counts - 1, 1)
    return or_ones(scored.weight, len(scored)) ** 2 / frequency_weight * corrections[class_codes]


def center_within_classes(values: Array, class_codes: Array, weight: Array | None) -> Array:
    """Subtract from each value the weighted mean of its class."""
    weight = or_ones(weight, len(values))
    class_weights = np.bincount(class_codes, weight)
    class_means = np.bincount(class_codes, weight * values) / np.where(class_weights > 0, class_weights, 1)
    return values - class_means[class_codes]


def count_class_cases(scored: Scored) -> Array:
    """Count the observed non-events and events."""
    return np.bincount(scored.y, scored.cases, 2)


def count_effective_cases(scored: Scored) -> Array:
    """Compute Kish's effective sample size of the non-events and of the events."""
    if scored.counts is None:
        return scored.compute_once(count_class_cases)
    weight = or_ones(scored.weight, len(scored))
    return np.bincount(scored.y, weight, 2) ** 2 / np.bincount(scored.y, weight**2 / scored.counts, 2)

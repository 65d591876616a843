"""The search for a well-filled bin of one input that holds nearly only one class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr, betaln

from workbench.core.arrays import Array, or_ones
from workbench.core.errors import counted, listing
from workbench.core.sample import Outcomes
from workbench.core.schema import Column
from workbench.stats.bin_counts import Response, Tally, locate

MAX_IMPURITY = 0.01
MIN_COVERAGE = 0.1
MIN_CASES = 10
# A class above this share is pure in many ordinary bins, so its bin must multiply the overall odds by MIN_ODDS_RATIO.
MAX_ORDINARY_SHARE = 2 / 3
MIN_ODDS_RATIO = 50
# A bin is no chance result if it is significantly purer than this multiple of the allowed impurity.
NULL_IMPURITY_FACTOR = 5
# About so many disjoint bins can hold MIN_COVERAGE, with any choice of ends; the significance level is divided by it.
TRIAL_COUNT = 100
MAX_LISTED_LEVELS = 3


@dataclass(frozen=True)
class _Candidate:
    """A union of pre-bins, and the cases that it must differ from."""

    slots: Array
    cases: Array
    """The observed cases that are evidence for it, as (in the class, outside it)."""
    reference_cases: Array


@dataclass(frozen=True, eq=False)
class PureBinSearch:
    """Searches one column at a time. Purity and coverage are weighted, and significance counts observed cases."""

    response: Response
    class_names: dict[int, str]
    """By code, the classes to search for."""
    halves: Array
    alpha: float

    @classmethod
    def from_outcomes(cls, outcomes: Outcomes, halves: Array, alpha: float) -> PureBinSearch | None:
        """Return the search, or None for a numeric target that has no common value.

        A numeric target has two classes here: its most frequent value, such as a loss of 0, and all others.
        """
        target = outcomes.target
        y = outcomes.y
        names = [repr(label) for label in target.classes]
        if target.kind == "regression":
            mode = pd.Series(y).mode().iloc[0]
            y = (y != mode).astype(np.int8)
            if np.average(y, weights=outcomes.weight) > 1 - MIN_COVERAGE:
                return None
            names = [f"{mode:g}", f"other than {mode:g}"]
        counts = outcomes.counts
        weight = outcomes.weight
        if outcomes.groups is not None:  # The rows of one group and class are one observation.
            cells = outcomes.groups * len(names) + y
            counts = 1 / np.bincount(cells)[cells]
            weight = or_ones(weight, len(y))
        shares = np.bincount(y, weight, len(names)) / or_ones(weight, len(y)).sum()
        # Bins with no events are ordinary where events are rare, so the majority is searched only if it is the event.
        codes = [code for code, share in enumerate(shares) if share <= 0.5 or (target.kind == "binary" and code == 1)]
        class_names = {code: f"{target.name!r} is {names[code]}" for code in reversed(codes)}
        return cls(Response(y, len(names), weight, counts), class_names, halves, alpha / max(len(codes), 1))

    def find_evidence(self, column: Column, values: Array, edges: Array, *, lists_labels: bool) -> str | None:
        """Describe a pure bin of `column`, if it has one. `edges` are the pre-bins of a number."""
        if column.is_category:
            slot_count = len(column.levels) + 1
            half_statistics = self.response.tally(2 * column.slots(values) + self.halves, 2 * slot_count)
            bin_statistics = half_statistics.cut_at(np.arange(2, 2 * slot_count, 2))
        else:
            bin_statistics = self.response.tally(locate(values, edges)[0], len(edges) + 2)
        for code, class_name in self.class_names.items():
            weights = _split_by_class(bin_statistics.sums, code)
            cases = _split_by_class(bin_statistics.cases, code)
            total_weights = weights.sum(axis=0)
            if cases[:, 0].sum() < MIN_CASES:
                continue
            max_impurity = min(MAX_IMPURITY, total_weights[1] / total_weights[0] / MIN_ODDS_RATIO)
            if column.is_category:
                candidates = _list_level_candidates(half_statistics, code, weights, cases, max_impurity)
            else:
                candidates = _list_interval_candidates(weights, cases, max_impurity)
            for candidate in candidates:
                bin_weights = weights[candidate.slots].sum(axis=0)
                coverage = bin_weights[0] / total_weights[0]
                if coverage < MIN_COVERAGE or not _is_pure(bin_weights, max_impurity):
                    continue
                if self._is_significant(candidate, max_impurity, total_weights[0] / total_weights.sum()):
                    condition = _describe_bin(column, edges, candidate.slots, lists_labels)
                    purity = bin_weights[0] / bin_weights.sum()
                    return (
                        f"where it is {condition}, {class_name} in {purity:.1%} of cases, "
                        f"and these are {coverage:.0%} of all such cases"
                    )
        return None

    def _is_significant(self, candidate: _Candidate, max_impurity: float, class_share: float) -> bool:
        """Return whether the bin is certainly very pure, or differs abruptly from its reference cases.

        The tail of a strong predictor can be pure by chance in a small sample, but its neighbours are nearly pure too.
        """
        class_count, other_count = np.rint(candidate.cases).astype(int)
        if class_count < MIN_CASES:
            return False
        alpha = self.alpha / TRIAL_COUNT
        if bdtr(other_count, class_count + other_count, NULL_IMPURITY_FACTOR * max_impurity) < alpha:
            return True
        return class_share <= MAX_ORDINARY_SHARE and _compute_log_bayes_factor(candidate) > -np.log(alpha)


def _compute_log_bayes_factor(candidate: _Candidate) -> float:
    """Return the log Bayes factor of separate class rates in the bin and its reference, under uniform priors."""
    inside = candidate.cases
    outside = candidate.reference_cases
    return float(betaln(*(inside + 1)) + betaln(*(outside + 1)) - betaln(*(inside + outside + 1)))


def _split_by_class(sums: Array, code: int) -> Array:
    """Return two columns: the sums of the class `code`, and of all other classes."""
    return np.column_stack([sums[:, code], sums.sum(axis=1) - sums[:, code]])


def _is_pure(weights: Array, max_impurity: float) -> Array:
    return (weights[..., 0] > 0) & (weights[..., 1] <= max_impurity * weights.sum(axis=-1) * (1 + 1e-9))


def _compare_with_rest(slots: Array, cases: Array) -> _Candidate:
    bin_cases = cases[slots].sum(axis=0)
    return _Candidate(slots, bin_cases, cases.sum(axis=0) - bin_cases)


def _list_level_candidates(
    half_statistics: Tally, code: int, weights: Array, cases: Array, max_impurity: float
) -> Iterator[_Candidate]:
    """Yield the union of the pure levels, and then each large one. Missing is the last level."""
    is_pure = _is_pure(weights, max_impurity)
    pure_slots = np.flatnonzero(is_pure)
    if len(pure_slots) > 1:
        # Small levels are pure by chance, so each half chooses the levels and the other half tests them.
        half_weights = _split_by_class(half_statistics.sums, code)
        is_tested = _is_pure(half_weights, max_impurity)[np.arange(len(half_weights)) ^ 1]
        tested_weights = half_weights[is_tested].sum(axis=0)
        if _is_pure(tested_weights, max_impurity) and tested_weights[0] >= MIN_COVERAGE * weights[:, 0].sum():
            tested_cases = _split_by_class(half_statistics.cases, code)[is_tested].sum(axis=0)
            yield _Candidate(pure_slots, tested_cases, cases.sum(axis=0) - tested_cases)
    for slot in np.flatnonzero(is_pure & (weights[:, 0] >= MIN_COVERAGE * weights[:, 0].sum())):
        yield _compare_with_rest(np.array([slot]), cases)


def _list_interval_candidates(weights: Array, cases: Array, max_impurity: float) -> Iterator[_Candidate]:
    """Yield the missing bin, which is the last, all other bins together, and then the best interval."""
    prebin_count = len(weights) - 1
    yield _compare_with_rest(np.array([prebin_count]), cases)
    yield _compare_with_rest(np.arange(prebin_count), cases)
    # An interval is pure if its sum of these is not negative, so the largest sum marks the best one.
    margins = max_impurity * (1 + 1e-9) * weights[:-1].sum(axis=1) - weights[:-1, 1]
    cumulative_margins = np.append(0, np.cumsum(margins))
    cumulative_weights = np.append(0, np.cumsum(weights[:-1, 0]))
    last_starts = np.searchsorted(cumulative_weights, cumulative_weights - MIN_COVERAGE * weights[:, 0].sum(), "right")
    best_margins = cumulative_margins - np.append(np.inf, np.minimum.accumulate(cumulative_margins))[last_starts]
    stop = int(np.argmax(best_margins))
    if best_margins[stop] < 0:
        return
    start = int(np.argmin(cumulative_margins[: last_starts[stop]]))
    bin_cases = cases[start:stop].sum(axis=0)
    sides = [_sum_nearest(side, bin_cases.sum()) for side in (cases[:start][::-1], cases[stop:-1]) if side.any()]
    if sides:
        yield _Candidate(np.arange(start, stop), bin_cases, np.sum(sides, axis=0))


def _sum_nearest(cases: Array, case_count: float) -> Array:
    """Return the sum of the first pre-bins that hold at least `case_count` cases."""
    return cases[: np.searchsorted(np.cumsum(cases.sum(axis=1)), case_count) + 1].sum(axis=0)


def _describe_bin(column: Column, edges: Array, slots: Array, lists_labels: bool) -> str:
    if column.is_category:
        labels = [*map(repr, column.levels), "missing"]
        if lists_labels and len(slots) <= MAX_LISTED_LEVELS:
            return " or ".join(labels[slot] for slot in slots)
        return f"among {counted(len(slots), 'level')}"
    start = slots[0]
    last = slots[-1]
    if start > len(edges):
        return "missing"
    bounds = [f"above {edges[start - 1]:.6g}"] if start else []
    if last < len(edges):
        bounds.append(f"at most {edges[last]:.6g}")
    return listing(bounds, quote=False) or "not missing"

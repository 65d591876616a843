"""The exact search for the best way to merge neighbouring bins."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from scipy import special
from scipy.optimize import isotonic_regression

from workbench.core.arrays import Array
from workbench.core.errors import OptionError, unknown
from workbench.stats.bin_counts import Tally, add_classes
from workbench.stats.jit import compiled
from workbench.stats.woe import weight_of_evidence

type Trend = Literal["auto", "monotone", "rising", "falling", "peak", "valley", "none"]
type Method = Literal["optimal", "chi_merge", "width", "quantile"]

# The direction before and after the one turn that each trend allows.
_SHAPES = {"rising": (1, 1), "falling": (-1, -1), "peak": (1, -1), "valley": (-1, 1), "none": (0, 0)}
_TRIED = {"auto": ("rising", "falling", "peak", "valley"), "monotone": ("rising", "falling")}
TRENDS = (*_TRIED, *_SHAPES)

# Under the automatic trend a turn must gain this much log-likelihood, and this share of the gain.
TURN_COST = 5.0
TURN_SHARE = 0.05
# And a thin bin between two others must gain this much, or a chance spike could earn its own points.
SLIVER_SHARE, SLIVER_COST = 0.05, 3.0
MIN_BIN_FRACTION = 0.02
# By default a smaller bin stays if it has this many cases and gains this much log-likelihood (p ≈ 1e-5).
RARE_BIN_MIN_CASES = 10
RARE_BIN_COST = 10.0
COARSE_PARTS, FINEST_PARTS = 50, 1000
FEWEST_PARTS, MOST_PARTS, CASES_PER_PART = 32, 100, 500


@dataclass(frozen=True)
class BinRules:
    max_bins: int = 8
    min_bin_share: float | None = MIN_BIN_FRACTION
    """A number is a strict limit. None is `MIN_BIN_FRACTION`, which strong evidence overrides."""
    min_events: float = 0
    """The fewest observed cases of each class in a bin."""
    max_p_value: float | None = None
    """Neighbours must differ at this level."""
    trend: Trend = "auto"
    bin_cost: float = 0.0
    """The log-likelihood that each extra bin must gain."""
    criterion: Literal["iv", "likelihood"] = "iv"
    """What to maximise for a binary target. Other targets always use the likelihood."""
    method: Method = "optimal"

    def __post_init__(self) -> None:
        if self.trend not in TRENDS:
            raise unknown("trend", self.trend, TRENDS)
        if self.method not in (methods := get_args(Method.__value__)):
            raise unknown("binning method", self.method, methods)
        if not 1 <= self.max_bins <= MOST_PARTS:
            raise OptionError(f"max_bins must lie between 1 and {MOST_PARTS}, not {self.max_bins}.")
        if not self.min_events >= 0:
            raise OptionError(f"min_events must not be negative, not {self.min_events}.")
        if not 0 <= self.min_fraction <= 0.5:
            raise OptionError(f"min_bin_share must lie between 0 and 0.5, not {self.min_bin_share}.")
        if self.max_p_value is not None and not 0 < self.max_p_value <= 1:
            raise OptionError(f"max_p_value must lie between 0 and 1, not {self.max_p_value}.")

    @property
    def min_fraction(self) -> float:
        return MIN_BIN_FRACTION if self.min_bin_share is None else self.min_bin_share

    def parts(self, cases: float) -> int:
        """How finely to cut before the search. Finer cuts overfit a few rows, and gain a little on many."""
        return int(np.clip(max(cases / CASES_PER_PART, 2 * self.max_bins), FEWEST_PARTS, MOST_PARTS))


def has_min_fraction(bins: Tally, total: Tally, rules: BinRules) -> Array:
    """Return the mask of the bins with at least `rules.min_fraction` of the cases and of the weight."""
    fraction = rules.min_fraction * (1 - 1e-12)
    return (bins.size > 0) & (bins.size >= fraction * total.size) & (bins.weight >= fraction * total.weight)


def has_strong_evidence(bins: Tally, total: Tally) -> Array:
    """Return the mask of the bins whose outcomes differ from the overall ones by `RARE_BIN_COST` in log-likelihood.

    Each bin has its own effective size and variance, so that one heavy row or one outlier is no evidence.
    """
    weight = np.maximum(bins.weight, 1e-100)
    effective_size = weight**2 / np.maximum(add_classes(bins.squares), 1e-100)
    if bins.is_numeric:
        variance = np.maximum(bins.sums[..., 2] / weight - bins.mean**2, total.sums[2] / total.weight - total.mean**2)
        divergence = (bins.mean - total.mean) ** 2 / (2 * np.maximum(variance, 1e-300))
    else:
        divergence = add_classes(special.rel_entr(bins.sums / weight[..., None], total.sums / total.weight))
    return (bins.size >= RARE_BIN_MIN_CASES) & (effective_size * divergence >= RARE_BIN_COST)


def large_enough(bins: Tally, total: Tally, rules: BinRules) -> Array:
    allowed = has_min_fraction(bins, total, rules)
    if rules.min_bin_share is None and (is_rare := ~allowed & (bins.size >= RARE_BIN_MIN_CASES)).any():
        allowed[is_rare] = has_strong_evidence(bins[is_rare], total)
    if rules.min_events and not bins.is_numeric:
        allowed &= bins.cases.min(axis=-1) >= rules.min_events
    return allowed


def log_likelihood_gain(bins: Tally, total: Tally) -> Array:
    """Each bin's log-likelihood above that of one common estimate, on the scale of the observed cases."""
    effective = total.weight / total.squares.sum()
    if bins.is_numeric:
        variance = max(total.sums[2] / total.weight - total.mean**2, 1e-300)
        return effective * bins.weight * (bins.mean - total.mean) ** 2 / (2 * variance)
    expected = bins.weight[..., None] * (total.sums / total.weight)
    return effective * add_classes(bins.sums * np.log((bins.sums + 1e-300) / (expected + 1e-300)))


def best_cuts(bins: Tally, total: Tally, rules: BinRules) -> Array:
    """The positions at which a new merged bin starts, the first aside. `total` covers all rows."""
    if len(bins) < 2:
        return np.empty(0, dtype=np.intp)
    runs = Tally(*map(_run_sums, (bins.sums, bins.cases, bins.squares)))
    if total.sums.shape[-1] == 2 and rules.criterion == "iv":
        # Near no effect, this factor turns information value into log-likelihood.
        gain = weight_of_evidence(runs, total)[1] / (2 * (total.squares / total.sums**2).sum())
    else:
        gain = log_likelihood_gain(runs, total)
    gain = np.where(large_enough(runs, total, rules), gain - rules.bin_cost, -np.inf)
    if rules.min_bin_share is None:
        gain -= RARE_BIN_COST * ~has_min_fraction(runs, total, rules)
    if rules.trend == "auto":
        gain[1:, :-1] -= SLIVER_COST * (runs.size < SLIVER_SHARE * total.size)[1:, :-1]

    spread = precision = np.zeros_like(gain)
    if rules.max_p_value is not None:
        weight = np.maximum(runs.weight, 1e-100)
        second = runs.sums[..., 2] if bins.is_numeric else runs.sums @ np.arange(runs.sums.shape[-1]) ** 2
        spread = special.ndtri(rules.max_p_value / 2) ** 2 * (second / weight - runs.mean**2)
        precision = add_classes(runs.squares) / weight**2

    best, starts = -np.inf, np.empty(0, dtype=np.intp)
    for trend in _TRIED.get(rules.trend, (rules.trend,)):
        value, found = _search(gain, runs.mean, spread, precision, int(rules.max_bins), *_SHAPES[trend])
        if rules.trend == "auto" and trend in ("peak", "valley"):
            value -= max(TURN_COST, TURN_SHARE * abs(value))
        if value > best + 1e-9:
            best, starts = value, found
    return starts[starts > 0][::-1]


def polished_cuts(bins: Tally, total: Tally, rules: BinRules) -> Array:
    """As `best_cuts`, for more bins than it can search: first on a coarse grid, then closely around its cuts."""
    if len(bins) <= MOST_PARTS:
        return best_cuts(bins, total, rules)
    coarse = max(COARSE_PARTS, 2 * rules.max_bins)
    step = len(bins) / coarse

    def best_among(*candidates: Array) -> Array:
        cuts = np.unique(np.rint(np.concatenate(candidates))).astype(np.intp)
        cuts = cuts[(cuts > 0) & (cuts < len(bins))]
        return cuts[best_cuts(bins.cut_at(cuts), total, rules) - 1]

    # With no limits, the best monotone bins would be the steps of an isotonic regression.
    fits = (isotonic_regression(bins.mean, weights=bins.weight + 1e-300, increasing=up) for up in (True, False))
    steps = max((fit.blocks for fit in fits), key=len)
    rough = best_among(np.arange(coarse) * step, steps[:: 1 + len(steps) // COARSE_PARTS])
    reach = COARSE_PARTS // (2 * len(rough) + 1)
    return best_among((rough[:, None] + np.arange(-reach, reach + 1) * step / (reach + 1)).ravel())


def _run_sums(values: Array) -> Array:
    """[i, j] is the sum over bins i to j, and zero where j < i."""
    from_here = np.triu(np.ones((len(values), len(values))))
    return np.cumsum(from_here[:, :, None] * values, axis=1)


@compiled
def _search(
    gain: Array, mean: Array, spread: Array, precision: Array, max_bins: int, before: int, after: int
) -> tuple[float, Array]:
    """Dynamic programme over (last run's start, its end, turned yet, runs so far)."""
    size = len(gain)
    most = min(max_bins, size)
    best = np.empty((size, size, 2, most))
    came_from = np.empty((size, size, 2, most), np.int32)
    top, top_start, top_turned, top_runs = -np.inf, 0, 0, 0
    for start in range(size):
        for end in range(start, size):
            for turned in range(2):
                for runs in range(most):
                    best[start, end, turned, runs] = -np.inf
            if start == 0:
                best[0, end, 0, 0] = gain[0, end]
            for earlier in range(start if gain[start, end] > -np.inf else 0):
                rise = mean[start, end] - mean[earlier, start - 1]
                needed = spread[earlier, end] * (precision[earlier, start - 1] + precision[start, end])
                if gain[earlier, start - 1] == -np.inf or rise * rise < needed:
                    continue
                onward = before == 0 or rise * before > 1e-14
                if not (onward or rise * after > 1e-14):
                    continue
                turned = 0 if onward else 1
                for was_turned in range(turned + 1):
                    for runs in range(1, most):
                        value = best[earlier, start - 1, was_turned, runs - 1] + gain[start, end]
                        if value > best[start, end, turned, runs] + 1e-9:
                            best[start, end, turned, runs] = value
                            came_from[start, end, turned, runs] = 2 * earlier + was_turned
    for runs in range(most):
        for start in range(size):
            for turned in range(2):
                if best[start, size - 1, turned, runs] > top + 1e-9:
                    top, top_start, top_turned, top_runs = (best[start, size - 1, turned, runs], start, turned, runs)
    starts, end = np.zeros(most, np.int64), size - 1
    for runs in range(top_runs, 0, -1):
        starts[top_runs - runs] = top_start
        link = came_from[top_start, end, top_turned, runs]
        top_start, end, top_turned = link >> 1, top_start - 1, link & 1
    return top, starts

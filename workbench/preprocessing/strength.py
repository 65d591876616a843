"""How much one binned variable says about the target, by each filter, and how likely that is by chance."""

import math

import numpy as np

from workbench.core.arrays import Array
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.parts import MIN_LEVEL_CASES, Intervals, Levels
from workbench.stats import association
from workbench.stats.bin_counts import Response
from workbench.stats.bin_search import FEWEST_PARTS
from workbench.stats.chance import chance_p_value
from workbench.stats.homogeneity import chi_square_test, f_test
from workbench.stats.moments import pair_moments

# The customary limit below which a variable is unpredictive. At an event rate of 15%, it is a correlation of 0.05.
MIN_IV = 0.02
THRESHOLDS = {"iv": MIN_IV, "cramers_v": 0.05, "gain": 0.0, "correlation_ratio": 0.05, "correlation": 0.05, "f": 0.0}
LABELS = {
    "iv": "IV",
    "cramers_v": "Cramér's V",
    "gain": "gain",
    "correlation_ratio": "correlation ratio",
    "correlation": "correlation",
    "f": "F",
}


def filters_for(classes: int) -> tuple[str, ...]:
    """The first is the default."""
    if not classes:
        return "correlation_ratio", "correlation", "f"
    return ("iv", "cramers_v", "gain") if classes == 2 else ("cramers_v", "gain")


def strengths(bins: Bins, values: Array, response: Response) -> dict[str, float]:
    """Every filter that suits the target. `p_bins` takes the bins as given."""
    tally = bins.tally
    sums = bins.estimated_tally.sums
    if response.classes:
        statistic, p_value = chi_square_test(tally)
        found = {"iv": bins.iv} if response.classes == 2 else {}
        found |= {"cramers_v": association.cramers_v(sums), "gain": association.gain(sums)}
        return found | {"chi_square": float(statistic), "p_bins": float(p_value)}
    statistic, p_value = f_test(tally)
    ratio = association.correlation_ratio(sums)
    straight = ratio if bins.column.is_category else _correlation(values, bins.special, response)
    return {"correlation_ratio": ratio, "correlation": straight, "f": float(statistic), "p_bins": float(p_value)}


def _correlation(values: Array, special: tuple[float, ...], response: Response) -> float:
    rows = ~np.isnan(values) & ~np.isin(values, special)
    if not rows.any():
        return 0.0
    moments = pair_moments(values[rows], response.y[rows], None if response.weight is None else response.weight[rows])
    spread = moments.variance * moments.predicted_variance
    return moments.covariance / math.sqrt(spread) if spread > 0 else 0.0


def describe_single_bin(bins: Bins) -> str:
    """Return why a variable's bins say nothing about the target."""
    if bins.shrunk_tally is not None:
        return "its many levels differ by no more than chance"
    return "the rules for bins leave it in one piece; its other values may be too rare"


def p_by_chance(bins: Bins, values: Array, response: Response) -> float:
    """The chance that noise looks this strong. It ignores the chosen bins, so their search cannot flatter it."""
    if not bins.column.is_category:
        parts = Intervals.of_equal_size(values, response, FEWEST_PARTS, bins.special)
        return chance_p_value(parts.tally, len(parts))
    levels = Levels.of(bins.column, values, response, bins.special)
    pool = levels.bin_of_slot(levels.pools(min(MIN_LEVEL_CASES, response.cases / 50)))
    return chance_p_value(levels.tally.merged(pool, pool.max() + 1), 0)


def compute_q_values(p_values: Array) -> Array:
    """Return the p-values with Benjamini and Hochberg's adjustment."""
    from scipy.stats import false_discovery_control

    return false_discovery_control(p_values) if len(p_values) > 1 else p_values

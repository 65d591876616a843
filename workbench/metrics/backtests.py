"""Whether forecasts match later outcomes, on all rows and by grade."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from workbench.core.arrays import Array
from workbench.metrics.estimates import Estimate, wilson
from workbench.metrics.stability import Rows

MIN_EXPECTED_COUNT = 5
GRID_STEPS = 2000


def grade_table(grades: Array, labels: Sequence[str], y: Array, probability: Array | None, rows: Rows) -> pd.DataFrame:
    """A row per grade that has cases. The p-values test that its probability is too low."""
    weight, squares = rows.effective(grades, len(labels))
    filled = np.flatnonzero(weight)

    def mean(values: Array) -> Array:
        return np.bincount(grades, rows.weight * values, len(labels))[filled] / weight[filled]

    cases, rate = weight[filled] ** 2 / squares[filled], np.minimum(mean(y), 1)
    low, high = wilson(rate, cases)
    columns = {
        "cases": np.bincount(grades, rows.cases, len(labels))[filled],
        "effective_cases": cases,
        "share": weight[filled] / weight.sum(),
        "event_rate": rate,
        "event_rate_low": low,
        "event_rate_high": high,
    }
    if probability is not None:
        expected, events = np.clip(mean(probability), 1e-12, 1 - 1e-12), (cases * rate).round(9)
        columns |= {
            "probability": expected,
            "jeffreys_p": special.betainc(events + 0.5, np.maximum(cases - events, 0) + 0.5, expected),
            "binomial_p": np.where(
                events > 0, special.betainc(np.maximum(events, 1e-9), cases - events + 1, expected), 1.0
            ),
        }
    return pd.DataFrame(columns, pd.Index([labels[grade] for grade in filled.tolist()], name="grade"))


class MeanComparison(NamedTuple):
    """The weighted mean outcome, the weighted mean forecast, and the two-sided test that they are equal."""

    observed: float
    expected: float
    p_value: float


def compare_event_rate(y: Array, probability: Array, rows: Rows) -> MeanComparison:
    """Apply Jeffreys' test to all rows as one grade."""
    grade = grade_table(np.zeros(len(y), dtype=np.intp), [""], y, probability, rows).iloc[0]
    p_value = 2 * min(grade["jeffreys_p"], 1 - grade["jeffreys_p"])
    return MeanComparison(grade["event_rate"], grade["probability"], p_value)


def compare_means(y: Array, forecast: Array, rows: Rows) -> MeanComparison:
    """Apply a paired t-test, with a sandwich variance under weights and groups. One unit gives the p-value NaN."""
    observed = float(np.average(y, weights=rows.weight))
    expected = float(np.average(forecast, weights=rows.weight))
    influence = rows.weight * (y - forecast - (observed - expected)) / rows.weight.sum()
    if rows.groups is None:
        unit_count = rows.cases.sum()
        squares = (influence**2 / rows.cases).sum()
    else:
        group_sums = np.bincount(pd.factorize(rows.groups)[0], influence)
        unit_count = len(group_sums)
        squares = group_sums @ group_sums
    if unit_count < 2:
        return MeanComparison(observed, expected, math.nan)
    std_error = math.sqrt(squares * unit_count / (unit_count - 1))
    p_value = Estimate.around(observed - expected, std_error, freedom=unit_count - 1).p_value
    return MeanComparison(observed, expected, p_value)


def hosmer_lemeshow(table: pd.DataFrame) -> tuple[float, float]:
    """Return the statistic of a grade table, with sparse grades pooled, and its p-value.

    The χ² approximation rejects far too often where few events are expected, so the p-value comes from the grades'
    binomial distributions. The rows were not used for fitting, so the grades are independent.
    """
    cases, observed, expected = _pool_sparse_grades(table).T
    probability = expected / cases
    variance = expected * (1 - probability)
    terms = (observed - expected) ** 2 / variance
    statistic = float(terms.sum())
    if statistic < 1e-12:
        return statistic, 1.0

    # Each term is rounded to a grid, so that the distribution of their sum is a convolution.
    step = statistic / GRID_STEPS
    threshold = int(np.rint(terms / step).sum())
    boundaries = (np.arange(threshold) + 0.5) * step
    sum_mass = np.ones(1)
    p_value = 0.0
    for index, case_count in enumerate(np.maximum(np.rint(cases), 1)):
        deviation = np.sqrt(boundaries * variance[index])
        above = _get_upper_tail(np.ceil(expected[index] + deviation), case_count, probability[index])
        below = _get_upper_tail(case_count - np.floor(expected[index] - deviation), case_count, 1 - probability[index])
        survival = above + below  # Element j is the probability that the term is more than j steps.
        p_value += sum_mass @ survival[::-1][: len(sum_mass)]
        sum_mass = np.convolve(sum_mass, -np.diff(survival, prepend=1.0))[:threshold]
    return statistic, min(float(p_value), 1.0)


def _pool_sparse_grades(table: pd.DataFrame) -> Array:
    """Return the cases, observed events and expected events of runs of grades that expect enough of both outcomes."""
    table = table.sort_values("probability", kind="stable")
    rates = np.column_stack([np.ones(len(table)), table["event_rate"], table["probability"]])
    pools = []
    pending = np.zeros(3)
    for counts in rates * table["effective_cases"].to_numpy()[:, None]:
        pending = pending + counts
        case_count, _, expected = pending
        if min(expected, case_count - expected) >= MIN_EXPECTED_COUNT:
            pools.append(pending)
            pending = np.zeros(3)
    if not pools:
        return pending[None]
    pools[-1] += pending
    return np.array(pools)


def _get_upper_tail(count: Array, trial_count: float, probability: float) -> Array:
    """Return the binomial probability of at least `count` successes."""
    inner = np.clip(count, 1, trial_count)
    tail = special.betainc(inner, trial_count - inner + 1, probability)
    return np.select([count <= 0, count > trial_count], [1.0, 0.0], tail)


def herfindahl(shares: Array) -> float:
    """The chance that two cases share a grade."""
    return float(shares @ shares)

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.metrics.backtests import compare_means, hosmer_lemeshow
from workbench.metrics.stability import Rows


def make_grade_table(sizes, events, probabilities):
    sizes = np.asarray(sizes, dtype=float)
    return pd.DataFrame({"effective_cases": sizes, "event_rate": events / sizes, "probability": probabilities})


@pytest.mark.parametrize("events", [(6, 13), (14, 12), (0, 21), (20, 30)])
def test_hosmer_lemeshow_p_value_equals_enumeration(events):
    sizes = np.array([97, 41])
    probabilities = np.array([0.061, 0.293])
    outcomes = np.array(list(itertools.product(range(98), range(42))))
    expected = sizes * probabilities
    statistics = ((outcomes - expected) ** 2 / (expected * (1 - probabilities))).sum(axis=1)
    masses = stats.binom.pmf(outcomes, sizes, probabilities).prod(axis=1)

    statistic, p_value = hosmer_lemeshow(make_grade_table(sizes, events, probabilities))

    assert statistic == pytest.approx(statistics[events[0] * 42 + events[1]])
    assert p_value == pytest.approx(masses[statistics >= statistic - 1e-9].sum(), rel=0.02)


def test_hosmer_lemeshow_approaches_chi_square_on_large_counts():
    table = make_grade_table([1e9, 1e9, 1e9], [1e7 + 7000, 1e8 - 15000, 3e8 + 30000], [0.01, 0.1, 0.3])
    statistic, p_value = hosmer_lemeshow(table)
    assert p_value == pytest.approx(stats.chi2.sf(statistic, 3), rel=0.01)


@given(st.lists(st.tuples(st.floats(0.5, 1e6), st.floats(0, 1), st.floats(1e-12, 1 - 1e-12)), min_size=1, max_size=6))
def test_hosmer_lemeshow_returns_a_probability(grades):
    sizes, rates, probabilities = np.array(grades).T
    statistic, p_value = hosmer_lemeshow(make_grade_table(sizes, sizes * rates, probabilities))
    assert statistic >= 0
    assert 0 <= p_value <= 1


def test_compare_means_equals_paired_t_test_and_counts_a_group_once():
    rng = np.random.default_rng(0)
    y, forecast = rng.normal(size=(2, 30))
    expected = stats.ttest_rel(y, forecast).pvalue
    assert compare_means(y, forecast, Rows(np.ones(30), np.ones(30))).p_value == pytest.approx(expected)
    grouped_rows = Rows(np.ones(90), np.ones(90), np.arange(30).repeat(3))
    assert compare_means(y.repeat(3), forecast.repeat(3), grouped_rows).p_value == pytest.approx(expected)

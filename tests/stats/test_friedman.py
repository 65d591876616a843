import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from workbench.stats.friedman import Ranks


@given(arrays(float, st.tuples(st.integers(2, 12), st.integers(3, 8)), elements=st.integers(-3, 3), fill=st.nothing()))
def test_friedmans_statistic_is_scipys_also_under_ties(losses):
    assume(np.ptp(losses, axis=1).any())
    assert Ranks.of(losses).friedman() == pytest.approx(tuple(stats.friedmanchisquare(*losses.T)), abs=1e-9)


def test_two_learners_give_the_sign_test_and_equal_ones_no_evidence():
    assert Ranks.of(np.array([[0.0, 1]] * 8 + [[1, 0]] * 2)).friedman()[0] == pytest.approx((8 - 2) ** 2 / 10)
    assert Ranks.of(np.full((4, 3), 0.3) + np.array([0, 1e-16, 0])).friedman() == (0, 1)


@pytest.mark.parametrize(("learners", "q"), [(2, 1.960), (4, 2.569), (10, 3.164)])
def test_the_critical_difference_has_the_tabled_value(learners, q):
    ranks = Ranks.of(np.zeros((14, learners)))
    gap = ranks.critical_difference(0.05)
    assert gap == pytest.approx(q * np.sqrt(learners * (learners + 1) / 84), abs=1e-3)
    assert ranks.p_values(np.array([gap]))[1] == pytest.approx(0.05)


def test_a_failure_ranks_last():
    assert Ranks.of(np.array([[np.nan, 5, -1, np.nan]])).average.tolist() == [3.5, 2, 1, 3.5]

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from workbench.stats.bin_counts import Tally
from workbench.stats.bin_search import BinRules, best_cuts


def follows(trend, rates):
    signs = "".join("+" if step > 1e-14 else "-" if step < -1e-14 else "0" for step in np.diff(rates))
    rest = {"rising": signs.lstrip("+"), "falling": signs.lstrip("-"), "none": ""}
    rest |= {"peak": signs.lstrip("+").lstrip("-"), "valley": signs.lstrip("-").lstrip("+")}
    return not rest[trend]


def differ(first, second, level):
    return stats.chi2_contingency([first, second], correction=False).pvalue <= level


def value(counts, cuts, rules):
    """The information value of these cuts, or None where they break a rule."""
    merged = np.add.reduceat(counts, [0, *cuts])
    sizes = merged.sum(axis=1)
    if len(merged) > rules.max_bins or not follows(rules.trend, merged[:, 1] / sizes):
        return None
    if len(merged) > 1 and (sizes.min() < rules.min_bin_share * sizes.sum() or merged.min() < rules.min_events):
        return None
    if rules.max_p_value and not all(differ(a, b, rules.max_p_value) for a, b in pairwise(merged)):
        return None
    good, bad = (merged / merged.sum(axis=0)).T
    return np.sum((good - bad) * np.log(good / bad))


@pytest.mark.parametrize("trend", ["rising", "falling", "peak", "valley", "none"])
@given(
    counts=st.lists(st.tuples(st.integers(1, 60), st.integers(1, 30)), min_size=2, max_size=7),
    max_bins=st.integers(1, 6),
    share=st.sampled_from([0, 0.11, 0.23]),
    events=st.sampled_from([0, 8]),
    level=st.sampled_from([None, None, 0.2]),
)
def test_the_search_equals_brute_force(trend, counts, max_bins, share, events, level):
    counts, rules = np.array(counts, dtype=float), BinRules(max_bins, share, events, level, trend)
    tally = Tally(counts, counts, counts)
    every = [cuts for size in range(len(counts)) for cuts in combinations(range(1, len(counts)), size)]
    best = max(found for cuts in every if (found := value(counts, cuts, rules)) is not None)
    assert value(counts, best_cuts(tally, tally.total(), rules), rules) == pytest.approx(best, abs=1e-8)

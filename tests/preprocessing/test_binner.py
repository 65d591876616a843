import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from workbench.preprocessing import Binner


def table(x, y, **options):
    return Binner(**options).fit(pd.DataFrame({"x": x}), y).summary()


def test_width_and_quantile_bins_ignore_the_outcome():
    x, y = np.arange(101.0) ** 2, np.arange(101) % 2
    assert table(x, y, method="width", max_bins=4)["rows"].tolist() == pd.cut(x, 4).value_counts().tolist()
    assert table(x[1:], y[1:], method="quantile", max_bins=4)["rows"].tolist() == [25] * 4


def test_chi_merge_joins_only_neighbours_that_are_alike(cells):
    rows = cells((1, 90, 10), (2, 88, 12), (3, 50, 50), (4, 52, 48), (5, 90, 10))
    assert table(rows["x"], rows["y"], method="chi_merge")["bin"].tolist() == ["≤ 2", "3–4", "5+"]


def test_the_automatic_trend_turns_only_where_it_pays(cells):
    clear, faint = cells((1, 50, 50), (2, 90, 10), (3, 40, 60)), cells((1, 88, 12), (2, 90, 10), (3, 40, 60))
    assert [len(table(rows["x"], rows["y"])) for rows in (clear, faint)] == [3, 2]


def test_rare_levels_are_pooled_before_their_risk_is_read(cells):
    rows = cells(("a", 400, 100), ("b", 200, 300), *((f"rare{n}", 2 * (n % 2), 2 - 2 * (n % 2)) for n in range(40)))
    assert sum("rare" in label for label in table(rows["x"], rows["y"])["bin"]) == 1


def test_many_classes_and_numbers_are_cut_where_they_change():
    x = np.repeat(np.arange(30), 10)
    assert table(x, np.array(["b", "a", "c"])[x // 10])["bin"].tolist() == ["≤ 9", "10–19", "20+"]
    assert_allclose(table(x, 1e9 + (x // 10) / 2, max_bins=3)["mean"] - 1e9, [0, 0.5, 1])


@given(
    seed=st.integers(0, 1000),
    most=st.integers(2, 8),
    share=st.sampled_from([0.02, 0.1]),
    trend=st.sampled_from(["rising", "falling"]),
)
def test_the_table_counts_the_transform_and_keeps_every_rule(seed, most, share, trend):
    random = np.random.default_rng(seed)
    x = random.lognormal(size=(300, 1)).round(seed % 3)
    y = random.random(300) < 1 / (1 + x[:, 0]) + 0.1
    binner = Binner(most, share, trend, min_events=3).fit(x, y)
    found, counted = binner.summary(), pd.Series(y).groupby(binner.transform(x)[:, 0]).agg(["size", "mean"])
    assert_allclose(found[["rows", "event_rate"]], counted)
    assert len(found) <= most
    assert found["share"].min() >= share
    assert found[["events", "non_events"]].min(axis=None) >= 3
    assert np.all(np.diff(found["event_rate"]) * (1 if trend == "rising" else -1) > 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"max_bins": 0}, "max_bins"), ({"trend": "risin"}, "did you mean 'rising'"), ({"bins": {"z": {}}}, "'z'")],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        table([1, 2], [0, 1], **options)

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from workbench.preprocessing import WoeEncoder


def rows(*cells):
    """From (value, goods, bads) to a column `x` and its outcomes."""
    x = [value for value, goods, bads in cells for _ in range(goods + bads)]
    return pd.DataFrame({"x": x}), np.concatenate([np.repeat([0, 1], counts) for _, *counts in cells])


def fitted(*cells, **options):
    return WoeEncoder(**options).fit(*rows(*cells))


def woe(encoder, *values):
    return encoder.transform(pd.DataFrame({"x": values}))[:, 0]


def test_the_books_age_table():
    goods, bads = [42, 152, 246, 405, 475, 339, 147], [8, 48, 54, 45, 25, 11, 3]
    ages = [np.nan, 20, 25, 28, 33, 40, 50]
    encoder = fitted(*zip(ages, goods, bads, strict=True))
    assert_allclose(woe(encoder, *ages), [-0.5728, -1.0783, -0.7147, -0.0338, 0.7134, 1.1971, 1.6608], atol=5e-5)
    assert encoder.bins_["x"].iv == pytest.approx(0.650218, abs=1e-6)


@pytest.mark.parametrize(
    ("cells", "value", "expected"),
    [
        ([(np.nan, 2, 8), (1, 40, 10)], np.nan, -2.2336),
        ([("pure", 0, 10), ("rest", 40, 10)], "pure", -3.0445),
        ([(np.nan, 2, 0), (1, 948, 50)], np.nan, 0.1911),
        ([("a", 8, 2), ("b", 2, 8)], "unseen", 0),
    ],
)
def test_missing_pure_and_unseen_bins(cells, value, expected):
    assert woe(fitted(*cells), value) == pytest.approx(expected, abs=5e-5)


def test_a_strong_rare_flag_keeps_its_cut():
    assert fitted((0, 930, 40), (1, 10, 20)).bins_["x"].iv == pytest.approx(1.2390, abs=5e-5)


def test_a_mostly_zero_column_is_cut_just_above_zero():
    bins = fitted((0, 665, 35), *((n, 7, 3) for n in range(1, 31)), max_bins=2).bins_["x"]
    assert (bins.edges.tolist(), bins.iv) == ([0], pytest.approx(1.0066, abs=5e-5))


def test_a_special_code_has_its_own_bin_outside_the_trend():
    encoder = fitted((-9.0, 5, 15), (1, 45, 5), (2, 40, 10), (3, 30, 20), special=[-9])
    assert encoder.summary()["bin"].tolist() == ["≤ 1", "2", "3+", "code -9"]


def test_a_perfect_predictor_keeps_its_cut():
    bins = WoeEncoder().fit(pd.DataFrame({"x": np.arange(200)}), np.arange(200) >= 100).bins_["x"]
    assert 99 in bins.edges
    assert 5 < bins.iv < np.inf


def test_rounding_never_moves_a_value_across_an_edge():
    near = [0.3, 0.1 + 0.2, float(np.float32(0.3))]
    encoder = fitted((near[0], 40, 5), (near[1], 30, 10), (near[2], 20, 15), (0.4, 5, 40))
    assert encoder.bins_["x"].edges.tolist() == [0.35]


def test_a_heavy_row_is_one_case_and_the_weights_unit_changes_nothing():
    random = np.random.default_rng(0)
    x, y, weight = (
        pd.DataFrame({"x": np.append(random.integers(5, size=999), 9)}),
        random.random(1000) < 0.1,
        np.ones(1000),
    )
    y[-1], weight[-1] = True, 60
    first, second = (WoeEncoder().fit(x, y, w, counts=1).bins_["x"] for w in (weight, weight / 100))
    assert first.table()["rows"].min() > 100
    assert first.edges.tolist() == second.edges.tolist()


def test_the_users_bins_all_stay():
    bins = fitted((1, 40, 10), (2, 20, 20), (3, 30, 10), bins={"x": {"edges": [1, 2]}}).bins_["x"]
    assert (bins.count, bins.iv) == (3, pytest.approx(0.3611, abs=5e-5))


def test_fixed_bins_serve_later_data_that_leaves_one_empty():
    encoder = fitted((1, 30, 10), (2, 10, 10), bins={"x": {"edges": [1, 2]}})
    assert encoder.bins_["x"].iv == pytest.approx(0.2747, abs=5e-5)
    assert woe(encoder, 3) == 0


def test_a_typed_edge_keeps_its_rounded_twins_together():
    near = [0.3, 0.1 + 0.2, float(np.float32(0.3))]
    encoder = fitted(*((value, 20, 5) for value in near), (0.31, 5, 20), bins={"x": {"edges": [0.3]}})
    assert encoder.summary()["rows"].tolist() == [75, 25]


@pytest.mark.parametrize(
    ("choice", "host"), [({"missing": "riskiest"}, 3), ({"missing": "safest"}, 1), ({"missing_with": 2}, 2)]
)
def test_missing_values_join_the_chosen_bin(choice, host):
    encoder = fitted((np.nan, 5, 5), (1, 45, 5), (2, 40, 10), (3, 30, 20), bins={"x": choice})
    assert woe(encoder, np.nan) == woe(encoder, host)
    assert encoder.summary()["rows"].tolist() == [50 + 10 * (value == host) for value in (1, 2, 3)]


def test_the_index_is_never_a_key(german):
    x, y = german.drop(columns="status"), german["status"]
    shuffled = WoeEncoder().fit_transform(x.set_axis(np.arange(1000) % 7), y.set_axis(np.arange(1000)[::-1]))
    assert_allclose(shuffled, WoeEncoder().fit_transform(x, y))


def test_a_close_search_finds_a_step_between_coarse_parts():
    x = np.arange(1000.0)
    y = np.where(x < 333, x % 10 == 0, x % 10 != 0)
    assert WoeEncoder(max_bins=2).fit(x[:, None], y).bins_["x0"].edges.tolist() == [332]

"""Evidence, not size or weight, decides which bins and variables stay. All data is simulated."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import workbench as wb
from workbench.models import BestVariableClassifier, Burgess, Scorecard
from workbench.preprocessing import Binner, VariableSelector, WoeEncoder
from workbench.preprocessing.integer_bins import find_roundest_integer


@pytest.mark.parametrize("values", [("no", "yes"), (0, 1)])
def test_rare_strong_flag_overrides_only_the_default_size_floor(cells, values):
    table = cells((values[0], 4851, 99), (values[1], 15, 35))
    X = table[["x"]]
    y = table["y"]
    expected_iv = wb.preprocessing.information_value(X["x"], y)
    for estimator in (WoeEncoder(), Binner(), Binner(method="chi_merge"), VariableSelector()):
        assert estimator.fit(X, y).bins_["x"].iv == pytest.approx(expected_iv)
    for model in (Scorecard(), Burgess(), BestVariableClassifier()):
        assert model.fit(X, y).predict_proba(pd.DataFrame({"x": [values[1]]}))[0, 1] > 0.5
    assert Binner(min_bin_share=0.02).fit(X, y).bins_["x"].count == 1


def test_rare_flag_with_weak_evidence_gets_no_bin(cells):
    table = cells((0, 4851, 99), (1, 46, 4))
    assert WoeEncoder().fit(table[["x"]], table["y"]).bins_["x"].count == 1


def test_one_outlier_gives_a_rare_value_no_bin():
    y = np.random.default_rng(0).normal(size=2000)
    y[0] = 500
    assert Binner().fit(pd.DataFrame({"x": np.arange(2000) < 15}), y).bins_["x"].count == 1


@pytest.mark.parametrize("rank", [0, 600, 1199])
@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_one_heavy_row_is_no_evidence(rank, kind):
    rng = np.random.default_rng(0)
    outcomes = {
        "binary": (rng.random(1200) < 0.12).astype(int),
        "multiclass": rng.choice(3, 1200, p=[0.6, 0.3, 0.1]),
        "regression": rng.normal(size=1200),
    }
    table = pd.DataFrame({"noise": np.sort(rng.normal(size=1200)), "y": outcomes[kind], "w": 1})
    table.loc[rank, ["y", "w"]] = table["y"].max(), 60
    screening = wb.screen(wb.Task(table, "y", weight="w"))
    assert screening.selected == []
    assert screening.summary().loc["noise", "q_value"] > 0.05


def test_unequal_weights_keep_the_test_valid_and_find_a_real_variable():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(3000, 101))).add_prefix("x")
    table["y"] = (rng.random(3000) < expit(table["x0"] - 2)).astype(int)
    table["w"] = rng.lognormal(0, 1.3, 3000)
    screening = wb.screen(wb.Task(table, "y", weight="w"))
    assert screening.selected == ["x0"]
    assert (screening.selector.table_["p_value"].drop("x0") < 0.05).mean() <= 0.05


def test_noise_with_a_high_iv_stays_off_the_card():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 21))).add_prefix("x")
    y = (rng.random(300) < expit(1.5 * X["x0"])).astype(int)
    assert len(Scorecard(false_discovery_rate=None).fit(X, y).bins_) > 15
    for model in (Scorecard().fit(X, y), Burgess().fit(X, y)):
        assert "x0" in model.get_used_columns()
        assert len(model.bins_) <= 2
        assert any("could be chance" in reason for reason in model.dropped_.values())


def test_a_few_large_groups_leave_the_evidence_within_them():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(4000, 2)), columns=["a", "b"]).assign(court=np.arange(4000) % 8)
    table["y"] = (rng.random(4000) < expit(0.5 * table["a"] + 0.4 * table["b"])).astype(int)
    assert wb.fit(wb.Task(table, "y", group="court"), "scorecard").inputs.names == ["a", "b"]


def test_default_screen_keeps_weak_real_variables():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(12_000, 8))).add_prefix("x")
    table["y"] = (rng.random(12_000) < expit(0.22 * table.iloc[:, :4].sum(axis=1) - 1.8)).astype(int)
    screening = wb.screen(wb.Task(table, "y"))
    assert screening.summary()["iv"].max() < 0.1
    assert sorted(screening.selected) == ["x0", "x1", "x2", "x3"]


def test_whole_numbers_get_integer_ranges_and_round_edges(cells):
    counts = cells((0, 90, 10), (1, 35, 15), (2, 35, 15), (3, 20, 30), (7, 20, 30))
    bins = Binner().fit(counts[["x"]], counts["y"]).bins_["x"]
    assert bins.labels()[:-1] == ["≤ 0", "1–2", "3+"]
    assert bins.edges.tolist() == [0, 2]
    amounts = cells((67_000, 90, 10), (67_000.08, 50, 50))
    assert Binner().fit(amounts[["x"]], amounts["y"]).bins_["x"].labels()[:-1] == ["≤ 67000", "> 67000"]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(-(10**12), 10**12), st.integers(1, 10**7))
def test_round_edge_separates_the_same_values(low, width):
    edge = find_roundest_integer(float(low), float(low + width))
    assert low <= edge < low + width
    assert edge % 10 ** (len(str(width)) - 1) == 0

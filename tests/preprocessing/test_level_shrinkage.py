"""Categories with many levels, on simulated data."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

import workbench as wb
from workbench.models import Burgess, Scorecard
from workbench.preprocessing import Binner, VariableSelector, WoeEncoder


def simulate_branches(effect_std, row_count=3000, level_count=150, seed=0):
    """Return predictors and outcomes. The branches' effects are the same for every seed."""
    effects = np.random.default_rng(99).normal(0, effect_std, level_count)
    rng = np.random.default_rng(seed)
    branch = rng.integers(level_count, size=row_count)
    income = rng.normal(size=row_count)
    y = rng.random(row_count) < expit(-1 - income + effects[branch])
    return pd.DataFrame({"income": income, "branch": [f"B{code}" for code in branch]}), y.astype(int)


@pytest.mark.parametrize("level_count", [20, 150, 500])
def test_random_levels_get_no_points_woe_or_selection(level_count):
    X, y = simulate_branches(0, level_count=level_count)
    for model in (Scorecard().fit(X, y), Burgess().fit(X, y)):
        assert model.get_used_columns() == {"income"}
        assert "no more than chance" in model.dropped_["branch"]
    np.testing.assert_allclose(WoeEncoder().fit(X, y).transform(X)[:, 1], 0, atol=1e-9)
    assert VariableSelector().fit(X, y).selected_ == ["income"]


@pytest.mark.parametrize("kind", ["multiclass", "regression"])
def test_random_levels_share_one_bin_for_any_target(kind):
    X, _ = simulate_branches(0)
    rng = np.random.default_rng(1)
    y = rng.integers(3, size=len(X)) if kind == "multiclass" else rng.lognormal(size=len(X))
    assert Binner().fit(X, y).bins_["branch"].count == 1


def test_real_levels_are_used_shrunk_and_stay_calibrated(tmp_path):
    X, y = simulate_branches(0.5)
    X_new, y_new = simulate_branches(0.5, row_count=30_000, seed=1)
    card = Scorecard().fit(X, y)
    bins = next(bins for bins in card.bins_ if bins.name == "branch")
    observed_woe = np.log(bins.tally.sums[:-1, 0] / np.maximum(bins.tally.sums[:-1, 1], 0.5))
    assert np.ptp(bins.woe) < 0.7 * np.ptp(observed_woe)

    probability = card.predict_proba(X_new)[:, 1]
    baseline = Scorecard().fit(X[["income"]], y).predict_proba(X_new[["income"]])[:, 1]
    assert roc_auc_score(y_new, probability) > roc_auc_score(y_new, baseline) + 0.005
    assert log_loss(y_new, probability) < log_loss(y_new, baseline)
    points = card.points_by_variable(X_new)[["income", "branch"]] / -card.scale_.factor
    assert wb.models.Logit().fit(points, y_new).summary().loc["branch", "coefficient"] == pytest.approx(1, abs=0.3)

    model = wb.fit(wb.Task(X.assign(y=y), "y", categorical="branch"), "scorecard", report=tmp_path / "report")
    assert "are shrunk" in (tmp_path / "report" / "report.html").read_text("utf-8")
    pd.testing.assert_frame_equal(wb.load(wb.save(model, tmp_path / "card.wbm")).summary(), model.summary())


def test_one_strong_level_among_random_ones_keeps_its_own_bin():
    X, y = simulate_branches(0)
    y[X["branch"] == "B7"] = 1
    table = WoeEncoder().fit(X, y).bins_["branch"].table()
    assert table["bin"].tolist()[1:] == ["B7"]
    assert table["woe"].iloc[1] < -3


def test_manual_groups_are_shrunk_only_if_they_follow_the_outcomes():
    X, y = simulate_branches(0.5)
    automatic = WoeEncoder().fit(X, y).bins_["branch"]
    copied = WoeEncoder(bins={"branch": automatic.as_choice()}).fit(X, y).bins_["branch"]
    np.testing.assert_allclose(copied.woe, automatic.woe)
    regions = {"groups": [[f"B{code}" for code in range(75)]]}
    regional = WoeEncoder(bins={"branch": regions}).fit(X, y).bins_["branch"]
    assert regional.iv == pytest.approx(wb.preprocessing.information_value(X["branch"].isin(regions["groups"][0]), y))


def test_counts_equal_repeated_rows():
    X, y = simulate_branches(0.5, row_count=1500, level_count=40)
    counts = np.random.default_rng(2).integers(1, 4, len(y))
    repeated = Scorecard().fit(X.loc[X.index.repeat(counts)], y.repeat(counts))
    assert "branch" in repeated.get_used_columns()
    pd.testing.assert_frame_equal(Scorecard().fit(X, y, sample_weight=counts).summary(), repeated.summary())

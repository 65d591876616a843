import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

import workbench as wb
from workbench import metrics
from workbench.metrics.auc_interval import compute_auc_interval
from workbench.metrics.confidence import Variance, build_estimate

TWO_EVENTS = np.arange(30) >= 28
RISING_SCORE = np.arange(30) * 1.5


def test_two_perfectly_ranked_events_get_a_wide_auc_interval():
    row = wb.evaluate(wb.Task({"y": TWO_EVENTS, "s": RISING_SCORE}, "y", score="s")).summary().loc["s"]
    assert (row["auc"], row["auc_high"]) == (1, 1)
    assert 0.5 < row["auc_low"] < 0.65
    assert row["accuracy_ratio_low"] == pytest.approx(2 * row["auc_low"] - 1)
    assert metrics.delong(TWO_EVENTS, RISING_SCORE).low == row["auc_low"]
    assert np.isnan(row["ks_low"])
    assert "at least 5 events" in row["note"]


@pytest.mark.parametrize("auc", [0.0, 0.3, 0.9, 1.0])
def test_newcombes_limits_solve_the_score_equation(auc):
    low, high = compute_auc_interval(auc, np.array([28.0, 4.0]), is_required=True)
    assert 0 <= low <= auc <= high <= 1
    assert high - low > 0.2
    for limit in (low, high):
        variance = limit * (1 - limit) * (1 + 15 * (1 - limit) / (2 - limit) + 15 * limit / (1 + limit)) / (28 * 4)
        assert abs(auc - limit) == pytest.approx(stats.norm.ppf(0.975) * np.sqrt(variance), abs=1e-6)


@pytest.mark.parametrize(("event_count", "separation"), [(2, 1), (5, 2), (20, 2.5), (100, 3.5)])
def test_auc_interval_covers_the_truth_with_few_events_or_near_one(event_count, separation):
    rng = np.random.default_rng(0)
    y = np.arange(300) < event_count
    true_auc = stats.norm.cdf(separation / np.sqrt(2))
    intervals = [metrics.delong(y, separation * y + rng.normal(size=300)) for _ in range(400)]
    assert np.mean([interval.low <= true_auc <= interval.high for interval in intervals]) >= 0.93


def test_a_proportion_of_zero_gets_wilsons_interval_even_with_some_variance():
    scored = metrics.Scored(np.arange(300) < 30, np.full(300, 0.1))
    estimate = build_estimate(metrics.METRICS["sensitivity"], 0.0, Variance(1e-6), scored)
    assert (estimate.low, estimate.high) == pytest.approx((0, 1.96**2 / (30 + 1.96**2)), abs=1e-4)


def test_bootstrap_of_a_perfect_score_is_not_degenerate():
    y = np.arange(60) >= 40
    score = np.where(y, 0.9, 0.1)
    assert metrics.bootstrap_interval(y, score).low == metrics.delong(y, score).low < 0.97
    assert metrics.bootstrap_interval(y, score, "sensitivity").low == pytest.approx(20 / (20 + 1.96**2), abs=1e-4)
    ks_interval = metrics.bootstrap_interval(y, score, "ks")
    assert np.isnan(ks_interval.low)
    assert "variance is zero" in ks_interval.reason


@pytest.mark.parametrize(("row_count", "is_significant"), [(4, False), (400, True)])
def test_a_perfect_score_beats_a_constant_only_with_enough_cases(row_count, is_significant):
    y = np.arange(row_count) % 2
    result = wb.evaluate(wb.Task({"y": y, "perfect": y * 5, "constant": y * 0 + 3}, "y", score=["perfect", "constant"]))
    test = result.compare().iloc[0]
    assert test["low"] < test["high"]
    assert (test["p_value"] < 0.05) == is_significant
    assert metrics.delong(y, y * 5, y * 0).p_value == pytest.approx(test["p_value"])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    event_count=st.integers(2, 12),
    separation=st.sampled_from([0.0, 2.0, 100.0, -100.0]),
    role=st.sampled_from([None, "weight", "count", "group"]),
    is_cross_validated=st.booleans(),
)
@example(event_count=2, separation=100.0, role=None, is_cross_validated=True)
@example(event_count=12, separation=100.0, role=None, is_cross_validated=False)
def test_every_interval_has_a_width_or_a_reason(event_count, separation, role, is_cross_validated):
    rng = np.random.default_rng(event_count)
    y = np.arange(40) < event_count
    x = separation * (y - 0.5) + rng.normal(size=40)
    table = {"y": y, "x": x, "score": stats.norm.cdf(x), "role": np.arange(40) % 8 + 1}
    task = wb.Task(table, "y", only="x", score="score", **({role: "role"} if role else {}))
    result = wb.benchmark(task, "cart", repeats=1) if is_cross_validated else wb.evaluate(task)
    summary = result.summary()
    assert summary.loc["score", "auc_high"] - summary.loc["score", "auc_low"] > 0.01
    for name, row in summary.iterrows():
        is_constant = not any(np.ptp(part.prediction) for part in result.development.predictions.scored(name))
        for metric in metrics.registry.metrics_for("binary"):
            low, value, high = row[[f"{metric.name}_low", metric.name, f"{metric.name}_high"]]
            if np.isnan(low):
                assert metric.name in row["note"]
            elif not (is_constant and metric.across_rows):
                assert low - 1e-12 <= value <= high + 1e-12
                assert low < high

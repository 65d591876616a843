import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn.model_selection import StratifiedKFold

import workbench as wb
from workbench.harness.fold_variance import combine_fold_variances
from workbench.metrics.confidence import Variance
from workbench.metrics.estimates import Estimate


def simulate_table(row_count, signal=1.0, seed=0):
    """Simulate an outcome of `x`, with two noisy external scores."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=row_count)
    table = pd.DataFrame({"x": x, "y": 1 * (signal * x - 1 + rng.logistic(size=row_count) > 0)})
    for name in ("external", "other"):
        table[name] = special.expit(0.8 * x - 1 + 0.4 * rng.normal(size=row_count))
    return table.assign(size=rng.integers(1, 4, row_count), period=np.arange(row_count) * 6 // row_count)


def get_width(result, name, metric):
    row = result.summary(metric).loc[name]
    return row[f"{metric}_high"] - row[f"{metric}_low"]


def test_width_and_verdict_are_stable_across_seeds():
    task = wb.Task(simulate_table(6000), "y", only="x", score="external")
    results = [wb.benchmark(task, "logit", seed=seed) for seed in range(10)]
    for metric in ("auc", "log_loss", "ks"):
        widths = [get_width(result, "logit", metric) for result in results]
        assert max(widths) / min(widths) < 1.3
    assert all(result.finding.worse == ["external"] for result in results)


@pytest.mark.parametrize(
    ("roles", "options"),
    [
        ({}, {}),
        ({}, {"split": "632+", "repeats": 30}),
        ({"weight": "size"}, {}),
        ({"count": "size"}, {}),
        ({"group": "period"}, {"folds": 3}),
        ({"population_rate": 0.05}, {}),
    ],
)
def test_an_external_score_gets_the_intervals_of_evaluate(roles, options):
    task = wb.Task(simulate_table(2000), "y", only="x", score=["external", "other"], **roles)
    result = wb.benchmark(task, "logit", seed=3, **options)
    evaluation = wb.evaluate(task)
    expected = evaluation.summary().filter(regex="_low$|_high$")
    assert_allclose(result.summary().loc[expected.index, expected.columns], expected)
    pair = ("external", "other", result.metric)
    assert result.development.difference(*pair) == evaluation.development.difference(*pair)


def test_time_splits_estimate_an_external_score_on_the_tested_periods():
    table = simulate_table(600)
    result = wb.benchmark(wb.Task(table, "y", only="x", score="external", time="period"), "logit")
    tested = table[table["period"] > 0]
    expected = wb.metrics.delong(tested["y"], tested["external"])
    row = result.summary("auc").loc["external"]
    assert (row["auc_low"], row["auc_high"]) == pytest.approx((expected.low, expected.high))


def test_an_external_score_keeps_its_mean_over_the_splits():
    # KS runs high on small folds, so the score's value on all rows would lose to an equally good learner.
    table = simulate_table(400).assign(external=lambda table: table["x"])
    result = wb.benchmark(wb.Task(table, "y", only="x", score="external"), "logit", folds=10, metric="ks")
    assert result.compare()["difference"].item() == pytest.approx(0)
    row = result.summary("ks").loc["external"]
    assert row["ks_low"] < row["ks"] <= row["ks_high"]
    assert f"it is {wb.metrics.ks(table['y'], table['external']):.3g}." in row["note"]


def test_drift_between_periods_widens_the_interval():
    table = simulate_table(3000)
    drifting = table.assign(x=np.where(table["period"] == 4, -table["x"], table["x"]))
    stable_width, drifting_width = (
        get_width(wb.benchmark(wb.Task(rows, "y", only="x", time="period"), "logit"), "logit", "auc")
        for rows in (table, drifting)
    )
    assert drifting_width > 3 * stable_width


@pytest.mark.parametrize("is_random", [True, False])
@pytest.mark.parametrize("between", [1, 3, 7, 30])
def test_coverage_holds_for_any_variance_between_fits(between, is_random):
    covered = []
    for values in np.random.default_rng(0).normal(scale=np.sqrt(between), size=(3000, 5)):
        variance = combine_fold_variances(values, [Variance(1.0)] * 5, 0.25, 1, is_random=is_random)
        estimate = Estimate.around(values.mean(), np.sqrt(variance.value), freedom=variance.degrees_of_freedom)
        covered.append(estimate.p_value >= 0.05)
    assert np.mean(covered) >= 0.93 - 0.01  # Two standard errors of this simulation.


def test_rare_partition_does_not_widen_the_interval_of_stable_learners():
    values = np.array([2.9, 0.9, -0.9, -2.3, -0.6])  # Their sum of squares arises once in about 250 partitions.
    variances = [Variance(1.0)] * 5
    stable = combine_fold_variances(values, variances, 0.25, 1, is_random=True, is_stable=True)
    assert stable.value == pytest.approx(0.45 * 4 / 3)
    assert combine_fold_variances(values, variances, 0.25, 1, is_random=True).value > 1.2 * stable.value
    assert combine_fold_variances(10 * values, variances, 0.25, 1, is_random=True, is_stable=True).value > 100


def test_only_regressions_and_cards_are_declared_stable():
    names = ["scorecard", "logit", "ridge", "cart", "mlp", "random_forest"]
    learners = [wb.harness.LEARNERS[name].learner(name, "binary", {}) for name in names]
    assert [learner.name for learner in learners if learner.is_stable] == names[:3]


def test_a_seeded_scikit_learn_splitter_counts_as_random():
    task = wb.Task(simulate_table(200), "y", only="x")
    assert wb.benchmark(task, "logit", split=StratifiedKFold(5, shuffle=True, random_state=7)).splits.seed == 7


def test_interval_of_a_cutoff_metric_includes_the_error_of_the_intercept():
    # With a weak signal, many rows lie near the cut-off, and the table's event rate decides their side.
    estimates = [
        wb.benchmark(wb.Task(simulate_table(1000, 0.3, seed), "y", only="x", cutoff=0.27), "logit", repeats=1)
        .summary("flagged")
        .loc["logit"]
        for seed in range(30)
    ]
    table = pd.DataFrame(estimates)
    std_error = (table["flagged_high"] - table["flagged_low"]).mean() / (2 * 1.96)
    assert std_error == pytest.approx(table["flagged"].std(), rel=0.3)


def test_a_known_population_rate_adds_no_variance_of_the_class_proportions():
    table = simulate_table(1000)
    row = wb.evaluate(wb.Task(table, "y", score="external", population_rate=0.02)).summary("brier").loc["external"]
    errors = ((table["y"] - table["external"]) ** 2).groupby(table["y"]).sem()
    assert row["brier_high"] - row["brier"] == pytest.approx(1.96 * np.hypot(*errors * [0.98, 0.02]), rel=1e-3)


def test_a_metric_without_influence_values_is_bootstrapped_within_the_splits():
    result = wb.benchmark(wb.Task(simulate_table(600), "y", only="x"), "logit", repeats=1)
    brier = wb.metrics.METRICS["brier"]
    custom = wb.metrics.Metric("custom", "Custom", brier.function, "lower", ("binary",))
    expected = result.development.estimate("logit", brier).std_error
    assert result.development.estimate("logit", custom).std_error == pytest.approx(expected, rel=0.15)

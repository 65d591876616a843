import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import workbench as wb

MODELS = ["baseline", "best_variable", "logit", "scorecard"]


@pytest.fixture(scope="module")
def result():
    return wb.benchmark(wb.datasets.task("german"), MODELS)


def test_folds_get_delongs_variance_with_nadeau_and_bengios_factor(result):
    rows = result.predictions.query("model == 'logit'")
    folds = [fold for _, fold in rows.groupby(["repeat", "fold"])]
    aucs = [roc_auc_score(fold["truth"] == "bad", fold["probability"]) for fold in folds]
    within = np.mean([wb.metrics.delong(fold["truth"] == "bad", fold["probability"]).variance for fold in folds])
    assert np.var(aucs, ddof=1) < within  # There is no excess between these folds.
    logit = result.summary().loc["logit"]
    assert logit["auc"] == pytest.approx(np.mean(aucs))
    expected_margin = stats.norm.ppf(0.975) * np.sqrt(within * (1 / 15 + 200 / 800))
    assert logit["auc_high"] - logit["auc"] == pytest.approx(expected_margin)


def test_all_pairs_get_holms_correction(result):
    tests = result.compare(all_pairs=True)
    assert len(tests) == 6
    assert_allclose(tests["p_value"], multipletests(tests["p_unadjusted"], method="holm")[1])


def test_a_missing_value_always_has_its_reason(result):
    for _, row in result.summary().iterrows():
        for column in row.index[row.isna()].drop("p_value", errors="ignore"):
            assert column.removesuffix("_low").removesuffix("_high") in row["note"]
    assert np.isnan(result.summary().loc["baseline", "mahalanobis"])


def test_a_simpler_model_is_recommended_only_within_one_standard_error(simulate):
    table = simulate(rows=1000)
    one_signal = table.assign(y=(table["home"] == "rent") ^ (np.arange(1000) % 8 == 0))
    for data, expected in ((table, "logit"), (one_signal, "best_variable")):
        finding = wb.benchmark(wb.Task(data, "y"), ["logit", "best_variable", "baseline"]).finding
        assert finding.recommended == expected


def test_one_split_uses_delong_and_wilson(simulate):
    result = wb.benchmark(wb.Task(simulate(), "y"), ["logit", "best_variable"], split="holdout")
    first, second = (rows for _, rows in result.predictions.groupby("model", sort=False))
    expected, row = (
        wb.metrics.delong(first["truth"], first["probability"], second["probability"]),
        result.summary().loc["logit"],
    )
    assert (row["auc_low"], result.compare()["p_value"].item()) == pytest.approx((expected.low, expected.p_value))
    right = (first["truth"] == first["predicted"]).sum()
    assert (row["accuracy_low"], row["accuracy_high"]) == pytest.approx(proportion_confint(right, 120, method="wilson"))
    losses = (first["truth"] - first["probability"]) ** 2
    assert row["brier_high"] - row["brier"] == pytest.approx(1.96 * losses.sem(), rel=0.01)


def test_leave_one_out_refuses_auc_rather_than_giving_the_baseline_0(simulate):
    task = wb.Task(simulate(rows=40), "y")
    result = wb.benchmark(task, "baseline", split="loo")
    row, events = result.summary().loc["baseline"], task.table["y"].sum()
    assert np.isnan(row["auc"])
    assert "leave-one-out" in row["note"]
    assert row["brier"] == pytest.approx(((task.table["y"] - (events - task.table["y"]) / 39) ** 2).mean())
    with pytest.raises(wb.WorkbenchError, match="cannot measure 'auc'"):
        wb.benchmark(task, "baseline", split="loo", metric="auc")
    with pytest.raises(wb.WorkbenchError, match="cannot be ranked"):
        result.gains()


def test_the_bootstrap_estimates_of_a_model_that_memorises_noise():
    random = np.random.default_rng(0)
    task = wb.Task({"x": random.random(1000), "y": random.permutation(1000) % 2}, "y")
    error = {
        split: wb.benchmark(task, KNeighborsClassifier(1), split=split, repeats=10).summary("error")["error"].item()
        for split in ("oob", "632", "632+")
    }
    assert error["oob"] == pytest.approx(0.5, abs=0.03)
    assert error["632"] == pytest.approx(0.632 * error["oob"])
    assert error["632+"] == pytest.approx(0.5, abs=0.04)


def test_a_period_with_one_class_is_skipped_for_all_models_alike(simulate):
    table = simulate().assign(month=np.arange(400) // 100)
    table.loc[table["month"] == 3, "y"] = 0
    summary = wb.benchmark(wb.Task(table, "y", time="month"), MODELS).summary("auc")
    assert summary["auc"].notna().all()
    assert summary["note"].str.contains("leaves out 1 split").all()


def test_stratified_folds_still_allow_for_the_sampled_event_rate(result):
    # The baseline flags everybody, so its accuracy is the event rate in every fold.
    row = result.summary("accuracy").loc["baseline"]
    expected = stats.norm.ppf(0.975) * np.sqrt(0.3 * 0.7 / 200 * (1 / 15 + 200 / 800))
    assert (row["accuracy_high"] - row["accuracy_low"]) / 2 == pytest.approx(expected, rel=0.01)


def test_the_interval_for_ks_reaches_zero_on_noise():
    random = np.random.default_rng(0)
    table = {"x": random.random(600), "noise": random.random(600), "y": np.arange(600) % 2}
    result = wb.benchmark(wb.Task(table, "y"), ["logit", "baseline"], metric="ks")
    row = result.summary("ks").loc["logit"]
    assert (row["ks"] > 0.1, row["ks_low"], "runs high" in row["note"]) == (True, 0, True)
    assert result.finding.tied == ["baseline"]


def test_a_one_class_period_that_one_model_cannot_measure_is_skipped_for_all(simulate):
    table = simulate().assign(month=np.arange(400) // 100, flag=np.arange(400) % 2)
    table.loc[table["month"] == 3, ["y", "flag"]] = 0
    result = wb.benchmark(wb.Task(table, "y", time="month", score="flag"), "logit")
    assert "leaves out 1 split" in result.summary("precision").loc["logit", "note"]
    assert "leaves out 1 split" in result.compare("precision")["note"].item()

"""Alarms that must fire, and alarms that must not, on simulated data."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import workbench as wb
from workbench.metrics.backtests import compare_event_rate, hosmer_lemeshow
from workbench.metrics.stability import Rows, stability_index
from workbench.workflows.validation import lights


def simulate_bureau_codes(row_count, seed):
    """The codes -9 and -8 fall in one decile, and differ in risk."""
    rng = np.random.default_rng(seed)
    months = rng.choice([-9, -8, 0], row_count, p=[0.04, 0.04, 0.92])
    months = np.where(months < 0, months, rng.integers(0, 60, row_count))
    log_odds = np.select([months == -9, months == -8], [1.0, -2.5], -months / 30)
    return pd.DataFrame({"months": months, "y": 1 * (rng.random(row_count) < special.expit(log_odds))})


def test_scorecard_is_monitored_on_its_own_bins(tmp_path):
    development = simulate_bureau_codes(6000, seed=0)
    model = wb.fit(wb.Task(development, "y"), "scorecard", settings={"special": [-9, -8]})
    model = wb.load(wb.save(model, tmp_path / "card.wbm"))
    new_rows = simulate_bureau_codes(6000, seed=1).replace({"months": {-8: -9}})

    result = wb.validate(model, new_rows)

    bins = result.bins().loc["months"]
    card = model.summary()[1:]
    assert bins["bin"].tolist() == card["bin"].tolist()
    assert bins["points"].tolist() == card["points"].tolist()
    drift = result.stability().loc["months"]
    assert drift["light"] == "red"
    assert drift["index"] == pytest.approx(stability_index(card["rows"], 6000 * bins["share"]))
    expected_shift = model.predict(new_rows)["points"].mean() - model.predict(development)["points"].mean()
    assert drift["points_shift"] == pytest.approx(expected_shift)


@pytest.mark.parametrize("name", ["scorecard", "logit", "cart"])
def test_special_codes_of_the_task_have_their_own_bins(name, tmp_path):
    model = wb.fit(wb.Task(simulate_bureau_codes(3000, seed=0), "y", special=[-9, -8]), name)
    model = wb.load(wb.save(model, tmp_path / "model.wbm"))
    result = wb.validate(model, simulate_bureau_codes(3000, seed=1).replace({"months": {-8: -9}}))
    assert result.stability()["light"]["months"] in lights.ALARMS
    assert result.bins().loc["months"].set_index("bin")["share"]["code -8"] == 0


@pytest.mark.parametrize("name", ["burgess", "best_variable"])
def test_other_binned_models_are_monitored_on_their_own_bins(name):
    model = wb.fit(wb.Task(simulate_bureau_codes(2000, seed=0), "y"), name)
    new_rows = simulate_bureau_codes(500, seed=1)
    new_rows["months"] = new_rows["months"].mask(new_rows.index < 50)
    shares = wb.validate(model, new_rows).bins().loc["months"].set_index("bin")["share"]
    assert shares.index.tolist() == [*model.predicts.get_bins()[0].labels()[:-1], "(missing)"]
    assert shares["(missing)"] == pytest.approx(0.1)


def simulate_losses(row_count, seed, shift=0.0):
    rng = np.random.default_rng(seed)
    ltv = rng.random(row_count)
    return pd.DataFrame({"ltv": ltv, "loss": 0.12 + 0.2 * ltv + shift + rng.normal(0, 0.3, row_count)})


def test_biased_numeric_model_is_red():
    model = wb.fit(wb.Task(simulate_losses(2000, seed=0), "loss"), "linear")
    new_rows = simulate_losses(500, seed=1, shift=0.097)
    check = wb.validate(model, new_rows).summary().loc["Bias"]
    forecast = model.predict(new_rows)["predicted"]
    assert check["light"] == "red"
    assert check["value"] == pytest.approx((new_rows["loss"] - forecast).mean())
    assert check["p_value"] == pytest.approx(stats.ttest_rel(new_rows["loss"], forecast).pvalue)


def test_significant_but_negligible_bias_is_green():
    model = wb.fit(wb.Task(simulate_losses(20_000, seed=0), "loss"), "linear")
    check = wb.validate(model, simulate_losses(100_000, seed=1, shift=0.01)).summary().loc["Bias"]
    assert check["p_value"] < 0.001
    assert check["light"] == "green"


def test_biased_multiclass_model_is_red(simulate):
    model = wb.fit(wb.Task(simulate("multiclass", 2000), "y"), "ridge")
    new_rows = simulate("multiclass", 2000, seed=1)
    new_rows.loc[:200, "y"] = "low"
    check = wb.validate(model, new_rows).summary().loc["Calibration in the large"]
    assert check["light"] == "red"
    assert "class low" in check["about"]


def validate_grades(probabilities, events, grade_size):
    table = pd.DataFrame(
        {
            "pd": np.tile(probabilities, 2),
            "y": np.repeat([1, 0], len(events)),
            "n": np.concatenate([events, grade_size - events]),
        }
    )
    return wb.validate(None, table.assign(grade=table["pd"].rank()), score="pd", grade="grade", target="y", count="n")


def test_portfolio_test_finds_risk_20_percent_above_forecast():
    probabilities = np.geomspace(0.005, 0.08, 20)
    totals = np.random.default_rng(0).binomial(500, 1.2 * probabilities, (20_000, 20)).sum(axis=1)
    power = 0.0
    for total, draw_count in zip(*np.unique(totals, return_counts=True), strict=True):
        counts = np.array([total, 10_000 - total], dtype=float)
        test = compare_event_rate(np.array([1, 0]), np.full(2, probabilities.mean()), Rows(counts, counts))
        light = lights.get_calibration_light(test.p_value, abs(test.observed / test.expected - 1))
        power += (light in lights.ALARMS) * draw_count / len(totals)
    assert power == pytest.approx(0.77, abs=0.02)

    summary = validate_grades(probabilities, np.rint(600 * probabilities), 500).summary()
    assert summary.index[summary["light"].isin(lights.ALARMS)].tolist() == ["Calibration in the large"]


def test_single_event_in_a_safe_grade_is_not_red():
    probabilities = np.geomspace(0.0003, 0.1, 15)
    events = np.rint(100 * probabilities)
    events[:2] = 1
    assert "red" not in validate_grades(probabilities, events, 100).summary()["light"].tolist()


def test_hosmer_lemeshow_keeps_its_level_on_sparse_grades():
    """The χ² approximation rejects about 6% of these draws at the level 0.001."""
    probabilities = np.geomspace(0.0003, 0.1, 15)
    p_values = []
    for events in np.random.default_rng(0).binomial(100, probabilities, (400, 15)):
        table = pd.DataFrame({"effective_cases": 100.0, "event_rate": events / 100, "probability": probabilities})
        p_values.append(hosmer_lemeshow(table)[1])
    assert np.sum(np.array(p_values) < 0.001) <= 2
    assert np.mean(np.array(p_values) < 0.1) == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize("start", [0, 1800, 4200])
def test_svm_on_a_weak_signal_is_green_without_drift(start):
    """On these rows, the folds tune other kernels than the final fit does."""
    cases = wb.datasets.simulate_fta(12_000).sample(frac=1, random_state=0)
    model = wb.fit(wb.Task(cases[start : start + 600], "fta"), "svm")
    assert wb.validate(model, cases[9000:]).stability().loc["(score)", "index"] < 0.05


def test_screen_hides_test_outcomes_by_default(simulate, tmp_path):
    table = simulate(rows=1000).assign(year=np.repeat([2023, 2024], 500))
    flipped = table.assign(y=table["y"].where(table["year"] == 2023, 1 - table["y"]))

    def write_outputs(data, name, **options):
        wb.screen(wb.Task(data, "y", time="year", test_from=2024), **options).report(tmp_path / name)
        page = (tmp_path / name / "report.html").read_text("utf-8").partition("Data SHA-256")[0]
        return [page, *((tmp_path / name / file).read_text("utf-8") for file in ("bins.csv", "variables.csv"))]

    assert write_outputs(table, "first") == write_outputs(flipped, "second")
    page, bins, variables = write_outputs(table, "shown", show_test_outcomes=True)
    assert "no fair test" in page
    assert "test_event_rate" in bins
    assert "test_iv" in variables


def test_documentation_does_not_vouch_for_manual_choices(simulate, tmp_path):
    task = wb.Task(simulate(), "y", test=simulate(seed=1))
    wb.fit(task, "scorecard", bins={"income": {"edges": [0]}}, report=tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "no choice saw" not in page
    assert "is not recorded" in page


def test_weighted_grade_tables_label_raw_and_weighted_figures(simulate, tmp_path):
    table = simulate(rows=1000)
    model = wb.fit(wb.Task(table, "y", population_rate=0.02), "scorecard", report=tmp_path / "card")
    grades = model.grades()
    assert grades["events"].sum() == table["y"].sum()
    assert grades["event_rate"].tolist() == pytest.approx(grades["weighted_events"] / grades["weighted_rows"])
    page = (tmp_path / "card" / "report.html").read_text("utf-8")
    for label in ("Rows (unweighted)", "Events (unweighted)", "Weighted events", "Event rate (weighted)"):
        assert label in page

    page = wb.validate(model, simulate(seed=1), population_rate=0.02).report(tmp_path / "check").read_text("utf-8")
    assert "Cases (unweighted)" in page
    assert "Event rate (weighted)" in page
    assert "weighted_rows" not in wb.fit(wb.Task(table, "y"), "scorecard").grades()

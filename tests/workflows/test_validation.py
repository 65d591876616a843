import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

import workbench as wb
from workbench.core.schema import Column
from workbench.metrics.stability import Distribution, Rows


@pytest.fixture(scope="module")
def model(simulate):
    return wb.fit(wb.Task(simulate(rows=8000), "y"), "scorecard")


def alarms(result):
    return set(result.summary().query("light in ('amber', 'red')").index)


def test_the_index_counts_missing_values_and_stays_finite():
    def index(old, new):
        values, rows = np.array([1, 2, np.nan]), [Rows(*[np.array(counts, float)] * 2) for counts in (old, new)]
        before = Distribution.of(Column("x"), values, rows[0])
        return before.drift(before.on(values[rows[1].weight > 0], rows[1].take(rows[1].weight > 0)))[0]

    assert index([45, 45, 10], [30, 30, 40]) == pytest.approx(0.5375, abs=5e-5)
    assert index([50, 30, 20], [60, 40, 0]) == pytest.approx(0.7653, abs=5e-5)


@pytest.mark.parametrize("design", ["100 rows", "3,000 rows", "weights", "groups"])
def test_an_unchanged_population_seldom_raises_an_alarm(design, model, simulate):
    raised = 0
    for seed in range(1, 41):
        table, options = simulate(rows=3000 if design in ("3,000 rows", "weights") else 100, seed=seed), {}
        if design == "weights":  # One in 30 of the higher incomes is kept.
            table = table.assign(w=np.where(table["income"] > -1, 30, 1))
            table, options = table[(table["w"] == 1) | (table.index % 30 == 0)], {"weight": "w"}
        elif design == "groups":
            table, options = table.loc[table.index.repeat(8)].reset_index(), {"group": "index"}
        raised += bool(alarms(wb.validate(model, table, **options)))
    assert raised <= 3


def test_a_forest_is_not_compared_with_its_own_training_scores(simulate):
    forest = wb.fit(
        wb.Task(simulate(rows=2000), "y"), "random_forest", settings={"min_samples_leaf": 1, "smoothing": 0}
    )
    assert wb.validate(forest, simulate(rows=4000, seed=1)).stability()["index"]["(score)"] < 0.05


def test_planted_drift_is_found_with_its_variable_and_period(model, simulate):
    table = simulate(rows=4000, seed=1).drop(columns="y").assign(month=np.repeat(["2024-01", "2024-02"], 2000))
    table.loc[2000:, "income"] -= 1.5
    table.loc[2000:2500, "home"] = "tent"
    result = wb.validate(model, table, time="month")
    assert result.stability()["light"][["income", "home", "debt"]].tolist() == ["red", "red", "green"]
    by_period = result.stability_by_period()["light"]
    assert set(by_period["2024-01"]) == {"green"}
    assert by_period["2024-02", "(score)"] == "red"
    assert result.bins().loc["home"].set_index("bin")["share"]["(unseen)"] == 501 / 4000


def test_a_fall_in_auc_and_more_events_are_found(model, simulate):
    table, random = simulate(rows=4000, seed=1), np.random.default_rng(0)
    noisy = table.assign(y=np.where(random.random(4000) < 0.4, random.permutation(table["y"]), table["y"]))
    assert "AUC since development" in alarms(wb.validate(model, noisy))
    more = wb.validate(model, table.assign(y=np.where(random.random(4000) < 0.1, 1, table["y"])))
    assert {"Calibration", "Calibration by grade"} <= alarms(more)
    assert not any(check.startswith("Stability") for check in alarms(more))


def test_backtests_equal_scipys():
    sizes, events, chances = np.array([200, 100, 50]), np.array([0, 12, 20]), np.array([0.01, 0.05, 0.3])
    table = pd.DataFrame(
        {"grade": list("ABC") * 2, "pd": np.tile(chances, 2), "y": [1] * 3 + [0] * 3, "n": [*events, *(sizes - events)]}
    )
    result = wb.validate(None, table, score="pd", grade="grade", target="y", count="n")
    assert_allclose(result.grades()["jeffreys_p"], stats.beta.cdf(chances, events + 0.5, sizes - events + 0.5))
    assert_allclose(result.grades()["binomial_p"], stats.binom.sf(events - 1, sizes, chances))
    # Grade A expects 2 events, so it is pooled with grade B.
    test = stats.chisquare([12, 288, 20, 30], [7, 293, 15, 35])
    assert result.summary()["value"]["Calibration"] == pytest.approx(test.statistic)
    lower_tail = stats.beta.cdf(22 / 350, 32.5, 318.5)
    assert result.summary()["p_value"]["Calibration in the large"] == pytest.approx(2 * lower_tail)
    assert result.summary()["value"]["Concentration of the grades"] == pytest.approx((16 + 4 + 1) / 49)


def test_a_count_is_the_row_repeated(model, simulate):
    table = simulate(seed=1).assign(n=np.arange(400) % 3, sex=["f", "m"] * 200)
    counted = wb.validate(model, table, count="n", protected="sex")
    repeated = wb.validate(model, table.loc[table.index.repeat(table["n"])], protected="sex")
    for part in ("summary", "stability", "grades", "groups"):
        assert_frame_equal(getattr(counted, part)(), getattr(repeated, part)())
    flagged = (model.predict(table)["predicted"] == 1)[::2]
    assert counted.groups()["flagged"][0] == pytest.approx(np.average(flagged, weights=table["n"][::2]))


def test_points_made_elsewhere_are_compared_with_earlier_rows(model, simulate, tmp_path):
    table = simulate(rows=4000, seed=1).assign(year=np.repeat([2023, 2024], 2000))
    table["points"] = model.predict(table)["points"] - 30 * (table["year"] - 2023)
    result = wb.validate(None, table, score="points", higher_is_safer=True, target="y", time="year", test_from=2024)
    assert alarms(result) == {"Stability of the score", "Stability by period"}
    assert result.performance()["auc"]["development"] == wb.metrics.auc(table["y"][:2000], -table["points"][:2000])
    assert "Red: stability of the score" in result.report(tmp_path).read_text("utf-8")


@pytest.mark.parametrize("kind", ["multiclass", "regression"])
def test_other_kinds_of_target(kind, simulate, tmp_path):
    model, table = wb.fit(wb.Task(simulate(kind, 2000), "y"), "ridge"), simulate(kind, 1000, seed=1)
    assert not alarms(wb.validate(model, table))
    worse = wb.validate(model, table.assign(y=table["y"].to_numpy()[::-1]))
    assert [check.partition(" since ")[2] for check in alarms(worse)] == ["development"]
    assert worse.report(tmp_path).exists()


def test_rows_with_no_score_are_left_out_and_counted(model, simulate):
    table = simulate(seed=1)
    table["pd"] = model.predict(table)["probability"].mask(table.index < 7)
    result = wb.validate(None, table, score="pd", target="y")
    assert "Left out: 7 rows with no 'pd'." in result.notes
    assert result.performance()["auc"]["all"] == pytest.approx(wb.metrics.auc(table["y"][7:], table["pd"][7:]))


def test_the_summary_gives_the_most_doubtful_grade():
    table = pd.DataFrame(
        {"grade": list("AABB"), "pd": [0.1, 0.1, 0.2, 0.2], "y": [1, 0] * 2, "n": [100, 900, 300, 700]}
    )
    check = wb.validate(None, table, score="pd", grade="grade", target="y", count="n").summary().iloc[-1]
    assert (check["light"], check["value"]) == ("red", pytest.approx(1.5))


def test_protected_codes_stay_codes(simulate):
    table = simulate().assign(region=np.arange(400) % 10)
    model = wb.fit(wb.Task(table, "y", protected="region", categorical="region"), "logit")
    assert wb.validate(model, table).groups()["group"].tolist() == list("0123456789")


def test_plots_show_the_bins_and_the_grades(german):
    model = wb.fit(wb.Task(german[:600], "status", event="bad"), "scorecard")
    result = wb.validate(model, german[600:])
    shifts, grades = (
        result.plot(ax=Figure().add_subplot(), **how) for how in ({"variable": "duration"}, {"kind": "grades"})
    )
    labels = [label.get_text() for label in shifts.get_yticklabels()]
    assert labels == model.summary().query("variable == 'duration'")["bin"].tolist()
    assert grades.lines[0].get_xdata().tolist() == result.grades()["event_rate"].tolist()
    with pytest.raises(wb.WorkbenchError, match="did you mean 'duration'"):
        result.plot(variable="duraton")


@pytest.mark.parametrize("name", ["mlp", "gradient_boosting", "adaboost", "random_forest"])
def test_a_black_box_on_a_weak_signal_alarms_only_when_the_rows_move(name):
    """Its own rows would alarm for the forest, and the folds' raw scores for the others."""
    cases = wb.datasets.simulate_fta(4000).sample(frac=1, random_state=0)
    model, later = wb.fit(wb.Task(cases[:1000], "fta"), name), cases[1000:]
    assert wb.validate(model, later).stability().loc["(score)", "index"] < 0.05
    riskier = later[model.predict(later)["probability"].rank(pct=True) > 0.3]
    assert wb.validate(model, riskier).stability().loc["(score)", "light"] == "red"


@pytest.mark.parametrize("options", [{"split": "loo"}, {"split": "oob", "repeats": 3}, {"split": "holdout"}])
def test_a_black_box_has_a_record_under_any_split(options):
    task = wb.Task(wb.datasets.load("german")[:40], "status", event="bad", only=["age", "duration"])
    record = wb.benchmark(task, "random_forest", settings={"random_forest.n_estimators": 5}, **options).model().record
    assert record.score.shares.sum() == pytest.approx(1)

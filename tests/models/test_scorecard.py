import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import workbench as wb
from workbench.models import Burgess, Scorecard
from workbench.preprocessing.binner import looked_up


@pytest.fixture(scope="module")
def model():
    return wb.fit(wb.datasets.task("german"), "scorecard", settings={"base_points": 500, "base_odds": 50, "pdo": 10})


@pytest.fixture
def twins():
    random = np.random.default_rng(0)
    shared, own = random.normal(size=(2, 4000))
    table = pd.DataFrame({"strong": shared + own / 2, "offender": shared})
    return table, 3 * table["strong"] - 2 * shared + random.logistic(size=4000) > 0


def test_the_points_add_up_decide_and_never_rise_with_risk(model, german):
    card, scores = model.summary(), model.predict(german)
    assert_allclose(scores["probability"], 1 / (1 + 50 * 2 ** ((scores["points"] - 500) / 10)))
    assert scores["points"].mean() == pytest.approx((card["points"] * card["share"].fillna(1)).sum())
    for _, bins in card[1:].groupby("variable"):
        assert bins.sort_values("event_rate")["points"].is_monotonic_decreasing


def test_without_shrinkage_it_is_a_logit_on_woe(simulate):
    table = simulate(rows=2000)
    card = Scorecard(shrinkage=0).fit(table.drop(columns="y"), table["y"])
    woe = looked_up([(bins, bins.woe) for bins in card.bins_], card.schema_.encode(table))
    assert_allclose(
        [card.woe_intercept_, *card.woe_coef_], sm.Logit(table["y"], sm.add_constant(woe)).fit(disp=0).params, 1e-4
    )


def test_reasons_are_the_variables_furthest_below_their_average(model, german):
    card = model.estimator
    points = pd.DataFrame(
        {b.name: b.look_up(p, b.column.encode(german[b.name])) for b, p in zip(card.bins_, card.points_, strict=True)}
    )
    shortfall, reasons = points.mean() - points, card.reasons(german)
    for row in range(50):
        worst = shortfall.loc[row][lambda values: values >= 1].nlargest(4).index.tolist()
        assert reasons.loc[row].tolist() == worst + [""] * (4 - len(worst))


def test_the_printed_points_decide_at_the_cutoff(german):
    model = wb.fit(wb.datasets.task("german"), "scorecard")
    model.cutoff = "560 points"
    scores = model.predict(german)
    assert model.lowest_approved == 560
    assert {*scores["predicted"][scores["points"] == 560]} == {"good"}
    assert {*scores["predicted"][scores["points"] == 559]} == {"bad"}


def test_the_scale_survives_saving(model, tmp_path):
    loaded = wb.load(wb.save(model, tmp_path / "card.wbm"))
    assert loaded.estimator.scale_.probability(490) == pytest.approx(0.03846, abs=5e-6)


def test_grades_and_cutoffs_equal_counts_of_the_scored_rows(model, german):
    scores = model.predict(german, grades=True).assign(bad=german["status"] == "bad")
    grades, counted = model.grades(), scores.groupby("grade", observed=True)["bad"]
    assert_allclose(grades[["rows", "event_rate"]], counted.agg(["size", "mean"]))
    assert grades["event_rate"].is_monotonic_increasing
    assert len(grades) > 4
    for row in model.cutoffs().itertuples():
        approved = scores["points"] >= row.cutoff
        cost = 5 * (approved & scores["bad"]).mean() + (~approved & ~scores["bad"]).mean()
        assert_allclose(
            [row.approval_rate, row.bad_rate, row.cost], [approved.mean(), scores["bad"][approved].mean(), cost]
        )


def test_a_chance_spike_gets_no_bin_of_its_own(model):
    amount = model.summary().query("variable == 'amount'")
    assert amount["share"][1:-1].min() >= 0.05


def test_a_variable_with_the_wrong_sign_leaves_with_its_reason(twins):
    card = Scorecard().fit(*twins)
    assert [bins.name for bins in card.bins_] == ["strong"]
    assert "wrong sign" in card.dropped_["offender"]


@pytest.mark.parametrize("keep", [["offender"], ["offender", "strong"]])
def test_kept_variable_with_the_wrong_sign_is_an_error(twins, keep):
    with pytest.raises(wb.WorkbenchError, match=r"'offender'.*wrong sign beside 'strong'"):
        wb.fit(wb.Task(twins[0].assign(y=twins[1]), "y", keep=keep), "scorecard")


def test_kept_variable_enters_without_evidence(twins):
    X = twins[0].assign(noise=np.random.default_rng(5).integers(2, size=len(twins[1])))
    assert "noise" in Scorecard().fit(X, twins[1]).dropped_
    assert Scorecard(keep=["noise"]).fit(X, twins[1]).get_used_columns() == {"noise", "strong"}


def test_it_is_never_left_empty(cells):
    table = cells((0, 500, 100), (1, 495, 105))
    assert len(Scorecard().fit(table[["x"]], table["y"]).bins_) == 1


def test_the_burgess_scale_counts_risk_factors():
    cells = pd.DataFrame({"age": [20, 20, 40, 40] * 2, "record": ["yes", "no"] * 4, "y": np.repeat([1, 0], 4)})
    scale = Burgess().fit(cells[["age", "record"]], cells["y"], [80, 50, 50, 20, 20, 50, 50, 80])
    assert scale.risk_factors(cells[:4]).tolist() == [2, 1, 1, 0]
    assert_allclose(scale.predict_proba(cells[:4])[:, 1], [0.8, 0.5, 0.5, 0.2])
    assert scale.summary()["bin"].tolist() == ["≤ 30", "yes"]


def test_points_by_variable_are_the_cards_and_add_up(german):
    card = wb.fit(wb.Task(german, "status", event="bad"), "scorecard").estimator
    parts, printed = card.points_by_variable(german), card.summary().groupby("variable")["points"].agg(set)
    assert parts.sum(axis=1).tolist() == card.points(german).tolist()
    assert {name: set(column) for name, column in parts.items()} == printed.to_dict()

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb
from workbench import models
from workbench.models.calibration import Calibration

ENSEMBLES = ["bagging", "adaboost", "random_forest", "rotation_forest", "gradient_boosting"]


def parts(table):
    return table.drop(columns="y"), table["y"]


def test_adaboost_rounds_worked_by_hand():
    # The first stump, x ≤ 3.5, misses 3 of 10. Those then weigh 1/6 each and the others 1/14, and x ≤ 9.5 misses 3/14.
    x, y = np.arange(1, 11)[:, None], [1, 1, 1, 0, 0, 0, 1, 1, 1, 0]
    model = models.AdaBoostClassifier(n_estimators=2, calibrate=False).fit(x, y)
    first, second = np.log(7 / 3) / 2, np.log(11 / 3) / 2
    assert_allclose(model.rounds_, [[0.3, first], [3 / 14, second]])
    assert_allclose(model.margin([[1], [5], [10]]), [first + second, second - first, -first - second])
    assert_allclose(model.predict_proba(x)[:, 1], expit(2 * model.margin(x)))


def test_adaboost_equals_scikit_learns():
    random = np.random.default_rng(0)
    x, weight = random.integers(20, size=(500, 4)), random.uniform(0.5, 2, 500)
    y = x[:, 0] - x[:, 1] + 5 * random.normal(size=500) > 0
    ours, theirs = (
        models.AdaBoostClassifier(n_estimators=40, calibrate=False),
        ensemble.AdaBoostClassifier(n_estimators=40, random_state=0),
    )
    assert_allclose(ours.fit(x, y, weight).rounds_["alpha"], theirs.fit(x, y, weight).estimator_weights_ / 2)
    assert_array_equal(ours.predict(x), theirs.predict(x))


def test_a_round_of_m2_and_of_r2_worked_by_hand():
    # Shares 1/2, 1/4 and 1/4 give pseudo-losses of 3/8 for the first class's rows, and (5/8 + 1/2)/2 for the others.
    m2 = models.AdaBoostClassifier(models.BaselineClassifier(), 1, calibrate=False).fit(np.zeros((4, 1)), [0, 0, 1, 2])
    assert m2.rounds_["error"].item() == pytest.approx((3 / 8 + 9 / 16) / 2)
    # The mean 2 misses by 2, 2, 2 and 6.
    r2 = models.AdaBoostRegressor(models.BaselineRegressor(), 1).fit(np.zeros((5, 1)), [0, 0, 0, 2, 8])
    assert_allclose(r2.rounds_, [[0.4, np.log(1.5) / 2]])


def test_boosting_stops_cleanly():
    x = np.arange(40.0)[:, None]
    perfect = models.AdaBoostClassifier().fit(x, x[:, 0] > 19)
    useless = models.AdaBoostClassifier().fit(np.zeros((40, 1)), np.arange(40) % 2)
    assert (len(perfect.rounds_), len(useless.rounds_)) == (1, 1)
    assert "made no error" in perfect.notes_[0]
    assert_array_equal(perfect.predict(x), x[:, 0] > 19)
    assert_allclose(useless.predict_proba(x), 0.5, atol=0.02)
    long = models.AdaBoostClassifier(n_estimators=5000, calibrate=False).fit(x, x[:, 0] // 7 % 2)
    assert len(long.rounds_) == 5000
    assert np.isfinite(long.rounds_).all(axis=None)
    assert_array_equal(long.predict(x), x[:, 0] // 7 % 2)


@pytest.mark.parametrize("wrapper", [models.AdaBoostClassifier, models.BaggingClassifier])
@pytest.mark.parametrize("base", [models.Logit(), KNeighborsClassifier(25), models.TreeClassifier("chaid")])
def test_any_learner_can_be_the_base(wrapper, base, simulate):
    model = wrapper(base, n_estimators=6).fit(*parts(simulate(rows=600)))
    x, y = parts(simulate(rows=2000, seed=1))
    assert wb.metrics.auc(y, model.predict_proba(x)[:, 1]) > 0.72


def test_baggings_standard_error_is_the_regressions():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 1))
    y = x[:, 0] + random.normal(size=400)
    bagged = models.BaggingRegressor(models.Linear(), 300).fit(x, y)
    assert bagged.std_error([[0]]).item() == pytest.approx(
        models.Linear().fit(x, y).summary()["std_error"].iloc[0], rel=0.15
    )
    assert bagged.oob_score_ == pytest.approx(np.std(y - x[:, 0]), rel=0.02)


def test_votes_are_shares_of_the_members(simulate):
    x, y = parts(simulate())
    shares = models.BaggingClassifier(n_estimators=8, combine="vote").fit(x, y).predict_proba(x)
    assert_allclose(shares * 8, np.round(shares * 8))


@pytest.mark.parametrize("forest", [models.RandomForestClassifier, models.RotationForestClassifier])
def test_the_out_of_bag_estimate_is_honest_with_groups(forest):
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(200), 5)
    x, y = random.normal(size=(200, 5))[person] + random.normal(size=(1000, 5)) / 100, person % 2
    assert forest().fit(x, y).oob_score_ > 0.95
    assert forest().fit(x, y, groups=person).oob_score_ < 0.6


def test_a_forest_on_counted_rows_keeps_their_rates():
    model = models.RandomForestClassifier().fit([[0], [0], [1], [1]], [0, 1, 0, 1], [980, 20, 700, 300])
    assert_allclose(model.predict_proba([[0], [1]])[:, 1], [0.02, 0.3], atol=0.01)


@pytest.mark.parametrize("name", ENSEMBLES)
def test_probabilities_are_usable_and_the_size_can_be_tuned(name, simulate):
    model = wb.fit(wb.Task(simulate(rows=3000), "y"), name, settings={"early_stopping": True})
    new = simulate(rows=20_000, seed=1)
    found = model.predict(new)["probability"]
    thirds = pd.DataFrame({"found": found, "seen": new["y"]}).groupby(pd.qcut(found, 3), observed=True).mean()
    assert_allclose(thirds["found"], thirds["seen"], atol=0.07 if name == "bagging" else 0.035)
    curve = model.estimator.curve_
    assert len(model.estimator.committee_) == curve.index[curve["chosen"]].item() == model.settings["n_estimators"]


@pytest.mark.parametrize("kind", ["Classifier", "Regressor"])
def test_gradient_boosting_equals_scikit_learns(kind):
    random = np.random.default_rng(0)
    x = random.integers(15, size=(2000, 4))
    y = x[:, 0] * (x[:, 1] > 6) + 4 * random.normal(size=2000)
    y = y > 3 if kind == "Classifier" else y
    shared = {"max_leaf_nodes": 6, "min_samples_leaf": 20, "l2_regularization": 2, "early_stopping": False}
    ours = getattr(models, f"GradientBoosting{kind}")(20, subsample=1, **shared).fit(x, y)
    theirs = getattr(ensemble, f"HistGradientBoosting{kind}")(max_iter=20, **shared).fit(x, y)
    method = "predict_proba" if kind == "Classifier" else "predict"
    assert_allclose(getattr(ours, method)(x), getattr(theirs, method)(x), atol=1e-5)


def test_monotone_constraints_hold_everywhere(simulate):
    x, y = parts(simulate(rows=1500))
    settings = {"n_estimators": 60, "max_leaf_nodes": 16, "early_stopping": False}
    grid = x.head(50).loc[np.repeat(np.arange(50), 200)]

    def worst_step(model, name, sign):
        found = model.predict_proba(grid.assign(**{name: np.tile(np.linspace(-4, 4, 200), 50)}))[:, 1]
        return (sign * np.diff(found.reshape(50, 200))).min()

    bound = models.GradientBoostingClassifier(increasing=["debt"], decreasing=["income"], **settings).fit(x, y)
    assert min(worst_step(bound, "debt", 1), worst_step(bound, "income", -1)) >= -1e-12
    assert worst_step(models.GradientBoostingClassifier(**settings).fit(x, y), "debt", 1) < -0.01
    assert wb.metrics.auc(y, bound.predict_proba(x)[:, 1]) > 0.8
    with pytest.raises(wb.WorkbenchError, match="needs a numeric input"):
        models.GradientBoostingClassifier(increasing=["home"]).fit(x, y)


def test_rotation_helps_on_a_slanted_boundary():
    random = np.random.default_rng(0)
    x = random.normal(size=(3000, 3)) / 4 + random.normal(size=(3000, 1))
    y = x[:, 0] > x[:, 1]
    plain, rotated = (
        m().fit(x[:300], y[:300]).score(x[300:], y[300:])
        for m in (models.RandomForestClassifier, models.RotationForestClassifier)
    )
    assert rotated > plain + 0.03


def test_calibration_is_a_logit_that_never_flips():
    random = np.random.default_rng(0)
    margin = random.normal(3, 10, 20_000)
    y, weight = 1 * (random.random(20_000) < expit(margin / 8 - 1)), np.ones(20_000)
    logit = LogisticRegression(alpha=0).fit(margin[:, None], y)
    assert_allclose(Calibration.of(margin, y, weight)(margin), logit.predict_proba(margin[:, None])[:, 1], atol=1e-3)
    flipped = Calibration.of(-margin, y, weight)
    assert flipped.slope > 0
    assert_allclose(flipped(-margin), y.mean(), atol=0.01)


def test_a_tree_can_find_the_segments():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"new": random.choice(["yes", "no"], 4000), "x": random.normal(size=4000)})
    y = random.random(4000) < expit(np.where(table["new"] == "yes", 2 - table["x"], table["x"] - 2))
    found = models.SegmentedClassifier(method="tree", segments=2).fit(table, y).summary()
    assert sorted(found.index) == ["(all)", "new is no", "new is yes"]
    assert found["gain"]["(all)"] > 0.02

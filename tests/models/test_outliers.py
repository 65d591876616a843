"""Likelihood models on simulated data in which a few values are extreme."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.base import clone

import workbench as wb
from workbench.models import (
    KPCLR,
    LassoClassifier,
    Logit,
    MultinomialLogit,
    OrdinalLogit,
    RidgeClassifier,
    StepwiseLogit,
)

MODELS = [
    Logit(),
    Logit("probit"),
    Logit("cloglog"),
    StepwiseLogit(),
    StepwiseLogit(direction="forward"),
    MultinomialLogit(),
    OrdinalLogit(),
]


def simulate_loans(model=None, row_count=600, seed=0):
    """Return predictors and classes. The first 30 rows are in the highest class."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"debt": rng.gamma(4, 0.08, row_count), "arrears": rng.normal(size=row_count)})
    latent = 6 * table["debt"].to_numpy() + 0.7 * table["arrears"].to_numpy() + rng.logistic(size=row_count)
    y = np.digitize(latent, [1.5, 3] if isinstance(model, MultinomialLogit | OrdinalLogit) else [3])
    y[:30] = y.max()
    return table, y


def assert_outlier_rows_have_no_effect(model, table, y, outlier_count):
    """A row that is fitted with certainty adds nothing to the likelihood."""
    fitted = clone(model).fit(table, y)
    expected = clone(model).fit(table[outlier_count:], y[outlier_count:])
    assert fitted.separated_ == []
    assert not any("converged" in note or "Dropped" in note for note in fitted.notes_)
    columns = ["coefficient", "std_error"]
    assert_allclose(fitted.summary()[columns], expected.summary()[columns], rtol=1e-4)


def test_logit_with_an_extreme_code_equals_statsmodels():
    table, y = simulate_loans()
    table.loc[0, "debt"] = 9999999
    with np.errstate(over="ignore"):
        expected = sm.Logit(y, sm.add_constant(table)).fit(disp=False, maxiter=200)
    model = Logit().fit(table, y)
    assert_allclose(model.summary()[["coefficient", "std_error"]].T, [expected.params, expected.bse], rtol=1e-6)
    assert "Extreme values of 'debt'" in model.notes_[0]


@pytest.mark.parametrize("model", MODELS, ids=repr)
@settings(max_examples=12)
@given(
    exponent=st.integers(3, 12),
    outlier_count=st.sampled_from([1, 3, 30]),
    columns=st.sampled_from([["debt"], ["debt", "arrears"]]),
    seed=st.integers(0, 100),
)
def test_outliers_are_not_taken_for_separation(model, exponent, outlier_count, columns, seed):
    table, y = simulate_loans(model, seed=seed)
    table.loc[: outlier_count - 1, columns] = 10.0**exponent - 1
    assert_outlier_rows_have_no_effect(model, table, y, outlier_count)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_outlier_in_a_sparse_column_is_not_taken_for_separation(model):
    table, y = simulate_loans(model, row_count=3000)
    table["debt"] = 1.0 * (table["debt"] > 0.75)
    y[np.flatnonzero(table["debt"])[-4:]] = [0, 0, 1, 1]
    table.loc[0, "debt"] = 9999999
    assert_outlier_rows_have_no_effect(model, table, y, 1)


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog"])
@pytest.mark.parametrize("code", [9999999, -9999999])
def test_outliers_of_both_classes_force_the_slope_to_zero(link, code):
    table, y = simulate_loans()
    table.loc[:3, "debt"] = code
    y[:2] = 0
    model = Logit(link).fit(table, y)
    expected = Logit(link).fit(table.assign(debt=1.0 * (table["debt"] == code)), y)
    assert model.separated_ == []
    assert_allclose(
        model.predict_proba(table), expected.predict_proba(table.assign(debt=table["debt"] == code)), atol=1e-4
    )


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_separation_beside_an_outlier_names_only_its_cause(model):
    table, y = simulate_loans(model)
    table["waiver"] = 1.0 * ((y == 0) & (np.arange(len(y)) > 560))
    expected = clone(model).fit(table[1:], y[1:])
    table.loc[0, "debt"] = 9999999
    fitted = clone(model).fit(table, y)
    assert fitted.separated_ == expected.separated_ == ["waiver"]
    assert_allclose(fitted.predict_proba(table[1:]), expected.predict_proba(table[1:]), atol=2e-3)


@pytest.mark.parametrize(
    ("model", "classes_from"),
    [
        (RidgeClassifier(), None),
        (LassoClassifier(), None),
        (KPCLR(), None),
        (KPCLR("rbf"), None),
        (RidgeClassifier(), OrdinalLogit()),
        (LassoClassifier(), OrdinalLogit()),
    ],
    ids=repr,
)
def test_regularized_models_keep_a_column_with_an_outlier(model, classes_from):
    table, y = simulate_loans(classes_from)
    expected = clone(model).fit(table, y).predict_proba(table)[1:, -1]
    table.loc[0, "debt"] = 9999999
    probability = clone(model).fit(table, y).predict_proba(table)[1:, -1]
    is_event = y[1:] == y.max()
    assert wb.metrics.auc(is_event, probability) == pytest.approx(wb.metrics.auc(is_event, expected), abs=0.01)


def test_missing_value_scores_as_the_mean_without_outliers(tmp_path):
    table, y = simulate_loans()
    table.loc[0, "debt"] = 9999999
    wb.save(wb.fit(wb.Task(table.assign(bad=y), "bad"), "logit"), tmp_path / "model.wb")
    model = wb.load(tmp_path / "model.wb")
    rows = pd.DataFrame({"debt": [np.nan, table["debt"][1:].mean()], "arrears": 0.0})
    missing, average = model.predict(rows)["probability"]
    assert missing == pytest.approx(average)


def test_frequency_weights_equal_repeated_rows():
    table, y = simulate_loans()
    table.loc[0, "debt"] = 9999999
    counts = 1 + np.arange(len(y)) % 3
    rows = np.repeat(np.arange(len(y)), counts)
    expected = RidgeClassifier(0.1).fit(table.iloc[rows], y[rows])
    assert_allclose(RidgeClassifier(0.1).fit(table, y, counts).coef_, expected.coef_, rtol=1e-6)


def test_ordinary_columns_keep_plain_z_scores():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"amount": rng.lognormal(0, 1.5, 2000), "flag": 1.0 * (rng.random(2000) < 0.01)})
    table["gain"] = table["amount"].to_numpy()[::-1] * (rng.random(2000) < 0.05)
    model = Logit().fit(table, rng.random(2000) < expit(table["flag"]))
    assert_allclose(model.design_.scale, table.std())
    assert model.notes_ == []

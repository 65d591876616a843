import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.svm import SVC, SVR

import workbench as wb
from workbench import models

KERNELS = [
    ({"kernel": "rbf", "sigma": 2}, {"gamma": 1 / 4}),
    ({"kernel": "polynomial", "degree": 3}, {"kernel": "poly", "gamma": 1, "coef0": 1}),
    ({"kernel": "linear"}, {"kernel": "linear"}),
]


def bent(rows, seed=0):
    random = np.random.default_rng(seed)
    x = stats.zscore(random.normal(size=(rows, 4)), ddof=1)
    return x, x[:, 0] + x[:, 1] * x[:, 2] + random.normal(size=rows) / 2


@pytest.mark.parametrize(("ours", "theirs"), KERNELS)
def test_decision_values_equal_scikit_learns(ours, theirs):
    x, y = bent(200)
    model, reference = models.SVMClassifier(C=0.5, **ours).fit(x, y > 0), SVC(C=0.5, **theirs).fit(x, y > 0)
    assert_allclose(model.margin(x), reference.decision_function(x), atol=5e-3)
    assert_allclose(np.sort(model.support_vectors()["x0"]), np.sort(reference.support_vectors_[:, 0]))
    found = models.SVMRegressor(C=0.5, epsilon=0.2, **ours).fit(x, y).predict(x)
    assert_allclose(
        found, SVR(C=0.5, epsilon=0.2, **theirs).fit(x, stats.zscore(y)).predict(x) * y.std() + y.mean(), atol=1e-2
    )


def test_pairwise_decisions_equal_scikit_learns():
    x, y = bent(300)
    y = pd.qcut(y, 4, labels=False)
    model = models.SVMClassifier(sigma=2, C=1).fit(x, y)
    reference = SVC(gamma=1 / 4, decision_function_shape="ovo").fit(x, y)
    assert_allclose(model.machine_.decisions(model.hidden_units(x)), reference.decision_function(x), atol=5e-3)
    assert np.mean(model.predict(x) == reference.predict(x)) > 0.9


def test_the_grid_equals_fitting_each_point():
    x, y = bent(350)
    held = np.arange(350) >= 200
    model = models.SVMClassifier(tune_by="accuracy").fit(x, y > 0, validation=held)
    assert len(model.grid_) == 90
    for sigma, cost, accuracy, _ in model.grid_.iloc[::4].itertuples(index=False):
        reference = SVC(C=cost, gamma=sigma**-2).fit(x[~held], y[~held] > 0)
        assert accuracy == pytest.approx(reference.score(x[held], y[held] > 0), abs=0.015)
    assert model.grid_["accuracy"][model.grid_["selected"]].item() == model.grid_["accuracy"].max()
    assert len(wb.plots.grid_chart(model).texts) == 90


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_landmarks_come_close_to_the_exact_fit(classes):
    (x, y), (new, _) = bent(1500), bent(1000, seed=1)
    y = pd.qcut(y, classes, labels=False) if classes else y
    kind, extra = (models.SVMClassifier, {}) if classes else (models.SVMRegressor, {"epsilon": 0.2})
    exact, rough = (kind(sigma=3, C=1, landmarks=150, max_exact_rows=most, **extra).fit(x, y) for most in (2000, 500))
    method = "predict_proba" if classes else "predict"
    assert np.abs(getattr(exact, method)(new) - getattr(rough, method)(new)).mean() < (0.08 if classes == 3 else 0.04)
    assert "Nyström" in rough.notes_[0]
    assert not exact.notes_


def primal(x, y, upper=(), limits=()):
    """The programme as the book writes it, with the margin of 1."""
    signs, (rows, terms) = 2.0 * y - 1, x.shape
    sides = np.hstack([-signs[:, None] * np.column_stack([x, np.ones(rows)]), -np.eye(rows)])
    matrix = np.vstack([sides, *(np.pad(row, (0, rows + 1)) for row in upper)])
    costs, bounds = np.append(np.zeros(terms + 1), np.ones(rows)), [(None, None)] * (terms + 1) + [(0, None)] * rows
    return optimize.linprog(costs, matrix, np.append(-np.ones(rows), limits), bounds=bounds).x[: terms + 1]


@pytest.mark.parametrize(
    ("constraints", "upper", "limits"),
    [
        ([], [], []),
        (["income <= 0"], [[1, 0, 0]], [0]),
        (["debt-ratio >= 2*income + 0.1", "age 2 = .5"], [[2, -1, 0], [0, 0, 1], [0, 0, -1]], [-0.1, 0.5, -0.5]),
    ],
)
def test_the_linear_programme_equals_its_primal(constraints, upper, limits):
    x, y = bent(150)
    table = pd.DataFrame(x[:, :3] * [1, 10, 0.1] + 5, columns=["income", "debt-ratio", "age 2"])
    model = models.LPClassifier(constraints, balanced=False).fit(table, y > 0)
    assert_allclose([*model.coef_, model.intercept_], primal(table.to_numpy(), y > 0, upper, limits), atol=1e-6)


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        (
            ["debt >= 1", "income <= 0", "debt <= income", "home[rent] >= 0"],
            "'debt >= 1', 'income <= 0' and 'debt <= income' together",
        ),
        (["incom >= 0"], "did you mean 'income'"),
        (["home >= 0"], "no term 'home'"),
        (["income"], "has one of"),
        (["0 <= income <= 1"], "has one of"),
    ],
)
def test_constraints_that_cannot_hold_are_named(constraints, message, simulate):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.fit(wb.Task(simulate(), "y"), "lp", settings={"constraints": constraints})


@pytest.mark.parametrize("model_class", [models.SVMClassifier, models.SVMRegressor])
def test_cost_per_row_does_not_grow_with_large_counts(model_class):
    """libsvm's time follows the cost per row, which bounds the dual coefficients."""
    x, y = bent(60)
    y = y > 0 if model_class is models.SVMClassifier else y
    counts = 1 + np.arange(60) % 3
    small, large, huge = (model_class("linear", C=0.01).fit(x, y, counts * factor) for factor in (1, 10**7, 10**10))
    assert np.abs(small.machine_.coefficients).max() == pytest.approx(0.01 * 3)
    assert np.abs(large.machine_.coefficients).max() == pytest.approx(0.01 * 150)
    assert_allclose(huge.predict(x), large.predict(x), atol=0.01)
    assert small.notes_ == []
    assert "scaled down" in large.notes_[0]

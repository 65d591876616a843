import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import optimize
from sklearn.tree import DecisionTreeClassifier

import workbench as wb
from workbench.stats.blend import blend_weights


def test_unpulled_weights_are_a_logit_or_non_negative_least_squares():
    random = np.random.default_rng(0)
    scores, ones = random.normal(size=(3, 500)) + 1, np.ones(500)
    y = 1.0 * (scores.sum(axis=0) + random.logistic(size=500) > 3)
    weights, intercept = blend_weights(scores[..., None], y[:, None], ones, 0, linear=False)
    assert_allclose([*intercept, *weights], sm.Logit(y, sm.add_constant(scores.T)).fit(disp=0).params, atol=1e-5)

    y = scores[0] - scores[1] + scores[2] / 2 + random.normal(size=500)
    weights, _ = blend_weights(scores[..., None], y[:, None], ones, 0, linear=True)
    assert_allclose(weights, optimize.nnls(scores.T - scores.mean(axis=1), y - y.mean())[0], atol=1e-6)
    assert weights[1] == 0


def test_a_member_that_memorises_its_rows_earns_no_weight(simulate):
    table = simulate(rows=1000)
    members = {"logit": wb.models.Logit(), "memory": DecisionTreeClassifier()}
    stack = wb.models.StackClassifier(members).fit(table.drop(columns="y"), table["y"])
    assert stack.summary()["weight"].tolist() == pytest.approx([1, 0], abs=0.25)
    assert stack.summary()["log_loss"]["memory"] > 1


def test_it_beats_each_member_where_they_see_different_things():
    random = np.random.default_rng(0)
    x = random.normal(size=(2000, 10))
    y = x[:, 1:].sum(axis=1) + 3 * (np.abs(x[:, 0]) > 0.7) + random.normal(size=2000)
    settings = {"stack.estimators": ["linear", "cart"], "stack.cart.max_depth": 3}
    task = wb.Task(pd.DataFrame(x).assign(y=y), "y")
    settings |= {"cart.max_depth": 3}
    result = wb.benchmark(task, ["linear", "cart", "stack"], settings=settings, split="holdout")
    assert result.finding.leader == "stack"
    assert result.model("stack").estimator.members_["cart"].estimator.max_depth == 3

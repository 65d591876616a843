import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn import linear_model

from workbench.models import LassoClassifier, LassoRegressor, RidgeClassifier, RidgeRegressor


@pytest.fixture
def z(german):
    x = german[["duration", "installment_rate", "residence", "age", "existing_credits"]]
    return ((x - x.mean()) / x.std()).to_numpy()


def test_numbers_equal_scikit_learn(z, german):
    y = german["amount"].to_numpy(float)
    for ours, theirs in [
        (RidgeRegressor(0.3), linear_model.Ridge(300)),
        (LassoRegressor(90), linear_model.Lasso(90, tol=1e-12)),
    ]:
        assert_allclose(ours.fit(z, y).coef_, theirs.fit(z, y).coef_, atol=1e-4)


@pytest.mark.parametrize("target", ["status", "job"])
def test_the_ridge_logit_equals_scikit_learn(z, german, target):
    theirs = linear_model.LogisticRegression(alpha=20, tol=1e-10, max_iter=1000).fit(z, german[target])
    assert_allclose(RidgeClassifier(0.02).fit(z, german[target]).predict_proba(z), theirs.predict_proba(z), atol=1e-5)


@pytest.mark.parametrize("target", ["status", "job"])
def test_the_lasso_logit_meets_the_conditions_for_an_optimum(z, german, target):
    model = LassoClassifier(0.02).fit(z, german[target])
    residual = (german[target].to_numpy()[:, None] == model.classes_) - model.predict_proba(z)
    slopes = np.atleast_2d(model.coef_)
    pull = (residual.T @ z / len(z))[-len(slopes) :]
    assert_allclose(pull[slopes != 0], 0.02 * np.sign(slopes[slopes != 0]), atol=1e-6)
    assert np.abs(pull[slopes == 0]).max() <= 0.02 + 1e-6


@pytest.mark.parametrize("model", [LassoClassifier, RidgeClassifier])
def test_tuning_beats_both_extremes_on_wide_data(model):
    random = np.random.default_rng(0)
    x = random.normal(size=(3000, 60))
    y = (1.5 * x[:, :3] + random.gumbel(size=(3000, 3))).argmax(axis=1)

    def loss(penalty):
        return -np.log(model(penalty).fit(x[:200], y[:200]).predict_proba(x)[np.arange(3000), y])[200:].mean()

    truth = -np.log(softmax(1.5 * x[:, :3], axis=1)[np.arange(3000), y]).mean()
    assert truth < loss(None) < min(loss(1e-3), loss(100)) - 0.1

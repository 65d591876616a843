"""Firth's fit and its tests, against a brute-force penalized likelihood on simulated data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

from workbench.models import Logit, MultinomialLogit, OrdinalLogit

DISTRIBUTIONS = {"logit": stats.logistic, "probit": stats.norm, "cloglog": stats.gumbel_l}


def simulate_regions(row_count=200, level_count=4, seed=0):
    """Return a table and rare events. Region 'r1' has none."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"debt": rng.normal(size=row_count)})
    table["region"] = rng.choice([f"r{index}" for index in range(level_count)], row_count)
    y = (rng.random(row_count) < special.expit(table["debt"] - 2)) & (table["region"] != "r1")
    return table, 1 * y.to_numpy()


def build_matrix(table):
    return np.column_stack([np.ones(len(table)), pd.get_dummies(table, drop_first=True, dtype=float)])


def maximize_by_brute_force(compute_value, size, fixed=()):
    """Return the coefficients and the maximum, with the coefficients in `fixed` held at 0."""
    basis = np.delete(np.eye(size), list(fixed), axis=1)
    result = optimize.minimize(
        lambda free: -compute_value(basis @ free), np.zeros(basis.shape[1]), method="SLSQP", tol=1e-12
    )
    return basis @ result.x, -result.fun


def create_firth_objective(matrix, y, weight, link):
    distribution = DISTRIBUTIONS[link]

    def compute_value(coefficients):
        predictor = np.clip(matrix @ coefficients, -30, 6)
        log_event = distribution.logcdf(predictor)
        log_other = distribution.logsf(predictor)
        information = weight * np.exp(2 * distribution.logpdf(predictor) - log_event - log_other)
        return weight @ np.where(y, log_event, log_other) + np.linalg.slogdet(matrix.T * information @ matrix)[1] / 2

    return compute_value


@pytest.mark.parametrize("link", DISTRIBUTIONS)
def test_slopes_and_tests_equal_brute_force(link):
    table, y = simulate_regions()
    weight = 1.0 + np.arange(len(y)) % 2
    objective = create_firth_objective(build_matrix(table), y, weight, link)
    coefficients, maximum = maximize_by_brute_force(objective, 5)
    model = Logit(link).fit(table, y, weight)
    assert_allclose(model.term_coef_, coefficients[1:], atol=1e-3)
    nested = [maximize_by_brute_force(objective, 5, fixed)[1] for fixed in ([1, 2, 3, 4], [1], [2, 3, 4])]
    tests = model.likelihood_ratio_tests(table, y, weight)
    assert_allclose(tests["chi_square"], 2 * (maximum - np.array(nested)), atol=1e-4)
    assert tests["freedom"].tolist() == [4, 1, 3]


@pytest.mark.parametrize("link", DISTRIBUTIONS)
@pytest.mark.parametrize("counts", [None, 1])
def test_forecasts_sum_to_the_events(link, counts):
    table, y = simulate_regions(600, 40)
    weight = 1.0 + np.arange(len(y)) % 3
    model = Logit(link).fit(table, y, weight, counts)
    probability = model.predict_proba(table)[:, 1]
    assert model.separated_ == ["region"]
    assert weight @ probability == pytest.approx(weight @ y)
    if counts is None:
        assert model.log_likelihood_ == pytest.approx(weight @ stats.bernoulli.logpmf(y, probability))


@pytest.mark.parametrize("model", [MultinomialLogit(), OrdinalLogit()], ids=repr)
def test_tests_under_the_weak_prior_equal_brute_force(model):
    table, y = simulate_regions()
    matrix = build_matrix(table)
    prior_std = 2.5 / np.array([table["debt"].std(), 1, 1, 1])

    def compute_value(coefficients):
        log_likelihood = special.log_expit((2 * y - 1) * (matrix @ coefficients)).sum()
        return log_likelihood - ((coefficients[1:] / prior_std) ** 2).sum() / 2

    maximum, *nested = (
        maximize_by_brute_force(compute_value, 5, fixed)[1] for fixed in ([], [1, 2, 3, 4], [1], [2, 3, 4])
    )
    tests = model.fit(table, y).likelihood_ratio_tests(table, y)
    assert_allclose(tests["chi_square"], 2 * (maximum - np.array(nested)), atol=1e-4)


@pytest.mark.parametrize("model", [Logit(), MultinomialLogit(), OrdinalLogit()], ids=repr)
def test_copy_of_a_column_has_no_degrees_of_freedom_under_separation(model):
    table, y = simulate_regions()
    if not isinstance(model, Logit):
        y = y * (1 + np.arange(len(y)) % 2)
    expected = model.fit(table, y).likelihood_ratio_tests(table, y)
    table["copy"] = 2 * table["debt"]
    tests = model.fit(table, y).likelihood_ratio_tests(table, y)
    assert_allclose(tests.loc[["debt", "copy"], ["chi_square", "freedom"]], 0, atol=1e-5)
    assert_allclose(tests.loc[["(all)", "region"]], expected.loc[["(all)", "region"]], rtol=1e-5)


@pytest.mark.parametrize("link", DISTRIBUTIONS)
@pytest.mark.parametrize("seed", range(4))
def test_fit_converges_on_heavy_tails_with_near_copies_and_missing_values(link, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(800, 12)) / rng.normal(size=(800, 4)).repeat(3, axis=1)  # Ratios share denominators.
    y = rng.random(800) < special.expit(np.arcsinh(values[:, :3]).sum(axis=1) - 3)
    table = pd.DataFrame(values).add_prefix("ratio")
    table["near_copy"] = table["ratio0"] + 0.01 * (np.arange(800) == 5)
    table.loc[table["ratio1"].abs().idxmax(), "ratio7"] = np.nan
    model = Logit(link).fit(table, y)
    assert model.separated_
    assert not any("converged" in note for note in model.notes_)
    assert model.predict_proba(table)[:, 1].sum() == pytest.approx(y.sum())
    assert model.summary()["std_error"].between(1e-6, 1e6).sum() == model.parameters_


@pytest.mark.parametrize("seed", range(6))
def test_column_that_two_near_copies_determine_is_dropped(seed):
    table, y = simulate_regions(2000, seed=seed)
    is_first_row = np.arange(len(y)) == 0
    table["near_copy"] = table["debt"] + 0.002 * is_first_row
    expected = Logit().fit(table, y)
    table["determined"] = table["debt"] + 30 * is_first_row
    model = Logit().fit(table, y)
    assert "'determined'" in model.notes_[0]
    assert model.log_likelihood_ == pytest.approx(expected.log_likelihood_)

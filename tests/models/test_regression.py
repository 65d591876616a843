"""The reference values are from R 4.2.2 on the German credit data: `glm` and `nnet::multinom`."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import expit

import workbench as wb
from workbench.models import Linear, Logit, MultinomialLogit
from workbench.models.linear import multinomial

NUMBERS = ["duration", "amount", "installment_rate", "residence", "age", "existing_credits", "dependents"]
R_GLM = {
    "logit": (
        [-1.56979765, 0.0262117351, 7.06002178e-05, 0.20355992, 0.040909333, -0.0214307523, -0.156890204, 0.128003284],
        [
            0.429976596,
            0.00770330183,
            3.40360004e-05,
            0.0725167075,
            0.0669089711,
            0.00708337483,
            0.130499654,
            0.201313375,
        ],
        1174.4480936351,
    ),
    "probit": (
        [
            -0.960495517,
            0.0160661663,
            4.28682221e-05,
            0.119905213,
            0.0222238158,
            -0.0125247598,
            -0.0926867115,
            0.075964851,
        ],
        [
            0.255200095,
            0.0046836996,
            2.07224661e-05,
            0.0429588883,
            0.0401100078,
            0.00414326057,
            0.0770705393,
            0.120146751,
        ],
        1174.1494747005,
    ),
    "cloglog": (
        [
            -1.58715167,
            0.0206490469,
            5.26803908e-05,
            0.169841218,
            0.0350264946,
            -0.0179628567,
            -0.122707229,
            0.083136231,
        ],
        [
            0.355892282,
            0.00593508878,
            2.57028933e-05,
            0.0595197112,
            0.0546714795,
            0.00591173568,
            0.108681392,
            0.165777204,
        ],
        1175.5425486961,
    ),
}
R_MULTINOM = [
    [-1.43596, -1.7072035, 1.9581375, -0.1036704, -0.3391848, -0.1275886, 0.2044799],
    [-0.6270074, -0.9089836, 1.4712882, -0.041982, -0.1737442, -0.035332, 0.109668],
    [-0.9489933, -0.657024, 1.0277889, -0.0178202, -0.1198153, -0.0605194, 0.1484844],
]


@pytest.mark.parametrize("link", R_GLM)
def test_binary_links_equal_r(german, link):
    model = Logit(link).fit(german[NUMBERS], german["status"] == "bad")
    coefficients, errors, aic = R_GLM[link]
    assert_allclose(model.summary()[["coefficient", "std_error"]].T, [coefficients, errors], rtol=1e-6)
    assert (model.aic_, model.log_likelihood_) == pytest.approx((aic, 8 - aic / 2), abs=1e-6)


def test_the_multinomial_equals_r(german):
    x = german[NUMBERS].drop(columns="installment_rate")
    model = MultinomialLogit().fit((x - x.mean()) / x.std(), german["installment_rate"])
    assert_allclose(np.column_stack([model.intercept_, model.coef_]), R_MULTINOM, atol=1e-5)
    assert model.log_likelihood_ == pytest.approx(-1138.1868006506)
    reference = sm.MNLogit(4 - german["installment_rate"], sm.add_constant((x - x.mean()) / x.std())).fit(disp=False)
    assert_allclose(model.summary().loc[1, "std_error"], reference.bse.iloc[:, -1], rtol=1e-6)


def test_categories_keep_their_names_and_equal_statsmodels(german):
    ours = Linear().fit(german[["housing", "age"]], german["amount"])
    theirs = smf.ols("amount ~ housing + age", german).fit()
    table = ours.summary()
    assert table.index.tolist() == ["(Intercept)", "housing[own]", "housing[rent]", "age"]
    assert_allclose(table[["coefficient", "std_error", "p_value"]].T, [theirs.params, theirs.bse, theirs.pvalues])
    assert_allclose(table[["low", "high"]], theirs.conf_int())
    assert ours.aic_ == pytest.approx(theirs.aic)


def test_a_large_sorted_table_equals_statsmodels():
    random = np.random.default_rng(0)
    x = random.normal(size=(60_000, 3))
    y = random.random(60_000) < expit(x @ [1, -0.5, 0] - 3)
    x, y = x[y.argsort()], np.sort(y)
    theirs = sm.Logit(y, sm.add_constant(x)).fit(disp=False)
    assert_allclose(Logit().fit(x, y).summary()[["coefficient", "std_error"]].T, [theirs.params, theirs.bse], rtol=1e-6)


def test_sampling_weights_get_sandwich_errors(german):
    x, y, weight = german[NUMBERS[:2]], german["age"], 1 + german["residence"].to_numpy() / 3
    theirs = sm.WLS(y, sm.add_constant(x), weight).fit(cov_type="HC1")
    assert_allclose(Linear().fit(x, y, weight * 100, counts=1).summary()["std_error"], theirs.bse)

    bad, design = (german["status"] == "bad").to_numpy(), sm.add_constant(x).to_numpy()
    model = Logit().fit(x, bad, weight * 100, counts=1)
    p = model.predict_proba(x)[:, 1]
    bread, scores = np.linalg.inv(design.T * (weight * p * (1 - p)) @ design), design.T * (weight * (bad - p))
    assert_allclose(model.summary()["std_error"], np.sqrt(np.diag(bread @ scores @ scores.T @ bread)), rtol=1e-5)


def test_a_level_with_no_events_gets_firths_estimates():
    # In a saturated model, Firth's penalty adds half a case to each cell.
    table = pd.DataFrame({"region": ["a", "a", "b"]})
    model = Logit().fit(table, [0, 1, 0], sample_weight=[30, 10, 12])
    assert model.coef_ == pytest.approx([np.log((0.5 / 12.5) / (10.5 / 30.5))], rel=1e-4)
    assert model.predict_proba(table)[:, 1] @ [30, 10, 12] == pytest.approx(10)
    assert model.separated_ == ["region"]


@pytest.mark.parametrize("model", [Logit(), Logit("probit"), Logit("cloglog"), MultinomialLogit()])
def test_complete_separation_stays_finite_and_names_the_variable(model):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["x", "noise"])
    model.fit(table, table["x"] > 0)
    assert "x" in model.separated_
    assert model.summary()["std_error"].max() < 50
    assert np.mean(model.predict(table) == (table["x"] > 0)) > 0.97


@pytest.mark.parametrize("model", [Logit, MultinomialLogit, Linear])
def test_copies_and_scales_change_no_prediction(german, model):
    x, y = german[NUMBERS], 1 * (german["status"] == "bad")

    def predicted(table):
        fitted = model().fit(table, y)
        return getattr(fitted, "predict_proba", fitted.predict)(table)

    for changed in (x.assign(copy=x["age"]), x.assign(age=x["age"] * 1e9), x.assign(age=x["age"] + 1e9)):
        assert_allclose(predicted(changed), predicted(x), atol=1e-8)
    assert "'copy'" in model().fit(x.assign(copy=x["age"]), y).notes_[0]


def test_the_route_for_many_coefficients_reaches_the_same_optimum(german, monkeypatch):
    x, y = german[["age", "amount", "purpose"]], german["job"]
    by_newton = MultinomialLogit().fit(x, y).predict_proba(x)
    monkeypatch.setattr(multinomial, "MANY_COEFFICIENTS", 0)
    assert_allclose(MultinomialLogit().fit(x, y).predict_proba(x), by_newton, atol=1e-5)


def test_an_unseen_level_scores_as_the_average_row(german):
    model = Linear().fit(german[["housing"]], german["amount"])
    assert model.predict(pd.DataFrame({"housing": ["boat", None]})) == pytest.approx(german["amount"].mean())


@pytest.mark.parametrize(("model", "peer"), [(Logit, smf.logit), (Linear, smf.ols), (MultinomialLogit, smf.mnlogit)])
def test_likelihood_ratio_tests_equal_statsmodels(german, model, peer):
    table = german.assign(y=np.minimum(german["residence"] - 1, 1 if model is Logit else 3))
    x = table[["age", "housing"]]
    found = model().fit(x, table["y"]).likelihood_ratio_tests(x, table["y"])
    whole, *smaller = (peer(f"y ~ {rest}", table).fit(disp=0) for rest in ("age + housing", "1", "housing", "age"))
    assert_allclose(found["chi_square"], [2 * (whole.llf - fit.llf) for fit in smaller], rtol=1e-6)
    assert found["freedom"].tolist() == [whole.df_model - fit.df_model for fit in smaller]


def test_the_tests_keep_their_level_under_sampling_weights():
    random, p_values = np.random.default_rng(0), []
    for _ in range(100):
        given = random.normal(size=(300, 1)), random.random(300) < 0.4, random.choice([0.1, 0.1, 0.1, 3.7], 300), 1
        p_values.append(Logit().fit(*given).likelihood_ratio_tests(*given)["p_value"].iloc[0])
    assert np.mean(np.array(p_values) < 0.1) == pytest.approx(0.1, abs=0.07)


@pytest.mark.parametrize(
    ("name", "kind", "shown"),
    [
        ("stepwise_logit", "binary", "steps of the selection"),
        ("multinomial_logit", "multiclass", "Likelihood-ratio"),
        ("ordinal_logit", "ordinal", "low | medium"),
        ("lasso", "regression", "Tuning the penalty"),
        ("kpcr", "regression", "candidates"),
    ],
)
def test_the_documentation_shows_the_models_parts(simulate, tmp_path, name, kind, shown):
    wb.fit(wb.Task(simulate(kind, 150), "y"), name, report=tmp_path)
    assert shown in (tmp_path / "report.html").read_text(encoding="utf-8")

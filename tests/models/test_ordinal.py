import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.miscmodels.ordinal_model import OrderedModel

import workbench as wb
from workbench.models import Logit, OrdinalLogit

GRADES = ["low", "medium", "high"]


def test_it_equals_rs_polr(german):
    x = german[["duration", "amount", "residence", "age", "existing_credits", "dependents"]]
    model = OrdinalLogit().fit((x - x.mean()) / x.std(), german["installment_rate"])
    assert_allclose(
        model.coef_, [0.928365646, -1.17115301, 0.060554537, 0.197567812, 0.0704285811, -0.131203518], atol=1e-4
    )
    assert_allclose(
        model.summary()["std_error"][3:],
        [0.0919999989, 0.0940227897, 0.0637891219, 0.0664281091, 0.0625566559, 0.0601428977],
        atol=1e-4,
    )
    assert_allclose(model.thresholds_, [-2.12631896, -0.61497159, 0.144247027], atol=1e-4)
    assert model.log_likelihood_ == pytest.approx(-1149.8043777217, abs=1e-4)


def test_raw_units_and_probabilities_equal_statsmodels(german):
    x, y = german[["age", "duration"]], german["residence"]
    ours, theirs = OrdinalLogit().fit(x, y), OrderedModel(y, x, distr="logit").fit(method="newton", disp=False)
    assert_allclose(ours.predict_proba(x), theirs.predict(x), atol=1e-6)
    assert_allclose(ours.summary()["std_error"].iloc[[3, 4, 0]], theirs.bse[:3], rtol=1e-3)
    assert ours.aic_ == pytest.approx(theirs.aic)


def test_two_classes_give_the_logit_and_its_sandwich_errors(german):
    given = german[["age", "housing"]], german["status"], german["residence"], 1
    ordinal, logit = (model().fit(*given).summary() for model in (OrdinalLogit, Logit))
    assert_allclose(ordinal[["p_value", "std_error"]], logit[["p_value", "std_error"]], rtol=1e-5)


def test_the_order_is_the_users_and_never_the_alphabets():
    x, y = np.ones((100, 1)), pd.Series(np.repeat(GRADES, [25, 50, 25]))
    typed = OrdinalLogit().fit(x, y.astype(pd.CategoricalDtype(GRADES, ordered=True)))
    assert_allclose(typed.thresholds_, [-1.0986, 1.0986], atol=5e-5)
    assert dict(zip(typed.classes_, typed.predict_proba(x)[0].round(6), strict=True))["medium"] == 0.5
    with pytest.raises(wb.WorkbenchError, match="order"):
        OrdinalLogit().fit(x, y)
    task = wb.Task({"x": np.arange(100) % 3, "y": y}, "y", order=GRADES)
    assert wb.fit(task, "ordinal_logit").summary().index.tolist() == ["low | medium", "medium | high", "x"]


def test_separation_stays_finite_and_names_the_variable():
    model = OrdinalLogit().fit(pd.DataFrame({"x": np.arange(90.0)}), np.arange(90) // 30)
    assert model.separated_ == ["x"]
    assert 0 < model.coef_[0] < 1


def test_a_threshold_has_no_odds_ratio_and_an_indicator_no_doubling_amount(simulate):
    table = wb.fit(wb.Task(simulate("ordinal"), "y"), "ordinal_logit").summary()
    assert table.index[table["odds_ratio"].isna()].tolist() == ["low | medium", "medium | high"]
    assert table["doubling_amount"].dropna().index.tolist() == ["income", "debt"]

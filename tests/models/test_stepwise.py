import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import workbench as wb
from workbench.models import Logit, StepwiseLogit

NUMBERS = ["duration", "amount", "installment_rate", "residence", "age", "existing_credits", "dependents"]


def test_it_equals_rs_step(german):
    model = StepwiseLogit().fit(german[NUMBERS], german["status"] == "bad")
    assert model.selected_ == model.terms_ == ["duration", "amount", "installment_rate", "age"]
    assert (model.aic_, model.trace_["aic"].iloc[-1]) == pytest.approx([1170.5075698115] * 2, abs=1e-5)
    assert model.trace_["action"].tolist() == ["start", "drop", "drop", "drop"]


def by_refits(x, y, direction, penalty):
    def criterion(names):
        fit = Logit().fit(x[sorted(names)].assign(constant=1), y)
        return penalty * fit.parameters_ - 2 * fit.log_likelihood_

    here = set() if direction == "forward" else set(x)
    while True:
        free = {"backward": here, "forward": set(x) - here, "both": set(x)}[direction]
        best = min([here, *(here ^ {name} for name in sorted(free))], key=criterion)
        if best == here:
            return here
        here = best


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from(["backward", "forward", "both"]), st.sampled_from(["aic", "bic"]))
def test_it_equals_refitting_every_move(seed, direction, criterion):
    random = np.random.default_rng(seed)
    x = pd.DataFrame(np.exp(random.normal(size=(300, 4)) + random.normal(size=(300, 1))), columns=list("abcd"))
    x = x.assign(e=pd.Categorical(random.integers(4, size=300)), f=x["a"].where(random.random(300) < 0.8) + x["b"])
    y = 0.15 * x["a"] - 0.1 * x["b"] + 0.5 * (x["e"] == 1) + random.logistic(size=300) > 0
    model = StepwiseLogit(direction=direction, criterion=criterion).fit(x, y)
    assert set(model.selected_) == by_refits(x, y, direction, 2 if criterion == "aic" else np.log(300))


def test_a_copy_leaves_and_a_kept_variable_stays(german):
    table = german[["duration", "residence", "status"]].assign(copy=german["duration"])
    model = wb.fit(wb.Task(table, "status", event="bad", keep="residence"), "stepwise_logit").estimator
    assert model.selected_ == ["duration", "residence"]
    assert "copy" in model.dropped_


def test_it_can_select_on_some_rows_and_estimate_on_the_rest(german):
    x, y = german[NUMBERS], german["status"]
    model = StepwiseLogit(split_sample=True).fit(x, y, validation=np.arange(1000) >= 500)
    assert model.selected_ == StepwiseLogit().fit(x[:500], y[:500]).selected_
    assert_allclose(model.term_coef_, Logit().fit(x[model.selected_][500:], y[500:]).term_coef_)


@pytest.mark.parametrize("copy", [False, True])
def test_a_wide_search_by_walds_statistic_ends_where_the_exact_one_does(copy, monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(size=(3000, 50))
    x[:, 1] = x[:, 0] + 0.05 * x[:, 1]  # Each of these looks useless beside the other.
    if copy:
        x[:, 3] = x[:, 2]
    y = 1 * (x[:, 0] + x[:, 2] / 2 > random.logistic(size=len(x)))
    exact = wb.models.StepwiseLogit().fit(x, y)
    monkeypatch.setattr("workbench.stats.stepwise.MAX_EXACT_TERMS", 5)
    quick = wb.models.StepwiseLogit().fit(x, y)
    assert quick.aic_ == pytest.approx(exact.aic_)
    assert quick.trace_["aic"].to_numpy() == pytest.approx(exact.trace_["aic"].to_numpy(), abs=0.2)

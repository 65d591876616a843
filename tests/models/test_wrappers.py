import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier

import workbench as wb
from workbench import models
from workbench.harness import LEARNERS


def test_contests_equal_scikit_learns():
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 3))
    y = (x @ random.normal(size=(3, 4)) + random.gumbel(size=(600, 4))).argmax(axis=1)
    logit = LogisticRegression(alpha=1e-10, tol=1e-10)
    assert_allclose(
        models.OneVersusAll().fit(x, y).predict_proba(x),
        OneVsRestClassifier(logit).fit(x, y).predict_proba(x),
        atol=1e-5,
    )
    assert (
        np.mean(
            models.OneVersusOne(vote="plain").fit(x, y).predict(x) == OneVsOneClassifier(logit).fit(x, y).predict(x)
        )
        > 0.99
    )
    truth = models.MultinomialLogit().fit(x, y).predict_proba(x)
    assert np.abs(models.OneVersusOne().fit(x, y).predict_proba(x) - truth).mean() < 0.02


@pytest.mark.parametrize("name", [name for name, entry in LEARNERS.items() if set(entry.serves) != set(entry.kinds)])
def test_every_binary_learner_serves_many_classes(name, simulate, tmp_path):
    task = wb.Task(simulate("multiclass"), "y")
    model = wb.load(wb.save(wb.fit(task, name), tmp_path / "model.wbm"))
    assert np.mean(model.predict(task.table)["predicted"] == task.table["y"]) > 0.5
    assert len(model.summary().index.unique("contest")) == 3
    assert len(wb.fit(task, "one_vs_one", settings={"estimator": name}).estimator.members_) == 3


def planted(interaction, seed=0, rows=2000):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 5)), columns=list("abcde"))
    risk = table["a"] - table["b"] / 2 + interaction * table["c"] * table["d"]
    return table.assign(y=risk + random.logistic(size=rows))


@pytest.mark.parametrize("settings", [{}, {"estimator": "svm"}, {"scale": "probability"}, None])
@pytest.mark.parametrize("interaction", [0, 1.5])
def test_a_second_stage_finds_an_interaction_and_otherwise_does_no_harm(interaction, settings):
    train, new = planted(interaction), planted(interaction, 1, 10_000)
    if binary := settings is not None:
        train, new = (table.assign(y=table["y"] > 0) for table in (train, new))
    task = wb.Task(train, "y")
    both, first = wb.fit(task, "two_stage", settings=settings), wb.fit(task, "logit" if binary else "linear")

    def loss(model):
        found = model.predict(new)
        return wb.metrics.log_loss(new["y"], found["probability"]) if binary else np.std(new["y"] - found["predicted"])

    assert loss(both) <= loss(first) - (0.05 if interaction else -0.001)
    assert (both.estimator.added_.diff().iloc[1, 0] < -0.03) == bool(interaction)
    stages = both.estimator.stages(new)
    if settings == {}:
        assert_allclose(expit(stages["first"]), first.predict(new)["probability"])
        assert_allclose(expit(stages["first"] + stages["second"]), both.predict(new)["probability"])

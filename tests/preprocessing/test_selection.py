import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from workbench.models import Logit
from workbench.preprocessing import VariableSelector


@pytest.mark.parametrize("kind", ["binary", "classes", "long tail"])
def test_noise_seldom_passes(kind):
    passed, unguarded = [], []
    for seed in range(10):
        random = np.random.default_rng(seed)
        x = (
            pd.DataFrame(random.normal(size=(200, 20)))
            .add_prefix("x")
            .assign(x0=random.choice(list("abcdefghij"), 200))
        )
        y = random.lognormal(0, 2, 200) if kind == "long tail" else random.integers(2 + (kind == "classes"), size=200)
        passed.append(len(VariableSelector().fit(x, y).selected_))
        unguarded.append(len(VariableSelector(false_discovery_rate=None).fit(x, y).selected_))
    assert sum(passed) <= 2
    assert np.mean(unguarded) > 8


def test_rows_repeated_per_person_are_no_extra_evidence():
    random, person = np.random.default_rng(0), np.repeat(np.arange(100), 20)
    x, y = random.normal(size=(100, 10))[person], random.integers(2, size=100)[person]
    assert VariableSelector().fit(x, y).selected_
    assert not VariableSelector().fit(x, y, groups=person).selected_


@pytest.fixture
def related():
    random = np.random.default_rng(0)
    a, b, c, noise = random.normal(size=(4, 5000))
    table = pd.DataFrame({"noise": noise, "a": a, "copy": a + noise / 3, "b": b, "c": c})
    return table, 2 * a + 1.5 * b + c + random.normal(size=5000)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "a b c"),
        ({"top": 2}, "a b"),
        ({"top": 0.2}, "a"),
        ({"threshold": 0.5}, "a b"),
        ({"keep": ["copy"]}, "copy b c"),
    ],
)
def test_the_ways_to_select(related, options, expected):
    assert VariableSelector(**options).fit(related[0], related[1] > 0).selected_ == expected.split()


def test_each_drop_has_its_reason(related):
    reasons = VariableSelector().fit(*related).summary()["reason"]
    assert "repeats 'a'" in reasons["copy"]
    assert "not above 0.05" in reasons["noise"]
    assert "VIF" in VariableSelector(max_correlation=None).fit(*related).summary()["reason"]["copy"]


def test_correlation_is_pearsons(related):
    found = VariableSelector(filter="correlation").fit(*related).summary()["correlation"]
    assert found.to_dict() == pytest.approx(related[0].corrwith(pd.Series(related[1])).to_dict())


def test_a_pipeline_gets_the_selected_columns_as_they_came(german):
    pipeline = make_pipeline(VariableSelector(top=3), Logit()).fit(german.drop(columns="status"), german["status"])
    assert pipeline[-1].feature_names_in_.tolist() == ["checking", "duration", "history"]

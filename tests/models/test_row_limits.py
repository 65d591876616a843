"""Past their limits, models fit a sample or refuse, and say so."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import workbench as wb


@pytest.fixture(scope="module")
def rare():
    """Simulated rows with about 2% events."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(20_000, 2)), columns=["a", "b"])
    return table.assign(y=1 * (table["a"] + random.logistic(size=len(table)) > 4.3))


@pytest.mark.parametrize("name", ["kpclr", "svm", "lp"])
def test_a_thinned_fit_says_so_and_keeps_the_event_rate(name, rare):
    model = wb.fit(wb.Task(rare, "y"), name, settings={"max_rows": 1500})
    found = model.predict(rare)["probability"]
    assert any("max_rows" in note for note in model.estimator.notes_)
    assert found.mean() == pytest.approx(rare["y"].mean(), rel=0.25)
    assert wb.metrics.auc(rare["y"], found) > wb.metrics.auc(rare["y"], rare["a"]) - 0.03


def test_a_forest_draws_no_more_than_max_samples(rare, tmp_path):
    size = {}
    for most in (2000, 20_000):
        model = wb.fit(wb.Task(rare, "y"), "random_forest", settings={"max_samples": most, "n_estimators": 20})
        size[most] = len(wb.save(model, tmp_path / "forest.wbm").read_bytes())
        assert model.predict(rare)["probability"].mean() == pytest.approx(rare["y"].mean(), rel=0.5)
    assert size[2000] < size[20_000] / 3


@pytest.mark.parametrize("name", ["logit", "cart", "mlp"])
def test_many_rows_score_as_they_do_in_parts(name, simulate):
    model, new = wb.fit(wb.Task(simulate(), "y"), name), simulate(rows=150_000, seed=1)
    parts = [model.predict(new[start : start + 7000])["probability"] for start in range(0, len(new), 7000)]
    assert_allclose(model.predict(new)["probability"], np.concatenate(parts), atol=1e-12)


def test_a_programme_with_too_many_terms_is_refused():
    with pytest.raises(wb.WorkbenchError, match="501 terms, past the limit of 500"):
        wb.models.LPClassifier().fit(np.random.default_rng(0).normal(size=(50, 501)), np.arange(50) % 2)

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.metrics import adjusted_rand_score

import workbench as wb
from workbench.models import Logit, SegmentedClassifier, SegmentedRegressor


def test_each_segment_has_its_own_model_and_a_small_one_the_pooled():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=1230), "shop": np.repeat(["a", "b", "tiny"], [600, 600, 30])})
    y = np.where(table["shop"] == "a", 2, -2) * table["x"] + random.logistic(size=1230) > 0
    model, pooled = SegmentedClassifier(by="shop").fit(table, y), Logit().fit(table, y)
    assert_allclose(model.predict_proba(table[:600]), Logit().fit(table[:600], y[:600]).predict_proba(table[:600]))
    rest = pd.concat([table[1200:], table[:5].assign(shop="unseen")])
    assert_allclose(model.predict_proba(rest), pooled.predict_proba(rest))
    assert model.summary()["model"].tolist() == ["own", "own", "pooled", ""]
    assert model.summary().loc["(all)", "gain"] > 0.1


@pytest.mark.parametrize("method", ["kmeans", "som"])
def test_clusters_are_found_and_any_estimator_serves_them(method):
    random, cluster = np.random.default_rng(0), np.arange(900) % 3
    x = np.array([[0, 0], [8, 0], [4, 9]])[cluster] + random.normal(size=(900, 2))
    y = (cluster - 1) * x[:, 0]
    model = SegmentedRegressor(LinearRegression(), method=method).fit(x, y)
    assert adjusted_rand_score(cluster, model.segment(x).codes) == 1
    assert_allclose(model.predict(x), y, atol=1e-8)


def test_settings_name_the_inner_model_and_its_parameters():
    settings = {"by": "age", "edges": 35, "estimator": "scorecard", "estimator.max_bins": 2}
    fitted = wb.fit(wb.datasets.task("german"), "segmented", settings=settings).estimator.models_
    assert {bins.count for own in fitted.own.values() for bins in own.estimator.bins_} <= {1, 2}
    assert len(fitted.own) == 2

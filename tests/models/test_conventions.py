"""The event of an estimator that is fitted directly, and the attributes that scikit-learn reads."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import special
from sklearn.base import clone, is_classifier
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import workbench as wb
from workbench import models
from workbench.preprocessing import Binner, DesignEncoder, VariableSelector, WoeEncoder

ESTIMATOR_CLASSES = [
    value for value in map(vars(models).get, models.__all__) if isinstance(value, type) and hasattr(value, "fit")
]
CLASSIFIER_CLASSES = [estimator_class for estimator_class in ESTIMATOR_CLASSES if is_classifier(estimator_class())]
LINEAR_CLASSES = [
    models.Logit,
    models.StepwiseLogit,
    models.MultinomialLogit,
    models.OrdinalLogit,
    models.RidgeClassifier,
    models.LassoClassifier,
]


def make_small_estimator(estimator_class):
    estimator = estimator_class()
    small_params = {"n_estimators": 5, "sigma": 5, "C": 1, "max_steps": 30}
    return estimator.set_params(**{name: small_params[name] for name in small_params.keys() & estimator.get_params()})


@pytest.fixture(scope="module")
def loans():
    """Simulated loans in which only the last two columns carry signal."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 4)), columns=["noise_1", "noise_2", "debt", "income"])
    is_bad = rng.random(400) < special.expit(1.5 * X["debt"] - 2 * X["income"] - 0.5)
    return X, np.where(is_bad, "bad", "good")


@pytest.mark.parametrize("estimator_class", CLASSIFIER_CLASSES)
def test_bad_is_the_event_and_probabilities_follow_sorted_classes(estimator_class, loans):
    X, y = loans
    labelled = make_small_estimator(estimator_class).fit(X, y)
    coded = make_small_estimator(estimator_class).fit(X, 1 * (y == "bad"))

    assert labelled.event_ == "bad"
    assert labelled.classes_.tolist() == ["bad", "good"]
    assert_allclose(labelled.predict_proba(X), coded.predict_proba(X)[:, ::-1])
    is_tied = np.isclose(coded.predict_proba(X)[:, 1], 0.5)
    assert ((labelled.predict(X) == "bad") == coded.predict(X))[~is_tied].all()
    if hasattr(labelled, "summary"):
        assert "event = bad" in labelled.summary().to_string()
    assert clone(labelled.set_params(event="good")).event == "good"


def test_bad_loans_get_fewer_points_unless_the_event_is_good(loans):
    X, y = loans
    card = models.Scorecard()
    points = card.fit(X, y).points(X)
    assert points[y == "bad"].mean() < points[y == "good"].mean()
    points = card.set_params(event="good").fit(X, y).points(X)
    assert points[y == "bad"].mean() > points[y == "good"].mean()
    assert card.summary().columns.name == "event = good"
    assert card.predict_proba(X)[y == "bad", 0].mean() > 0.6


@pytest.mark.parametrize(
    ("labels", "event"),
    [(("Good", "BAD"), None), (("no", "Yes"), None), (("paid", "default"), "default"), ((1, 0), 0), ((2, 1), "1")],
)
@pytest.mark.parametrize("transformer_class", [WoeEncoder, Binner, VariableSelector])
def test_transformers_take_the_event(transformer_class, labels, event, loans):
    X, y = loans
    codes = 1 * (y == "bad")
    transformer = transformer_class(event=event).fit(X, np.take(labels, codes))
    summary = transformer.summary()
    assert summary.columns.name == f"event = {labels[1]}"
    assert_frame_equal(summary, transformer_class().fit(X, codes).summary(), check_names=False)


def test_event_that_the_target_lacks_is_refused(loans):
    X, y = loans
    with pytest.raises(wb.WorkbenchError, match="event='default' is not a label of the target"):
        models.Scorecard(event="default").fit(X, y)
    with pytest.raises(wb.WorkbenchError, match="event must be one label"):
        models.Scorecard(event=["bad"]).fit(X, y)
    with pytest.raises(wb.WorkbenchError, match="needs a target with two classes"):
        models.TreeClassifier(event=1).fit(X, np.arange(400) % 3)
    with pytest.raises(wb.WorkbenchError, match="needs a target with two classes"):
        Binner(event=1).fit(X, X["debt"])


@pytest.mark.parametrize(("labels", "event"), [(("good", "bad"), "bad"), ((1, 0), 0)])
def test_event_must_agree_with_the_task(labels, event, loans, tmp_path):
    X, y = loans
    task = wb.Task(X.assign(y=np.take(labels, 1 * (y == "bad"))), "y", event=event)
    model = wb.load(wb.save(wb.fit(task, models.Logit(event=event)), tmp_path / "logit.wbm"))
    expected = wb.fit(task, "logit")
    assert_frame_equal(model.predict(X), expected.predict(X))
    assert_frame_equal(model.likelihood_ratio_tests(task), expected.likelihood_ratio_tests(task))
    assert model.summary().columns.name == f"event = {event}"
    with pytest.raises(wb.WorkbenchError, match="contradicts the event"):
        wb.fit(task, models.Logit(event=labels[0]))


@pytest.mark.parametrize("event", ["bad", "good"])
@pytest.mark.parametrize("estimator_class", LINEAR_CLASSES)
def test_coef_gives_the_log_odds_of_the_second_class(estimator_class, event, loans):
    X, y = loans
    X = X.assign(constant=1.0)[["constant", *X]]
    model = estimator_class(event=event).fit(X, y)
    assert_allclose(special.expit(X @ model.coef_ + model.intercept_), model.predict_proba(X)[:, 1])


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
def test_importances_that_scikit_learn_reads_follow_the_input_columns(estimator_class, loans):
    X, y = loans
    X = X.assign(noise_1=np.resize(list("abc"), 400), debt=X["debt"].mask(X.index % 10 == 0))
    model = make_small_estimator(estimator_class).fit(X, 1 * (y == "bad"))
    for name in ("coef_", "feature_importances_"):
        if hasattr(model, name):
            importances = np.abs(getattr(model, name))
            assert importances.shape == (4,)
            assert set(np.argsort(importances)[2:]) == {2, 3}


@pytest.mark.parametrize("estimator", [models.Scorecard(), models.StepwiseLogit(), models.LPClassifier()])
def test_selectors_keep_the_signal(estimator, loans):
    X, y = loans
    assert SelectFromModel(estimator).fit(X, y).get_feature_names_out().tolist() == ["debt", "income"]
    assert RFE(estimator, n_features_to_select=2).fit(X, y).get_feature_names_out().tolist() == ["debt", "income"]


def test_regression_with_indicators_has_a_slope_per_term_only(simulate):
    table = simulate()
    model = models.Logit().fit(table.drop(columns="y"), table["y"])
    assert_allclose(model.term_coef_, model.summary()["coefficient"][model.terms_])
    with pytest.raises(AttributeError, match="use term_coef_"):
        _ = model.coef_


@pytest.mark.parametrize("transformer_class", [WoeEncoder, Binner, DesignEncoder])
def test_feature_names_out_honours_its_argument(transformer_class, loans):
    X, y = loans
    pipeline = make_pipeline(StandardScaler(), transformer_class(), LogisticRegression()).fit(X, y)
    assert pipeline[:-1].get_feature_names_out().tolist() == list(X)
    with pytest.raises(ValueError, match="input_features is not equal to feature_names_in_"):
        transformer_class().fit(X, y).get_feature_names_out(list("abcd"))

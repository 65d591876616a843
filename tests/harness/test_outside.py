import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import workbench as wb


def pipeline(final):
    return make_pipeline(
        make_column_transformer((StandardScaler(), ["age", "amount"]), (OneHotEncoder(), ["checking"])), final
    )


def test_a_pipeline_gets_the_raw_frame_and_scikit_learns_own_result(german):
    folds, model = StratifiedKFold(5, shuffle=True, random_state=0), pipeline(LogisticRegression())
    result = wb.benchmark(wb.datasets.task("german"), [model], split=folds)
    expected = cross_val_score(model, german, german["status"] == "bad", cv=folds, scoring="roc_auc").mean()
    assert result.summary("auc").loc["LogisticRegression", "auc"] == pytest.approx(expected)
    assert not hasattr(model[-1], "coef_")


@pytest.mark.parametrize(
    ("kind", "model"),
    [("binary", RandomForestClassifier(10)), ("multiclass", RidgeClassifier()), ("regression", Ridge())],
)
def test_a_bare_estimator_needs_no_preparation_and_is_seeded(simulate, kind, model):
    task = wb.Task(simulate(kind), "y")
    first, second = (wb.benchmark(task, ["baseline", model], repeats=1, jobs=jobs) for jobs in (1, 2))
    assert first.finding.leader == type(model).__name__
    assert first.predictions.equals(second.predictions)


def test_margins_keep_their_order_and_become_probabilities(german):
    model = wb.fit(wb.datasets.task("german"), pipeline(LinearSVC()))
    scores, y = model.predict(german), german["status"] == "bad"
    assert wb.metrics.auc(y, scores["probability"]) == pytest.approx(
        wb.metrics.auc(y, model.estimator.decision_function(german))
    )
    assert scores["probability"].mean() == pytest.approx(0.3, abs=0.01)
    assert ((scores["predicted"] == "bad") == (scores["probability"] > 1 / 6)).all()


def test_weights_reach_the_last_step_or_are_refused_by_name(german):
    weight = np.where(german["status"] == "bad", 4.0, 1.0)
    task = wb.Task(german.assign(w=weight), "status", event="bad", weight="w")
    by_hand = pipeline(LogisticRegression()).fit(
        german, weight > 1, logisticregression__sample_weight=weight / weight.mean()
    )
    ours = wb.fit(task, pipeline(LogisticRegression())).predict(german)["probability"]
    assert_allclose(ours, by_hand.predict_proba(german)[:, 1])
    with pytest.raises(wb.WorkbenchError, match="KNeighborsClassifier takes no sample_weight"):
        wb.fit(task, KNeighborsClassifier())


def test_counts_become_repeated_rows_for_an_estimator_without_weights(simulate):
    model = wb.fit(wb.Task(simulate().assign(n=3), "y", count="n"), KNeighborsClassifier())
    assert model.estimator.n_samples_fit_ == 1200


@pytest.mark.parametrize("own_search", [False, True])
def test_inner_tuning_keeps_groups_apart(simulate, own_search):
    people = simulate(rows=150).reset_index(names="who")
    task = wb.Task(people.loc[people.index.repeat(5)].sample(frac=1, random_state=0), "y", group="who")
    grid = {"n_neighbors": [1, 100]}  # One neighbour wins only if it finds the same person.
    if own_search:
        chosen = wb.fit(task, GridSearchCV(KNeighborsClassifier(), grid, scoring="neg_log_loss")).estimator.best_params_
    else:
        chosen = wb.fit(task, wb.Learner("knn", KNeighborsClassifier(), grid)).settings
    assert chosen == {"n_neighbors": 100}


def test_inner_tuning_keeps_a_bootstrap_rows_copies_together(simulate):
    learner = wb.Learner("knn", KNeighborsClassifier(), {"n_neighbors": [1, 40]})
    seen = []
    task = wb.Task(simulate(), "y")

    class Spy(LogisticRegression):
        def fit(self, x, y, sample_weight=None):
            seen.append(sample_weight)
            return super().fit(x, y, sample_weight=sample_weight)

    result = wb.benchmark(
        task, [learner, wb.Learner("spy", Spy(), {"max_iter": [100]})], split="oob", repeats=2, jobs=1
    )
    inner, outer = seen[:2]
    assert outer.sum() == 400
    assert inner.mean() == pytest.approx(outer.mean(), rel=0.05)  # Dividing the copies would thin each row out.
    assert all(cell.settings == {"n_neighbors": 40} for cell in result.development.predictions.cells["knn"])


def test_a_warning_becomes_a_note(simulate):
    result = wb.benchmark(wb.Task(simulate(), "y"), LogisticRegression(max_iter=1), folds=2, repeats=1)
    assert "ConvergenceWarning" in result.development.predictions.cells["LogisticRegression"][0].notes[0]

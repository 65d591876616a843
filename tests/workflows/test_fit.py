"""A fit reads everything once, and bad parameters and degenerate tables end in a result or in our own error."""

from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

import workbench as wb


@pytest.mark.parametrize("route", ["bins", "settings", "estimator", "search", "benchmark"])
def test_editing_the_bin_file_after_the_fit_changes_nothing(simulate, tmp_path, route):
    task = wb.Task(simulate(), "y", only="income")
    path = tmp_path / "bins.toml"
    path.write_text("[income]\nedges = [0]")

    def start_fit():
        """Return a function that gives the model."""
        if route == "benchmark":
            return wb.benchmark(task, [wb.models.Scorecard(bins=path)], repeats=1).model
        learner = {
            "estimator": wb.models.Scorecard(bins=path),
            "search": wb.Learner("card", wb.models.Scorecard(), {"bins": [path]}),
        }.get(route, "scorecard")
        options = {"bins": {"bins": path}, "settings": {"settings": {"bins": path}}}.get(route, {})
        model = wb.fit(task, learner, **options)
        return lambda: model

    expected = start_fit()()
    expected_performance = expected.record.performance
    get_model = start_fit()
    path.write_text("[income]\nedges = [2.5]")
    model = wb.load(wb.save(get_model(), tmp_path / "m.wbm"))
    assert_frame_equal(model.summary(), expected.summary())
    assert_frame_equal(model.record.performance, expected_performance)
    assert model.record.performance.loc["auc", "estimate"] > 0.6


def test_editing_parameters_after_the_fit_changes_nothing(simulate):
    task = wb.Task(simulate(), "y", only="income")

    def compute_record(edit):
        bins = {"income": {"edges": [0]}}
        values = [2, 3]
        models = [wb.fit(task, "scorecard", bins=bins), wb.fit(task, "scorecard", settings={"bins": bins})]
        models.append(wb.fit(task, wb.Learner("card", wb.models.Scorecard(), {"max_bins": values})))
        if edit:
            bins["income"]["edges"][0] = 2.5
            values[:] = [8]
        return [(model.record.performance.to_dict(), model.record.provenance["models"]) for model in models]

    assert compute_record(edit=True) == compute_record(edit=False)


@pytest.mark.parametrize("learner", ["logit", LogisticRegression()], ids=["built-in", "external"])
@pytest.mark.parametrize("as_dict", [False, True])
def test_editing_the_task_after_the_fit_changes_nothing(simulate, learner, as_dict):
    def compute_record(edit):
        frame = simulate("binary")[["income", "y"]]
        table = {name: column.to_numpy(copy=True) for name, column in frame.items()} if as_dict else frame
        task = wb.Task(table, "y")
        model = wb.fit(task, learner)
        if edit:
            if as_dict:
                table["income"][:] = 0
            frame.loc[:, "income"] = 0.0
            task.table.loc[:, "income"] = 0.0
            task.costs = wb.Costs(9, 1)
        return model.record.performance.to_dict(), model.record.provenance["task"]

    assert compute_record(edit=True) == compute_record(edit=False)


@pytest.mark.parametrize("name", ["scorecard", "cart"])
def test_a_model_of_only_constant_columns_predicts_the_event_rate(simulate, tmp_path, name):
    table = simulate().assign(one=1, word="same", empty=np.nan)
    columns = ["one", "word", "empty"]
    model = wb.fit(wb.Task(table, "y", only=columns, keep=columns), name, report=tmp_path / "report")
    model = wb.load(wb.save(model, tmp_path / "m.wbm"))
    assert model.predict(table)["probability"].to_numpy() == pytest.approx(table["y"].mean(), abs=0.01)
    if name == "scorecard":
        with pytest.raises(wb.WorkbenchError, match="has no variables"):
            wb.export(model, tmp_path / "m.sql")


@pytest.mark.parametrize("value", [{"A": 600, "B": 550}, ["A", "B"], [[600]], "600"])
def test_grade_floors_must_be_numbers(simulate, value):
    table = simulate()
    with pytest.raises(wb.WorkbenchError, match="grade_floors must be a list of numbers"):
        wb.models.Scorecard(grade_floors=value).fit(table[["income"]], table["y"])
    with pytest.raises(wb.WorkbenchError, match="grade_floors must be a list of numbers"):
        wb.fit(wb.Task(table, "y"), "scorecard", settings={"grade_floors": value})


ESTIMATORS = {
    name: entry.learner(name, "binary", {}).estimator
    for name, entry in wb.harness.LEARNERS.items()
    if "binary" in entry.kinds
}
PARAMETERS = [
    (name, field.name)
    for name, estimator in ESTIMATORS.items()
    if is_dataclass(estimator)
    for field in fields(estimator)
]
VALID_SETTINGS = [(("scorecard", "grade_floors"), 560), (("random_forest", "min_samples_leaf"), None)]


@given(st.sampled_from(PARAMETERS), st.sampled_from([{"a": 1}, "abc", ("a",), ((1,),), None]))
@example(*VALID_SETTINGS[0])
@example(*VALID_SETTINGS[1])
@example(("cart", "splits"), {"a": 1})
def test_a_parameter_of_any_type_gives_a_model_or_our_own_error(simulate, parameter, value):
    table = simulate(rows=80)
    estimator = clone(ESTIMATORS[parameter[0]])
    setattr(estimator, parameter[1], value)
    try:
        estimator.fit(table[["income", "home"]], table["y"])
    except wb.WorkbenchError:
        assert (parameter, value) not in VALID_SETTINGS
    else:
        assert estimator.predict_proba(table).shape == (80, 2)

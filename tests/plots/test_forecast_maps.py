import numpy as np
import pandas as pd
import pytest
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import workbench as wb
from workbench.plots import boundary_chart, forecast_maps, response_chart

INPUTS = ["income", "debt"]


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def rows(simulate):
    return simulate().dropna()


def outlines(ax):
    return [drawn.get_paths()[0].vertices for drawn in ax.collections if isinstance(drawn, ContourSet)]


def dots(ax):
    return [np.asarray(drawn.get_offsets()) for drawn in ax.collections if not isinstance(drawn, ContourSet)]


def test_the_boundary_follows_the_models_cutoff(rows, ax):
    model = wb.fit(wb.Task(rows, "y", only=INPUTS, costs=wb.Costs(false_negative=4)), "logit")
    assert boundary_chart(model, rows, ax=ax) is ax
    (line,) = outlines(ax)
    assert model.predict(pd.DataFrame(line, columns=INPUTS))["probability"].to_numpy() == pytest.approx(0.2, abs=1e-3)
    assert np.array_equal(dots(ax)[1], rows.loc[rows["y"] == 1, INPUTS])


@pytest.mark.parametrize("form", [pd.DataFrame, np.asarray])
@pytest.mark.parametrize("estimator", [LogisticRegression(), make_pipeline(StandardScaler(), SVC(kernel="linear"))])
def test_an_outside_estimators_boundary_is_where_it_changes_its_forecast(rows, ax, estimator, form):
    X, y = form(rows[INPUTS]), rows["y"].map({0: "a", 1: "b"})
    boundary_chart(estimator.fit(X, y), X, y, ax)
    assert np.abs(estimator.decision_function(form(pd.DataFrame(outlines(ax)[0], columns=INPUTS)))).max() < 0.03


def test_columns_are_matched_by_name(rows, ax):
    boundary_chart(LogisticRegression().fit(rows[INPUTS], rows["y"]), rows[["y", "debt", "income"]], ax=ax)
    assert np.array_equal(dots(ax)[0], rows[INPUTS])


def test_the_rings_are_the_support_vectors(rows, ax):
    rows = rows.head(forecast_maps.MAX_RINGS)
    machine = SVC(kernel="linear").fit(rows[INPUTS], rows["y"])
    boundary_chart(machine, rows, rows["y"], ax, margins=True)
    assert len(outlines(ax)) == 3
    assert {*map(tuple, dots(ax)[2])} == {*map(tuple, machine.support_vectors_)}


@pytest.mark.parametrize("kind", ["binary", "multiclass", "ordinal", "regression"])
@pytest.mark.parametrize("learner", ["baseline", "cart"])
def test_every_kind_of_task_draws_with_gaps_and_with_names_as_text(simulate, ax, kind, learner):
    table = simulate(kind).rename(columns={"debt": "$\\owed$", "y": "_$\\y$"})
    boundary_chart(wb.fit(wb.Task(table, "_$\\y$", exclude="home"), learner), table, ax=ax)
    ax.figure.draw_without_rendering()
    assert sum(map(len, dots(ax))) == table["$\\owed$"].count()
    assert bool(outlines(ax)) == (learner == "cart" and kind != "regression")


def test_many_rows_are_sampled(simulate, ax):
    table = simulate(rows=5000)
    boundary_chart(wb.fit(wb.Task(table, "y", only=INPUTS), "logit"), table, ax=ax)
    assert sum(map(len, dots(ax))) == forecast_maps.MAX_POINTS


def test_the_response_is_each_models_probability(rows, ax):
    task = wb.Task(rows, "y", only="income")
    models = {"_$\\a$": wb.fit(task, "logit"), "b": wb.fit(task, "cart")}
    assert response_chart(models, rows, ax=ax) is ax
    ax.figure.draw_without_rendering()
    for line, model in zip(ax.lines, models.values(), strict=True):
        assert np.allclose(line.get_ydata(), model.predict(pd.DataFrame({"income": line.get_xdata()}))["probability"])
    assert np.average(dots(ax)[0][:, 1], weights=ax.collections[0].get_sizes()) == pytest.approx(rows["y"].mean())
    assert len(ax.get_legend().get_texts()) == 2


def test_a_few_rows_get_a_dot_each(ax):
    X, y = [[1], [2], [4]], [3, 5, 9]
    response_chart(LinearRegression().fit(X, y), X, y, ax)
    assert dots(ax)[0].tolist() == [[1, 3], [2, 5], [4, 9]]
    assert np.allclose(ax.lines[0].get_ydata(), 1 + 2 * ax.lines[0].get_xdata())


def test_what_cannot_be_drawn_is_refused(rows, simulate, ax):
    def fitted(*inputs, table=rows):
        return wb.fit(wb.Task(table, "y", only=inputs), "cart")

    model, outside = fitted(*INPUTS), LogisticRegression().fit(rows[INPUTS], rows["y"])
    refusals = {
        "2 inputs, not 3": lambda: boundary_chart(fitted(*INPUTS, "home"), rows, ax=ax),
        "rules out 'home'": lambda: boundary_chart(fitted("debt", "home"), rows, ax=ax),
        "not a str": lambda: boundary_chart("logit", rows, ax=ax),
        "needs: 'debt'": lambda: boundary_chart(outside, rows[["income"]], ax=ax),
        "one value for each": lambda: boundary_chart(model, rows, [0, 1], ax),
        "nothing to draw": lambda: boundary_chart(model, rows.assign(debt=np.nan), ax=ax),
        "none of the model's classes": lambda: boundary_chart(model, rows, rows["home"], ax),
        "has margins": lambda: boundary_chart(model, rows, ax=ax, margins=True),
        "1 input, not 2": lambda: response_chart(model, rows, ax=ax),
        "the same input": lambda: response_chart({name: fitted(name) for name in INPUTS}, rows, ax=ax),
        "one of two classes": lambda: response_chart(fitted("debt", table=simulate("ordinal")), rows, ax=ax),
    }
    for message, draw in refusals.items():
        with pytest.raises(wb.WorkbenchError, match=message):
            draw()

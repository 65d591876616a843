import numpy as np
import pytest
from matplotlib.figure import Figure

import workbench as wb
from workbench.plots import PLOTS, style


@pytest.fixture(scope="module")
def results(simulate):
    kinds = {
        "binary": "logit",
        "multiclass": "multinomial_logit",
        "ordinal": "multinomial_logit",
        "regression": "linear",
    }
    return {
        kind: wb.benchmark(
            wb.Task(simulate(kind).rename(columns={"debt": "$\\owed$"}), "y"),
            {"_$\\a$": name, "b": "baseline"},
            repeats=1,
        )
        for kind, name in kinds.items()
    }


@pytest.mark.parametrize(("name", "kind"), [(name, kind) for name, plot in PLOTS.items() for kind in plot.kinds])
def test_every_plot_draws_on_the_given_axes_with_names_as_text(results, name, kind):
    ax = Figure().add_subplot()
    assert results[kind].plot(name, ax) is ax
    ax.figure.draw_without_rendering()  # Would fail if a dollar sign were read as mathematics.
    assert ax.has_data()
    assert ax.get_xlabel()


def test_the_roc_curve_has_the_tables_area(results):
    ax = results["binary"].plot("roc", Figure().add_subplot())
    x, y = ax.lines[0].get_data()
    assert np.trapezoid(y, x) == pytest.approx(results["binary"].summary()["auc"].iloc[0], abs=0.002)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_\\$\\a\\$", "b"]


def test_fifteen_models_get_different_lines():
    assert len({(style.line(n)["color"], style.line(n)["linestyle"]) for n in range(15)}) == 15

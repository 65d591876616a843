"""What `screen` decides holds in `fit` and in the scores. Apart from the German credit table, the data is simulated."""

import html
import re
import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.core.errors import OptionError

# As release 0.1.0 wrote it for the table of `simulate_counts`.
RELEASED_BIN_FILE = '[inquiries]\nedges = [0.5, 1.5, 6]\nreason = ""\n'


@pytest.fixture(scope="module")
def task():
    return wb.datasets.task("german")


def write_bin_file(screening, directory):
    return screening.report(directory).with_name("bins.toml")


def set_selected(path, name, is_selected):
    text = re.sub(rf"(\[{name}\]\nselected = )\w+", rf"\g<1>{str(is_selected).lower()}", path.read_text("utf-8"))
    path.write_text(text, "utf-8")


def simulate_counts(cells):
    return cells((0, 90, 10), (1, 70, 30), (2, 50, 50), (10, 20, 80)).rename(columns={"x": "inquiries"})


@pytest.mark.parametrize("route", ["file", "task_file", "choices"])
def test_every_declared_code_is_special_in_every_variable(coded, route, tmp_path):
    table = coded()[0]
    task = wb.Task(table, "y")
    codes = [-9, -8, -7]
    screening = (
        wb.screen(wb.Task(table, "y", special=codes)) if route == "task_file" else wb.screen(task, special=codes)
    )
    model = wb.fit(
        task, "scorecard", bins=screening.choices if route == "choices" else write_bin_file(screening, tmp_path)
    )
    model = wb.load(wb.save(model, tmp_path / "card.wbm"))
    rows = pd.DataFrame({"months": [-7, -9, 5], "income": [50, 50, -9]})
    assert model.predict(rows)["flags"].tolist() == ["unseen: months", "", "unseen: income"]
    points = model.estimator.points_by_variable(rows)
    assert points.loc[0, "months"] == points.loc[2, "income"] == 0
    assert len([note for note in model.notes if "-7" in note]) == 1


def test_untouched_file_gives_the_screens_variables_and_no_manual_choice(task, tmp_path):
    screening = wb.screen(task)
    path = write_bin_file(screening, tmp_path)
    entries = tomllib.loads(path.read_text("utf-8"))
    assert [name for name, entry in entries.items() if entry["selected"]] == screening.selected
    card = wb.fit(task, "scorecard", bins=path).estimator
    assert card.get_used_columns() == set(screening.selected)
    result = wb.benchmark(task, ["scorecard"], bins=path, repeats=1)
    assert result.manual_bins.choices == {}
    assert "set by hand" not in result.report(tmp_path / "report").read_text("utf-8")


def test_each_fold_repeats_the_screen(task):
    result = wb.benchmark(task, ["scorecard"], bins=wb.screen(task).export_choices(), repeats=1)
    assert len({frozenset(model.inputs.names) for model, _ in result.fold_models("scorecard")}) > 1


def test_selection_can_be_edited_in_the_file(task, tmp_path):
    screening = wb.screen(task, top=4)
    path = write_bin_file(screening, tmp_path)
    set_selected(path, "history", False)
    set_selected(path, "housing", True)
    expected = {*screening.selected, "housing"} - {"history"}
    card = wb.fit(task, "scorecard", bins=path).estimator
    assert card.get_used_columns() == expected
    assert card.dropped_["history"] == "its bins set selected = false"
    assert set(wb.screen(task, bins=path).selected) == expected
    assert "history" in wb.fit(wb.datasets.task("german", keep="history"), "scorecard", bins=path).inputs.names
    with pytest.raises(OptionError, match="true or false"):
        wb.fit(task, "scorecard", bins={"age": {"selected": "no"}})


def test_report_lists_only_the_edited_selection(coded, tmp_path):
    task = wb.Task(coded(600)[0], "y", special=[-9, -8, -7])
    path = write_bin_file(wb.screen(task), tmp_path)
    set_selected(path, "income", False)
    result = wb.benchmark(task, ["scorecard"], bins=path, repeats=1)
    assert {name: choice.describe() for name, choice in result.manual_bins.choices.items()} == {
        "income": "not selected"
    }
    page = html.unescape(result.report(tmp_path / "report").read_text("utf-8"))
    assert "The selection of 'income' was set by hand. Variables selected" in page
    assert "The bins of" not in page
    assert "For 2 variables, the given bins equal the automatic ones" in page


def test_model_selects_its_own_variables_if_the_screen_kept_none(task):
    model = wb.fit(task, "scorecard", bins=wb.screen(task, threshold=5).export_choices())
    assert model.inputs.names == wb.fit(task, "scorecard").inputs.names
    assert "The bins select no variable, so the model selects its own." in model.notes


def test_drop_reason_has_enough_digits_to_be_below_min_iv(cells):
    table = cells((0, 535, 465), (1, 465, 535))
    task = wb.Task(table.assign(strong=table["y"] ^ (table.index % 4 == 0)), "y")
    card = wb.fit(task, "scorecard", settings={"min_iv": 0.02}).estimator
    assert card.dropped_["x"] == "its information value, 0.0196, is below 0.02"


def test_no_variable_has_zero_points_in_every_bin(task):
    card = wb.fit(task, "scorecard", settings={"pdo": 1}).estimator
    assert all(points.any() for points in card.points_)
    assert "its points round to 0 in every bin" in card.dropped_.values()


def test_released_bin_file_keeps_its_edges_and_is_still_found_afresh(cells, tmp_path):
    task = wb.Task(simulate_counts(cells), "y")
    path = tmp_path / "bins.toml"
    path.write_text(RELEASED_BIN_FILE)
    (bins,) = wb.fit(task, "scorecard", bins=path).estimator.bins_
    assert bins.edges.tolist() == [0.5, 1.5, 6]
    assert not bins.choice.is_manual


@pytest.mark.parametrize("source", ["variable", "screen"])
def test_edit_keeps_the_trend_or_is_refused(cells, source):
    table = cells((1, 90, 10), (3, 80, 20), (5, 50, 50), (6, 70, 30), (9, 20, 80))
    screening = wb.screen(wb.Task(table, "y"), trend="rising" if source == "screen" else "auto")
    variable = screening["x"]
    if source == "variable":
        variable.set(edges=[1, 3, 6], trend="rising")
    for edit in (lambda: variable.split(5), lambda: variable.move(variable.bins.edges[-1], 5).split(6)):
        with pytest.raises(OptionError, match="break the trend 'rising'"):
            edit()
        assert variable.table()["event_rate"].is_monotonic_increasing
    assert variable.merge(0, 1).bins.choice.trend == "rising"
    assert not variable.set(trend="none").split(6).table()["event_rate"].is_monotonic_increasing


def test_screens_trend_travels_in_the_file(task, tmp_path):
    path = write_bin_file(wb.screen(task, trend="falling"), tmp_path)
    assert tomllib.loads(path.read_text("utf-8"))["age"]["trend"] == "falling"
    assert not any(
        c.is_fixed for c in wb.benchmark(task, ["scorecard"], bins=path, repeats=1).manual_bins.choices.values()
    )


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({"trend": "falling"}, "The trend falling leaves the values of .* in one bin"),
        ({"edges": [12, 24], "trend": "falling"}, "The trend falling leaves the values of .* in one bin"),
        ({"edges": [12, 48]}, r"under 30 cases.*49\+"),
        ({"edges": [12, 15, 18, 21, 24], "trend": "rising"}, "The trend rising removed edges"),
    ],
)
def test_spoiled_bins_are_reported(task, choice, expected, tmp_path):
    screening = wb.screen(task, bins={"duration": choice})
    assert re.search(expected, screening.summary().loc["duration", "warning"])
    assert re.search(expected, repr(screening["duration"]))
    assert re.search(expected, screening.report(tmp_path).read_text("utf-8"))
    assert re.search(expected, " ".join(wb.fit(task, "scorecard", bins={"duration": choice}).notes))


def test_fit_prints_performance_and_drops_or_names_the_sign_conflict(tmp_path):
    rng = np.random.default_rng(0)
    strong = rng.normal(size=4000)
    weak = 0.7 * strong + 0.7 * rng.normal(size=4000)
    y = (rng.random(4000) < expit(2 * strong - 0.8 * weak)).astype(int)
    pd.DataFrame({"strong": strong, "weak": weak, "y": y}).round(3).to_csv(tmp_path / "loans.csv", index=False)
    arguments = ["fit", str(tmp_path / "loans.csv"), "--target", "y", "--model", "scorecard"]
    arguments += ["--out", str(tmp_path / "card.wbm")]

    refused = CliRunner().invoke(load_app(), [*arguments, "--keep", "weak"])
    assert refused.exit_code == 2
    assert re.search("'weak'.*wrong sign beside 'strong'", refused.output)
    assert not (tmp_path / "card.wbm").exists()

    output = CliRunner().invoke(load_app(), arguments).output
    assert "Dropped 'weak': its coefficient had the wrong sign" in output
    auc = wb.load(tmp_path / "card.wbm").record.performance.loc["auc", "estimate"]
    assert re.search(rf"AUC +{auc:.3f}", output)

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import workbench as wb
from workbench.preprocessing import information_value


@pytest.fixture
def task():
    return wb.datasets.task("german", only=["age", "purpose", "checking"])


def test_each_edit_changes_the_iv_at_once(task, german):
    screening = wb.screen(task)
    age, purpose = screening["age"], screening["purpose"]

    def iv_at(*edges):
        return pytest.approx(information_value(np.searchsorted(edges, german["age"]), german["status"]))

    assert age.set(edges=[25, 35]).iv == iv_at(25, 35)
    assert age.split(50).move(25, 27).iv == iv_at(27, 35, 50)
    assert age.merge(0, 1).iv == screening.summary().loc["age", "iv"] == iv_at(35, 50)
    assert "business, new car" in purpose.regroup(["new car", "business"]).table()["bin"].tolist()
    assert age.reset().iv == wb.screen(task)["age"].iv
    assert list(screening.choices) == ["purpose"]
    with pytest.raises(wb.WorkbenchError, match="neighbouring"):
        age.merge(0, 2)


def test_an_unedited_file_changes_nothing_and_flatters_no_estimate(task, tmp_path):
    first = wb.screen(task)
    first.report(tmp_path)
    assert_frame_equal(wb.screen(task, bins=tmp_path / "bins.toml").bin_table(), first.bin_table())
    plain, given = (wb.benchmark(task, "scorecard", repeats=1, bins=bins) for bins in (None, tmp_path / "bins.toml"))
    assert_frame_equal(plain.predictions, given.predictions)


def test_manual_bins_reach_every_workflow_and_its_report(task, tmp_path):
    bins = {"age": {"edges": [25, 40], "reason": "Policy <b>"}}
    wb.screen(task, bins=bins).report(tmp_path / "screen")
    wb.benchmark(task, "scorecard", bins=bins, repeats=1).report(tmp_path / "benchmark")
    card = wb.fit(task, "scorecard", bins=bins, report=tmp_path / "fit").summary()
    assert card.query("variable == 'age'")["bin"].tolist() == ["≤ 25", "26–40", "41+"]
    for page in (path.read_text(encoding="utf-8") for path in tmp_path.glob("*/report.html")):
        assert all(text in page for text in ("edges at 25, 40", "Policy &lt;b&gt;", "flatter the estimate"))


def test_an_edited_file_is_never_overwritten(task, tmp_path):
    path = tmp_path / "bins.toml"
    wb.screen(task).report(tmp_path)
    wb.screen(task, max_bins=2).report(tmp_path)
    path.write_text(edited := path.read_text().replace('reason = ""', 'reason = "Mine"'))
    with pytest.raises(wb.WorkbenchError, match="your edits"):
        wb.screen(task).report(tmp_path)
    wb.screen(task, bins=path).report(tmp_path)
    assert path.read_text() == edited


def test_leaks_identifiers_and_stand_ins_are_named(simulate):
    table = simulate(rows=1000)
    sex = np.random.default_rng(1).choice(["f", "m"], 1000)
    height = (sex == "m") * 13 + np.random.default_rng(2).normal(165, 7, 1000)
    table = table.assign(id=np.arange(1000), sex=sex, height=height, paid=table["y"] * 9 + table["income"])
    summary = wb.screen(wb.Task(table, "y", protected="sex")).summary()
    assert summary.index[summary["warning"] != ""].tolist() == ["paid", "height"]
    assert "leak" in summary.loc["paid", "warning"]
    assert "'sex'" in summary.loc["height", "warning"]
    assert "identifier" in summary.loc["id", "reason"]


@pytest.mark.parametrize("kind", ["binary", "ordinal", "regression"])
def test_the_test_sample_is_shown_and_never_shapes_the_bins(simulate, kind, tmp_path):
    table, later = simulate(kind), simulate(kind, seed=1).replace({"other": "new"})
    with_test = wb.screen(wb.Task(table, "y", test=later))
    assert with_test["income"].table()["bin"].equals(wb.screen(wb.Task(table, "y"))["income"].table()["bin"])
    with_test.report(tmp_path)
    assert (pd.read_csv(tmp_path / "bins.csv").groupby("variable")["test_rows"].sum() == 400).all()

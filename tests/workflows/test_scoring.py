import gzip
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import workbench as wb
from workbench.io import chunks


@pytest.fixture(scope="module")
def model(simulate):
    return wb.fit(wb.Task(simulate(), "y"), "scorecard")


@pytest.fixture
def new(simulate, monkeypatch):
    monkeypatch.setattr(chunks, "PART_BYTES", 2000)
    monkeypatch.setattr(chunks, "PART_CELLS", 300)
    table = simulate(rows=500, seed=1).round(3).assign(id=[f"{n:05}" for n in range(500)], remark='a "b",\nc')
    table.loc[450, "home"] = "château"
    return table


FORMS = {
    "plain": lambda table: table.drop(columns="remark").to_csv(index=False).encode(),
    "line breaks in cells": lambda table: table.to_csv(index=False).encode(),
    "european": lambda table: table.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n").encode("cp1252"),
    "utf-16": lambda table: table.to_csv(index=False, sep="\t").encode("utf-16"),
    "old mac": lambda table: table.drop(columns="remark").to_csv(index=False, lineterminator="\r").encode(),
    "gzip": lambda table: gzip.compress(table.to_csv(index=False).encode()),
    "dressed": lambda table: (
        f"Loans\n\n{table.rename(columns=str.title).to_csv(index=False)}\nSource: our own books\n".encode()
    ),
    "units": lambda table: table.to_csv(index=False).replace("\n", "\n$,-,,,,\n", 1).encode(),
    "parquet": lambda table: table.to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_file_in_parts_scores_as_the_whole_table_does(form, ending, model, new, tmp_path):
    (tmp_path / "new").write_bytes(FORMS[form](new))
    done = wb.score(model, tmp_path / "new", out := tmp_path / f"scores.{ending}", carry="id")
    found = (
        pd.read_parquet(out)
        if ending == "parquet"
        else pd.read_csv(out, dtype={"id": str, "Id": str}, keep_default_na=False)
    )
    assert found.iloc[:, 0].tolist() == new["id"].tolist()
    assert_frame_equal(found.iloc[:, 1:].astype(object), model.predict(new).astype(object))
    assert (done.rows, done.flags["unseen: home"], done.flags["missing: debt"]) == (500, 1, new["debt"].isna().sum())


@pytest.mark.parametrize(
    ("cell", "message"), [("oops", "'oops' in row 402"), ("1,2", "Row 402 has 6 cells"), ('"1', "Row 402 has a quote")]
)
def test_an_error_in_a_later_part_names_its_row_and_leaves_no_output(cell, message, model, new, tmp_path):
    new = new.drop(columns="remark").astype({"debt": object})
    new.loc[400, "debt"] = "here"
    (tmp_path / "new.csv").write_text(new.to_csv(index=False).replace("here", cell), encoding="utf-8")
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.score(model, tmp_path / "new.csv", tmp_path / "scores.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


def test_a_later_part_keeps_the_first_ones_decimal_mark(simulate, new, tmp_path):
    model = wb.fit(wb.Task(simulate("regression"), "y", only="income"), "linear")
    (tmp_path / "new.csv").write_text("id;income\n1;0,5\n" + "2;1.234\n" * 2000)
    wb.score(model, tmp_path / "new.csv", tmp_path / "scores.csv")
    assert_allclose(
        pd.read_csv(tmp_path / "scores.csv")["predicted"][1:], model.predict({"income": [1234]})["predicted"].item()
    )


def test_the_saved_types_win(tmp_path):
    table = pd.DataFrame({"code": np.tile(["01", "02", "x", "y"], 50), "y": np.tile([0, 1, 0, 0], 50)})
    model = wb.fit(wb.Task(table, "y"), "cart")
    (tmp_path / "new.csv").write_text("code,other\n" + "1,5\n2,oops\n" * 20)
    wb.score(model, tmp_path / "new.csv", tmp_path / "scores.csv")
    assert pd.read_csv(tmp_path / "scores.csv")["predicted"].tolist() == [0, 1] * 20


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("scorecard", {"min_iv": 0.2}),
        ("best_variable", {}),
        ("cart", {"max_depth": 1}),
        ("stepwise_logit", {"criterion": "bic"}),
    ],
)
def test_a_column_that_the_fit_dropped_is_not_needed(name, settings, simulate, tmp_path):
    table = simulate(rows=2000).assign(noise=np.arange(2000) % 7).rename(columns={"income": "net_income"})
    model = wb.load(wb.save(wb.fit(wb.Task(table, "y"), name, settings=settings), tmp_path / "model.wbm"))
    expected = model.predicts(model.schema.encode(table))
    assert "noise" in model.schema.names
    for new in (table.drop(columns="noise"), table.assign(noise="oops").rename(columns={"net_income": "Net income"})):
        new.to_csv(tmp_path / "new.csv", index=False)
        done = wb.score(model, tmp_path / "new.csv", tmp_path / "scores.csv")
        assert_allclose(pd.read_csv(tmp_path / "scores.csv")["probability"], expected)
        assert not [flag for flag in done.flags if "noise" in flag]
        assert "noise" not in wb.validate(model, new).stability().index
    assert "noise" not in wb.export(model, tmp_path / "model.sql").read_text("utf-8")


def test_a_killed_run_leaves_the_earlier_output_whole(model, simulate, tmp_path):
    wb.save(model, tmp_path / "model.wbm")
    header, _, rows = simulate(rows=10_000).to_csv(index=False).partition("\n")
    (tmp_path / "new.csv").write_text(f"{header}\n{rows * 300}")
    (tmp_path / "scores.csv").write_text("earlier")
    command = [sys.executable, "-m", "workbench", "score", "model.wbm", "new.csv", "--out", "scores.csv"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while process.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".workbench-*/*")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode != 0
    assert (tmp_path / "scores.csv").read_text() == "earlier"


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_sheets_key_is_carried_as_it_is_shown(ending, model, tmp_path):
    table = pd.DataFrame({"id": [17, "A-2", 1.5], "income": 0, "debt": 0, "home": "own"})
    table.to_excel(tmp_path / "new.xlsx", index=False, engine="xlsxwriter")
    wb.score(model, tmp_path / "new.xlsx", out := tmp_path / f"scores.{ending}", carry="id")
    assert wb.read_table(out, as_text=["id"])["id"].tolist() == ["17", "A-2", "1.5"]

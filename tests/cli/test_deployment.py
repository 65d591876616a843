import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app


def run(line):
    result = CliRunner().invoke(load_app(), line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


@pytest.fixture
def later(simulate, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    extra = {"id": np.arange(400), "age": 20 + np.arange(400) % 50}
    simulate().assign(**extra).to_csv("loans.csv", index=False)
    (table := simulate(seed=1).assign(**extra, remark=["oops", *range(399)])).to_csv("later.csv", index=False)
    run("fit loans.csv --target y --model scorecard --protected age --out card.wbm")
    return table


def test_the_scores_and_the_query_agree_at_a_moved_cutoff(later, tmp_path):
    run("score card.wbm later.csv --carry id --cutoff 0.2 --out scores.csv")
    run("export card.wbm --carry id --cutoff 0.2 --out card.sql")
    scores = pd.read_csv("scores.csv")
    assert scores["predicted"].tolist() == (scores["probability"] > 0.2).tolist()
    with closing(sqlite3.connect(":memory:")) as connection:
        later.to_sql("data", connection)
        found = pd.read_sql((tmp_path / "card.sql").read_text("utf-8"), connection)
    numbers = ["id", "probability", "predicted", "points"]
    assert_allclose(found[numbers], scores[numbers], atol=1e-9)


def test_a_protected_number_is_banded_as_in_python(later):
    run("validate card.wbm later.csv --out out")
    expected = wb.validate(wb.load("card.wbm"), later).groups()
    assert len(expected) < 10
    assert pd.read_csv("out/groups.csv")["group"].tolist() == expected["group"].tolist()


def test_a_few_rows_get_a_caution(later):
    later.head(5).to_csv("few.csv", index=False)
    assert "With only 5 cases" in run("validate card.wbm few.csv --out out")

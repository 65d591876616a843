"""The commands print the warnings of a model and of its report. The data is simulated."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.models.linear.admission import NO_EVIDENCE
from workbench.workflows.model_warnings import list_model_warnings

FIT_COMMAND = "fit data.csv --target y --out model.wbm --model"


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def collect_warnings(command):
    result = CliRunner().invoke(load_app(), command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return re.findall(r"^Warning: (.*)", result.stdout, re.MULTILINE)


def read_alerts(path):
    return [html.unescape(text) for text in re.findall(r'class="alert">(.*?)</', Path(path).read_text("utf-8"))]


def test_fit_prints_the_warnings_of_its_report(cells):
    cells((0, 380, 20), (1, 320, 80)).to_csv("data.csv", index=False)
    (warning,) = collect_warnings(f"{FIT_COMMAND} scorecard")
    assert "flags nobody" in warning
    assert collect_warnings(f"{FIT_COMMAND} scorecard --report report") == [warning]
    (alert,) = read_alerts("report/report.html")
    assert alert.endswith(warning)


@pytest.mark.parametrize("model", ["scorecard", "burgess"])
def test_fit_warns_if_no_variable_passes(cells, model):
    cells((0, 100, 100), (1, 99, 101)).to_csv("data.csv", index=False)
    warnings = collect_warnings(f"{FIT_COMMAND} {model}")
    assert sum(warning.startswith(f"{NO_EVIDENCE} 'x' enters only") for warning in warnings) == 1


def test_used_leak_is_shown_on_the_card_and_by_score_and_export(simulate):
    table = simulate()
    table["recovered"] = table["y"] * 10 + np.random.default_rng(0).random(len(table))
    table.to_csv("data.csv", index=False)
    collect_warnings(f"{FIT_COMMAND} scorecard --report report")
    for warnings in (
        read_alerts("report/card.html"),
        collect_warnings("score model.wbm data.csv --out scores.csv"),
        collect_warnings("export model.wbm --out model.sql"),
    ):
        assert sum("Suspected leak: 'recovered'" in warning for warning in warnings) == 1

    task = wb.Task(pd.read_csv("data.csv"), "y")
    assert list_model_warnings(wb.fit(task, "scorecard", bins={"recovered": {"selected": False}})) == []

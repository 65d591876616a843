import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest

import workbench as wb

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def folder(simulate, tmp_path_factory):
    table = simulate().rename(columns={"income": "<script>", "debt": HOSTILE})
    table["y"] = table["y"].map({0: "=1+1", 1: "<img src=x>"})
    task = wb.Task(pd.concat([table, table[:3]]), "y", event="<img src=x>", costs=wb.Costs(3, 1))
    return wb.benchmark(task, ["baseline", "logit"], repeats=1, seed=7).report(tmp_path_factory.mktemp("report")).parent


def test_a_browser_shows_it_offline_without_errors_and_with_names_as_text(folder):
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if browser is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed.")
    from playwright.sync_api import sync_playwright

    requests, problems, address = [], [], (folder / "report.html").as_uri()
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        page = playwright.chromium.launch(executable_path=browser, args=flags).new_page()
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.goto(address)
        cells, scripts = page.locator("td").all_inner_texts(), page.locator("script").count()
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert (problems, scripts) == ([], 0)
    assert {"<script>", HOSTILE} <= set(cells)
    assert len(widths) == 10
    assert min(widths) > 100


def test_it_opens_with_the_finding_and_says_how_to_repeat_the_run(folder):
    html, run = (folder / "report.html").read_text(encoding="utf-8"), json.loads((folder / "run.json").read_text())
    order = [
        "logit leads",
        "The data",
        "duplicates of an earlier row, in every input and the target: 3 rows",
        "The ranking",
    ]
    order += ["ROC curve", "Forecasts at the cut-off", "Cut-off table", run["data"]["sha256"]]
    places = [html.index(text) for text in order]
    assert places == sorted(places)
    assert (run["seed"], run["task"]["costs"]["false_negative"], run["versions"]["numpy"]) == (7, 3, np.__version__)


def test_the_tables_have_their_layout_and_no_formulas(folder):
    rows, summary = pd.read_csv(folder / "predictions.csv"), pd.read_csv(folder / "summary.csv")
    assert list(rows) == ["row", "model", "repeat", "fold", "truth", "probability", "predicted"]
    assert list(summary)[:4] == ["model", "auc", "auc_low", "auc_high"]
    assert set(rows["truth"]) == {"'=1+1", "<img src=x>"}


@pytest.mark.parametrize("kind", ["binary", "multiclass", "ordinal", "regression"])
@pytest.mark.parametrize("split", ["loo", "632+", "time"])
def test_every_kind_and_design_gets_a_report(simulate, tmp_path, kind, split):
    table = simulate(kind, 90).assign(day=pd.date_range("2023-01-01", periods=90, freq="5D"), w=np.arange(90) % 3 + 0.5)
    task = wb.Task(table, "y", time="day", test_from="2024-01-01", weight="w")
    result = wb.benchmark(task, ["baseline", "best_variable"], split=split, repeats=5 if split == "632+" else None)
    html = result.report(tmp_path).read_text(encoding="utf-8")
    assert f"{result.finding.leader} leads" in html
    assert "On the test sample" in html
    assert ">nan" not in html

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.report.text import number
from workbench.workflows.fta import verdict as fta_verdict
from workbench.workflows.verdict import finding_sentences

MODELS = ["baseline", "logit", "scorecard"]
OPTIONS = {"repeats": 1, "jobs": 1}


@pytest.fixture(scope="module")
def loans(simulate):
    """Simulated loans whose `recoveries` is above 0 only after a default."""
    table = simulate(rows=600)
    rng = np.random.default_rng(1)
    return table.assign(recoveries=table["y"] * (rng.random(600) < 0.7) * rng.exponential(500, 600))


def test_verdict_opens_with_suspects_and_recommends_nothing(loans):
    result = wb.benchmark(wb.Task(loans, "y"), MODELS, **OPTIONS)
    excluded = wb.benchmark(wb.Task(loans, "y", exclude="recoveries"), MODELS, **OPTIONS)
    leader = result.finding.leader
    expected = excluded.summary("auc").loc[leader, "auc"]
    assert result.evaluate_without_leaks().summary("auc").loc[leader, "auc"] == expected
    sentences = finding_sentences(result)
    assert sentences[0].startswith("Suspected leak: 'recoveries'")
    assert f"{leader} has AUC {number(expected)}" in sentences[1]
    assert "--confirm-predictor" in sentences[2]
    assert "the one to use" not in " ".join(sentences)
    assert result.recommended is None
    assert not result.summary("auc")["recommended"].any()
    assert "recoveries" in repr(result)
    with pytest.raises(wb.WorkbenchError, match=r"'recoveries'.*--confirm-predictor"):
        result.model()
    assert "'recoveries'" in result.model("logit").notes[-1]
    assert excluded.model().name == excluded.recommended


def test_confirmed_predictor_restores_the_recommendation(loans):
    result = wb.benchmark(wb.Task(loans, "y", confirm_predictor="recoveries"), MODELS, **OPTIONS)
    assert result.summary("auc")["recommended"].sum() == 1
    assert "recoveries" in result.model().schema.names
    assert "leak" not in " ".join(finding_sentences(result))


@pytest.mark.parametrize("split_options", [{"repeats": 1}, {"split": "632", "repeats": 3}, {"split": "holdout"}])
def test_rerun_with_manual_bins_keep_and_a_test_sample(loans, split_options):
    task = wb.Task(loans[:450], "y", keep="recoveries", test=loans[450:])
    result = wb.benchmark(task, "scorecard", bins={"recoveries": {"edges": [1, 300]}}, jobs=1, **split_options)
    rerun = result.evaluate_without_leaks()
    assert rerun.task.inputs == ["income", "debt", "home"]
    assert rerun.task.fingerprint != task.fingerprint
    assert 0.6 < rerun.summary("auc")["test_auc"].item() < result.summary("auc")["test_auc"].item()


def test_verdict_when_the_suspect_is_the_only_input(loans):
    result = wb.benchmark(wb.Task(loans, "y", only="recoveries"), "logit", **OPTIONS)
    assert "No other input is left" in finding_sentences(result)[1]


def test_fit_warns_and_saves_the_note(loans, tmp_path, caplog):
    model = wb.fit(wb.Task(loans, "y"), "logit", jobs=1)
    assert "Suspected leak: 'recoveries'" in caplog.text
    assert "'recoveries'" in wb.load(wb.save(model, tmp_path / "model.wbm")).notes[-1]


def test_screening_does_not_say_that_a_suspect_passes(loans):
    assert "suspected leak" in wb.screen(wb.Task(loans, "y")).summary().loc["recoveries", "reason"]


def test_fta_opens_with_suspects(loans):
    result = wb.fta(wb.Task(loans, "y", costs=wb.Costs(1, 2)), repeats=1, jobs=1)
    sentences = fta_verdict.finding_sentences(result)
    assert "'recoveries'" in sentences[0]
    assert sentences[1].startswith("Without 'recoveries'")
    with pytest.raises(wb.WorkbenchError, match="'recoveries'"):
        result.model()
    assert "'recoveries'" in result.model("kpclr").notes[-1]


@pytest.mark.parametrize("is_confirmed", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        "benchmark data.csv --target y --models baseline,logit --repeats 1 --out output",
        "screen data.csv --target y --out output",
        "fit data.csv --target y --model logit --out model.wbm --report output",
        "study study.toml --threads --out output",
    ],
)
def test_commands_name_suspects_until_confirmed(loans, command, is_confirmed, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    loans.to_csv("data.csv", index=False)
    study = 'models = ["logit", "baseline"]\nrepeats = 1\n[datasets.a]\nfile = "data.csv"\ntarget = "y"\n'
    arguments = [*command.split(), "--jobs", "1"]
    if is_confirmed:
        study += 'confirm_predictor = ["recoveries"]\n'
        if arguments[0] != "study":
            arguments += ["--confirm-predictor", "recoveries"]
    (tmp_path / "study.toml").write_text(study, encoding="utf-8")
    result = CliRunner().invoke(load_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert ("Suspected leak: 'recoveries'" in result.stdout + caplog.text) is not is_confirmed
    page = (tmp_path / "output" / "report.html").read_text(encoding="utf-8")
    opening = page.partition('<section class="finding">')[2].partition("</p>")[0]
    assert ("Suspected leak" in opening) is not is_confirmed
    if arguments[0] == "benchmark":
        assert pd.read_csv("output/summary.csv")["recommended"].sum() == is_confirmed
        assert ("<small>recommended</small>" in page) is is_confirmed

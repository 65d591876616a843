import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app


@pytest.fixture
def run(tmp_path, monkeypatch, german):
    monkeypatch.chdir(tmp_path)
    german.to_csv("loans.csv", index=False)
    return lambda line: CliRunner().invoke(load_app(), shlex.split(line), catch_exceptions=False)


def test_the_main_job_runs_from_any_folder(tmp_path):
    command = [sys.executable, "-m", "workbench", "benchmark", "--repeats", "1", "--out", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace", check=True)
    assert "report.html" in done.stdout
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        ".folds",
        "predictions.csv",
        "report.html",
        "run.json",
        "summary.csv",
    ]
    auc = pd.read_csv(tmp_path / "out" / "summary.csv", index_col="model")["auc"]
    assert auc["baseline"] == 0.5
    assert auc[["logit", "scorecard", "kpclr"]].between(0.75, 0.81).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("loans.csv --target staus --event bad", "did you mean 'status'?"),
        ("loans.csv --target status --event awful", "'bad' (300 rows) and 'good' (700 rows)"),
        ("loans.csv --target status --ignore-label bad", "only one class"),
        ("empty.csv --target status", "empty"),
        ("absent.csv --target status", "no such file"),
        ("loans.csv", "--target"),
        ("--models scorcard", "did you mean 'scorecard'?"),
        ("--models linear", "does not serve a binary task"),
        ("--set kpclr.gama=3", "did you mean 'gamma'?"),
        ("--set scorecard.max_bins=abc", "takes a number"),
        ("--models baseline,kpclr --set kpclr.gamma=-1", "gamma must be above 0"),
        ("--folds 1", "at least 2"),
        ("--split loo --folds 3", "--folds does not apply"),
        ("--cost-fn 0", "above 0"),
        ("--jobs 0", "at least 1"),
        ("--seed -1", "--seed"),
    ],
)
def test_a_users_error_is_one_line_with_exit_code_2_and_no_output(run, tmp_path, arguments, message):
    (tmp_path / "empty.csv").touch()
    done = run(f"benchmark {arguments} --out out")
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    left = [path.name for path in tmp_path.rglob("*.*") if ".folds" not in path.parts]  # Finished folds are kept.
    assert sorted(left) == ["empty.csv", "loans.csv"]


def test_options_equal_their_python_twins(run, german, tmp_path):
    table = german.assign(**{"w": 1 + np.arange(1000) % 3, "a, b": np.arange(1000).astype(str)})
    table.loc[5, "a, b"] = "stray"
    table.to_csv("mixed.csv", sep=";", index=False)
    done = run(
        "benchmark mixed.csv --target status --event bad --exclude 'a, b' --exclude job,housing --protected age "
        "--categorical residence --weight w --cost-fn 4 --models rough=scorecard,logit --set rough.max_bins=3 "
        "--folds 3 --repeats 1 --seed 5 --out out"
    )
    columns = {"exclude": ["a, b", "job", "housing"], "protected": "age", "categorical": "residence", "weight": "w"}
    task = wb.Task(table, "status", event="bad", costs=wb.Costs(4, 1), **columns)
    twin = wb.benchmark(task, ["rough=scorecard", "logit"], settings={"rough.max_bins": 3}, folds=3, repeats=1, seed=5)
    assert done.exit_code == 0
    summary = pd.read_csv("out/summary.csv", index_col="model")
    np.testing.assert_allclose(summary[["auc", "cost_low"]], twin.summary()[["auc", "cost_low"]])
    assert json.loads((tmp_path / "out" / "run.json").read_text())["data"]["sha256"] == task.fingerprint


def test_evaluate_judges_a_column(run):
    done = run("evaluate loans.csv --target status --event bad --score duration --score amount --out out")
    assert "duration leads, with AUC 0.629 (95% interval 0.592 to 0.666)" in done.stdout
    assert pd.read_csv("out/summary.csv")["model"].tolist() == ["duration", "amount"]


def test_models_and_datasets_list_what_is_there(run):
    assert all(name in run("models").stdout for name in ("scorecard", "kpclr", "gamma*"))
    assert "lending_club" in run("datasets").stdout


@pytest.mark.parametrize("name", ["cases.csv", "cases.parquet"])
def test_a_written_table_reads_back_the_same(run, name):
    assert run(f"datasets simulated_fta --rows 50 --seed 3 --out {name}").exit_code == 0
    np.testing.assert_array_equal(wb.read_table(name), wb.datasets.simulate_fta(50, seed=3))


def test_only_keeps_a_columns_type_in_any_letter_case(run):
    assert run("benchmark loans.csv --target STATUS --event bad --only Amount --models logit --out out").exit_code == 0
    assert pd.read_csv("out/summary.csv")["auc"].item() == pytest.approx(0.555, abs=0.005)


def test_screen_then_fit_with_edited_bins(run, tmp_path, german):
    task = "loans.csv --target status --event bad --only age,duration,checking"
    assert run(f"screen {task} --top 50% --special=12 --out out").exit_code == 0
    assert pd.read_csv("out/variables.csv").query("selected")["variable"].tolist() == ["checking", "duration"]
    assert "code 12" in pd.read_csv("out/bins.csv")["bin"].tolist()
    (tmp_path / "out" / "bins.toml").write_text("[Age]\nedges = [30]\n")
    assert run(f"fit {task} --model scorecard --bins out/bins.toml --out loans.wbm").exit_code == 0
    assert wb.load("loans.wbm").summary().query("variable == 'age'")["bin"].tolist() == ["≤ 30", "31+"]


def test_fta_runs_on_simulated_cases_and_demands_both_costs_of_a_file(run):
    assert "simulated" in run("fta --repeats 1 --out out").stdout
    assert pd.read_csv("out/summary.csv")[["tn", "fp", "fn", "tp"]].sum(axis=1).tolist() == [500] * 3
    assert "policy choice" in run("fta loans.csv --target status --event bad --cost-fn 5 --out out").stderr


def test_from_a_file_to_a_deployed_and_validated_model(run, german):
    german.assign(key=range(1000), month=["2024-01", "2024-02"] * 500).to_csv("loans.csv", index=False, sep=";")
    for line in [
        "fit loans.csv --target status --event bad --protected age --model scorecard --out card.wbm",
        "score card.wbm loans.csv --carry key --cutoff 20% --grades --out scores.csv",
        "export card.wbm --to sql --dialect postgres --table loans --out card.sql",
        "export card.wbm --data loans.csv --out card.xlsx",
        "validate card.wbm loans.csv --time month --out later",
        "validate scores.csv --score points --higher-is-safer points --grade grade --reference scores.csv --out other",
    ]:
        assert run(line).exit_code == 0, line
    assert pd.read_csv("scores.csv")["predicted"].eq("bad").mean() == pytest.approx(0.2, abs=0.01)
    assert set(pd.read_csv("later/groups.csv")["protected"]) == {"age"}
    assert pd.read_csv("other/stability.csv")["index"].max() == 0
    for line, message in [
        ("score card.wbm scores.csv --out again.csv", "lacks columns"),
        ("score card.wbm loans.csv --out loans.csv", "is an input"),
        ("score loans.csv loans.csv --out again.csv", "not a model file"),
        ("validate loans.csv --out later", "Give MODEL DATA"),
    ]:
        assert (result := run(line)).exit_code == 2
        assert message in result.output


@pytest.mark.parametrize(
    "options",
    [
        "--exclude NOTES",
        "--protected NOTES --fold-column MY_FOLD",
        "--categorical NOTES --score AGE --score-cutoff AGE=30",
        "--group NOTES",
    ],
)
def test_every_option_takes_a_column_in_other_letter_case(options, run, german):
    rows = np.arange(len(german))
    table = german[["status", "age", "duration"]].assign(notes=np.where(rows == 7, "oops", rows % 300 + 0.5))
    table.assign(my_fold=rows % 3).to_csv("notes.csv", index=False)
    found = []
    for spelt in (options, options.lower()):
        done = run(f"benchmark notes.csv --target STATUS --event bad --models logit --out out {spelt}")
        assert done.exit_code == 0, done.output
        found.append(pd.read_csv("out/summary.csv"))
    pd.testing.assert_frame_equal(*found)


def test_columns_that_differ_only_in_letter_case_stay_apart(run, german):
    german[["status", "age"]].assign(AGE=german["duration"] + 0.5).to_csv("two.csv", index=False)
    run("fit two.csv --target status --event bad --model logit --exclude age --categorical age --out two.wbm")
    assert wb.load("two.wbm").schema.types == {"AGE": "number"}


def test_screen_keeps_a_weak_variable_on_request(run):
    assert run("screen loans.csv --target status --event bad --keep job --out out").exit_code == 0
    row = pd.read_csv("out/variables.csv").set_index("variable").loc["job"]
    assert (row["selected"], row["reason"]) == (True, "It was named to be kept.")

"""The notes, verdict and warnings of `validate`, in the terminal and the report."""

from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.workflows.leak_messages import describe_unresolved_leaks, format_model_leak_warnings


@pytest.fixture(scope="module")
def model(simulate):
    return wb.fit(wb.Task(simulate(rows=1000), "y"), "logit")


@pytest.fixture
def run_validate(tmp_path, monkeypatch):
    """Run the command, and return its output and the report's HTML."""
    monkeypatch.chdir(tmp_path)

    def run_command(model, table, *options):
        table.to_csv("rows.csv", index=False)
        model_arguments = [] if model is None else [str(wb.save(model, "model.wbm"))]
        result = CliRunner().invoke(load_app(), ["validate", *model_arguments, "rows.csv", "--out", "out", *options])
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split()), Path("out/report.html").read_text("utf-8")

    return run_command


def test_note_names_the_missing_population_rate(simulate):
    model = wb.fit(wb.Task(simulate(), "y", population_rate=0.03), "logit")
    table = simulate(seed=1)
    assert wb.validate(model, table).notes[0].startswith("The model was fitted with --population-rate 0.03. Without")
    assert not wb.validate(model, table, population_rate=0.03).notes


def test_verdict_names_the_unstable_variables(model, simulate, run_validate):
    table = simulate(rows=1000, seed=1).drop(columns="y")
    output, _ = run_validate(model, table.assign(income=table["income"] + 1.2, debt=table["debt"] + 1.5))
    assert "Red: stability of the variables ('debt' and 'income')." in output


def test_verdict_without_lights_names_the_group_table(simulate, run_validate):
    table = simulate()
    options = ["--score", "debt", "--target", "y", "--score-cutoff", "0"]
    output, _ = run_validate(None, table, *options, "--protected", "home")
    assert "No check could be given a light. Results by protected group ('home') are in the report" in output
    output, _ = run_validate(None, table, *options)
    assert "protected group" not in output


def test_suspected_leak_is_a_warning(simulate, run_validate):
    def simulate_leak(seed):
        table = simulate(rows=600, seed=seed)
        rng = np.random.default_rng(seed)
        return table.assign(recoveries=table["y"] * (rng.random(600) < 0.7) * rng.exponential(500, 600))

    output, page = run_validate(wb.fit(wb.Task(simulate_leak(1), "y"), "logit"), simulate_leak(2))
    assert "Warning: Suspected leak: 'recoveries'" in output
    assert '<p class="alert">Suspected leak: &#39;recoveries&#39;' in page
    assert "No alarm" in page
    assert '<section class="finding untested">' in page
    confirmed = wb.fit(wb.Task(simulate_leak(1), "y", confirm_predictor="recoveries"), "logit")
    assert not wb.validate(confirmed, simulate_leak(2)).warnings


def test_leak_warning_covers_only_used_columns():
    notes = describe_unresolved_leaks(["fee's", "recoveries"])
    assert not format_model_leak_warnings(notes, {"fee", "income"})
    assert format_model_leak_warnings(notes, {"fee's"})[0].startswith('Suspected leak: "fee\'s" may')
    truncated_notes = describe_unresolved_leaks([f"x{index}" for index in range(20)])
    assert format_model_leak_warnings(truncated_notes, {"x19"}) == truncated_notes


@pytest.mark.parametrize(
    ("shift", "seed", "expected"), [(0, 1, "green"), (0.4, 1, "amber"), (2, 1, "red"), (0, 0, "untested")]
)
def test_finding_has_the_colour_of_the_worst_light(model, simulate, tmp_path, shift, seed, expected):
    table = simulate(rows=1000, seed=seed).drop(columns="y")
    page = wb.validate(model, table.assign(debt=table["debt"] + shift)).report(tmp_path).read_text("utf-8")
    assert f'<section class="finding {expected}">' in page

import re
import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.core.column_checks.identifiers import is_identifier

LABEL_PATTERN = re.compile(r"zq\d|@example", re.IGNORECASE)


def simulate_people(row_count=2400):
    """Simulate one informative number, 400 repeated names and 120 repeated e-mail addresses."""
    rng = np.random.default_rng(0)
    income = rng.normal(size=row_count)
    names = [f"Ann Zq{index % 400}" for index in range(row_count)]
    names[:2] = ["ANN ZQ0", "Ann Zq1."]
    return pd.DataFrame(
        {
            "income": income,
            "holder": names,
            "login": [f"person{index}@example.com" for index in rng.integers(120, size=row_count)],
            "bad": 1 * (rng.random(row_count) < expit(-2 * income)),
        }
    )


@pytest.mark.parametrize(
    ("name", "pattern", "level_count", "case_count", "expected"),
    [
        ("login", "a{}@example.com", 3, 10_000, True),
        ("CustomerName", "Ann {}", 21, 10_000, True),
        ("customer_id", "C{}", 400, 100_000, True),
        ("holder", "Ann {}", 400, 2400, True),
        ("address", "type {}", 4, 100, False),
        ("state_name", "S{}", 50, 300, False),
        ("branch_id", "B{}", 80, 10_000, False),
        ("postcode", "P{}", 800, 40_000, False),
    ],
)
def test_is_identifier(name, pattern, level_count, case_count, expected):
    assert is_identifier(name, [pattern.format(index) for index in range(level_count)], case_count) is expected


@pytest.mark.parametrize(
    "command",
    [
        "screen people.csv --target bad --out output",
        "screen people.csv --target bad --no-infer-group --out output",
        "screen people.csv --target bad --no-infer-group --exclude holder --out output",
        "benchmark people.csv --target bad --no-infer-group --models baseline,logit --repeats 1 --jobs 1 --out output",
        "fit people.csv --target bad --no-infer-group --model scorecard --set scorecard.min_iv=1"
        " --out m --report output",
        "fit people.csv --target bad --no-infer-group --model lasso --set lasso.penalty=0.1 --out m --report output",
        "validate people.csv --target bad --score income --reference people.csv --out output",
    ],
)
def test_outputs_list_no_identifier_labels(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate_people().to_csv("people.csv", index=False)
    result = CliRunner().invoke(load_app(), command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert not LABEL_PATTERN.search(result.output)
    for path in (tmp_path / "output").glob("[!.]*"):
        text = re.sub(r"base64,[^\"]*", "", path.read_text(encoding="utf-8"))
        assert not LABEL_PATTERN.search(text), path.name
    assert "login" in (tmp_path / "output" / "report.html").read_text(encoding="utf-8")


def test_bins_file_without_identifier_groups_gives_same_bins(tmp_path):
    task = wb.Task(simulate_people(), "bad", infer_group=False)
    assert any("'login' looks like an identifier" in note for note in task.notes)
    screening = wb.screen(task)
    screening.report(tmp_path)
    table = screening.bin_table()
    assert table.query("variable == 'login'")["bin"].str.removesuffix(" levels").astype(int).sum() == 120
    pd.testing.assert_frame_equal(wb.screen(task, bins=tmp_path / "bins.toml").bin_table(), table)


@pytest.mark.parametrize(("effect", "options"), [(2, {}), (0, {"categorical": ["postcode"]})])
def test_real_many_level_category_keeps_its_groups(effect, options, tmp_path):
    rng = np.random.default_rng(0)
    codes = np.arange(2400) % 150
    table = pd.DataFrame({"postcode": [f"P{code}" for code in codes]})
    table["bad"] = 1 * (rng.random(len(codes)) < expit(effect * (codes % 3 - 1)))
    wb.screen(wb.Task(table, "bad", **options)).report(tmp_path)
    groups = tomllib.loads((tmp_path / "bins.toml").read_text(encoding="utf-8"))["postcode"]["groups"]
    assert {level for group in groups for level in group} == set(table["postcode"])

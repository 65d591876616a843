"""Control characters in users' text are shown as text."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import workbench as wb
from workbench.cli import load_app
from workbench.core.escaping import escape_control_characters

CONTROL_CHARACTERS = "\x1b\x07\x9b\u202e"
NAME = "a\x1b]0;title\x07\x9b2J\u202eb"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no control character in a file name.")


@pytest.fixture
def table(simulate):
    table = simulate().rename(columns={"income": f"x{NAME}"}).assign(**{f"constant{NAME}": 1})
    return table.assign(y=table["y"].map({0: "good", 1: NAME}), home=table["home"].replace("rent", NAME))


def assert_escaped(text):
    assert not set(text) & set(CONTROL_CHARACTERS)
    assert r"\x1b" in text


def test_no_command_prints_a_control_character(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.to_parquet(f"{NAME}.parquet", index=False)
    task = [f"{NAME}.parquet", "--target", "y", "--event", NAME]
    for expected_code, *arguments in [
        (0, "screen", *task, "--out", "out"),
        (0, "benchmark", *task, "--models", f"{NAME}=logit", "--repeats", "1", "--out", NAME),
        (0, "fit", *task, "--model", "scorecard", "--out", f"{NAME}.wbm"),
        (0, "score", f"{NAME}.wbm", f"{NAME}.parquet", "--out", f"scores{NAME}.csv"),
        (0, "export", f"{NAME}.wbm", "--out", f"{NAME}.sql"),
        (0, "validate", f"{NAME}.wbm", f"{NAME}.parquet", "--out", NAME),
        (0, "datasets", "german", "--out", f"german{NAME}.csv"),
        (2, "screen", f"missing{NAME}.csv", "--out", "out"),
        (2, "screen", "a.csv", "\x1b[2J\x9b.csv", "--out", "out"),
        (2, "screen", "--\x1b[2J\x9b"),
    ]:
        result = CliRunner().invoke(load_app(), arguments, catch_exceptions=False)
        assert result.exit_code == expected_code, result.output
        assert_escaped(result.output)


def test_representations_errors_and_log_messages_are_escaped(table, tmp_path, caplog):
    task = wb.Task(table, "y", event=NAME)
    screening = wb.screen(task)
    tree = wb.fit(task, "cart")
    for result in (screening, screening["home"], tree.rules(), tree.estimator.tree_):
        assert_escaped(repr(result))
    assert NAME in screening.summary().index[0] + screening.summary().index[1]
    with pytest.raises(wb.WorkbenchError) as error:
        wb.load(tmp_path / NAME)
    assert_escaped(str(error.value))
    wb.save(wb.fit(wb.Task(table.head(100), "y", event=NAME), "kpclr"), tmp_path / NAME)
    assert_escaped("".join(caplog.messages))


def test_a_librarys_warning_is_escaped():
    code = "import sys, warnings, workbench.cli as cli\n"
    code += "cli.load_app = lambda: lambda prog_name: warnings.warn(sys.argv[1]); cli.main()"
    assert_escaped(
        subprocess.run([sys.executable, "-c", code, NAME], capture_output=True, text=True, check=True).stderr
    )


@given(st.text())
def test_escaping_changes_only_unprintable_text(text):
    escaped = escape_control_characters(text)
    assert all(character == "\n" or character >= " " for character in escaped)
    assert escape_control_characters(escaped) == escaped
    assert escaped == text or not text.isprintable()

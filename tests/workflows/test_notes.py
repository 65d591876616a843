import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from workbench.cli import load_app
from workbench.workflows.notes import MAX_SHOWN, abridge_notes


@given(st.lists(st.text(max_size=10), max_size=40))
def test_short_lists_are_unchanged_and_long_lists_are_counted(notes):
    shown = abridge_notes(notes)
    if len(notes) <= MAX_SHOWN:
        assert shown == notes
    else:
        assert len(shown) <= MAX_SHOWN
        assert shown[-1] == f"All {len(notes)} notes are in notes.csv."


def test_a_rare_kind_of_note_is_still_shown():
    notes = [*(f"Column 'x{index}' has {index} gaps." for index in range(50)), "Rows were weighted."]
    assert abridge_notes(notes)[:2] == ["Column 'x0' has 0 gaps. (49 more like this.)", "Rows were weighted."]


@pytest.mark.parametrize(
    "command",
    [
        "benchmark data.csv --target y --models logit --repeats 1 --out output",
        "screen data.csv --target y --out output",
        "fit data.csv --target y --model logit --out model.wbm --report output",
    ],
)
def test_long_list_becomes_a_count_and_a_csv_file(simulate, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulate().assign(**{f"constant{index}": 1 for index in range(40)}).to_csv("data.csv", index=False)
    arguments = [*command.split(), "--jobs", "1"]
    result = CliRunner().invoke(load_app(), arguments, catch_exceptions=False)
    for text in (result.output, (tmp_path / "output" / "report.html").read_text(encoding="utf-8")):
        assert text.count("was left out because") == 1
        assert "39 more like this" in text
        assert "notes.csv" in text
    assert pd.read_csv("output/notes.csv")["text"].str.contains("was left out because").sum() == 40
    CliRunner().invoke(load_app(), [*arguments, "--only", "income"], catch_exceptions=False)
    assert not (tmp_path / "output" / "notes.csv").exists()

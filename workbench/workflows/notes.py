"""Long lists of notes and warnings: a count where they are shown, and all of them in a CSV file."""

import re
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from workbench.core.errors import counted
from workbench.core.redaction import QUOTED_TEXT
from workbench.io.output import StagedReport
from workbench.io.writers import write_csv

NOTES_FILE = "notes.csv"
MAX_SHOWN = 12

_NUMBER = re.compile(r"-?\d[\d,.]*")


def abridge_notes(notes: Sequence[str], noun: str = "note", location: str = NOTES_FILE) -> list[str]:
    """Return `notes`, or past `MAX_SHOWN` the first of each kind with the number of others.

    Parameters
    ----------
    notes : sequence of str
        Notes are of one kind if they differ only in quoted text and numbers.
    noun : str, default="note"
        What the last line calls them.
    location : str, default="notes.csv"
        Where the last line says that all of them are.

    Examples
    --------
    >>> abridge_notes([f"Column 'x{index}' is empty." for index in range(40)])
    ["Column 'x0' is empty. (39 more like this.)", 'All 40 notes are in notes.csv.']
    """
    if len(notes) <= MAX_SHOWN:
        return list(notes)
    notes_by_kind = defaultdict(list)
    for note in notes:
        notes_by_kind[_NUMBER.sub("", QUOTED_TEXT.sub("", note))].append(note)
    lines = [
        f"{first} ({len(others):,} more like this.)" if others else first for first, *others in notes_by_kind.values()
    ]
    return [*lines[: MAX_SHOWN - 1], f"All {counted(len(notes), noun)} are in {location}."]


def write_notes(report: StagedReport, notes: Sequence[str], warnings: Sequence[str]) -> None:
    """Add `NOTES_FILE` to `report` if `abridge_notes` shortens either list."""
    if max(len(notes), len(warnings)) > MAX_SHOWN:
        kinds = ["warning"] * len(warnings) + ["note"] * len(notes)
        write_csv(pd.DataFrame({"kind": kinds, "text": [*warnings, *notes]}), report.add_file(NOTES_FILE))

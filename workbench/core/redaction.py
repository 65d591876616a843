"""Removal of a column's labels from notes."""

import re
from collections.abc import Collection, Iterable, Set

REDACTED = "redacted"

# Notes quote names, terms and labels with `repr`. An apostrophe inside a word opens no quotation.
QUOTED_TEXT = re.compile(r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_REPEATED_PLACEHOLDER = re.compile(rf"('(?:[^']*\[)?{REDACTED}\]?')(?:(?:,| and| as) \1)+")


def redact_notes(notes: Iterable[str], column_names: Collection[str], redacted_names: Set[str]) -> list[str]:
    """Replace the quoted labels in each note that quotes a redacted column or one of its terms.

    Parameters
    ----------
    notes : iterable of str
    column_names : collection of str
        The names of all columns. They stay, as do the terms of the columns that are not redacted.
    redacted_names : set of str

    Returns
    -------
    list of str

    Examples
    --------
    >>> redact_notes(["Dropped: 'home[own]', 'name[Ann]' and 'name[Bo]'."], ["home", "name"], {"name"})
    ["Dropped: 'home[own]', 'name[redacted]'."]
    """
    if not redacted_names:
        return list(notes)
    names = set(column_names)

    def redact_quoted_text(match: re.Match[str]) -> str:
        text = _unquote(match[0])
        column = _find_column(text, names)
        if column is None:
            return repr(REDACTED)
        if column in redacted_names and text != column:
            return repr(f"{column}[{REDACTED}]")
        return match[0]

    def redact_note(note: str) -> str:
        columns = {_find_column(_unquote(quoted), names) for quoted in QUOTED_TEXT.findall(note)}
        if columns.isdisjoint(redacted_names):
            return note
        return _REPEATED_PLACEHOLDER.sub(r"\1", QUOTED_TEXT.sub(redact_quoted_text, note))

    return [redact_note(note) for note in notes]


def _find_column(text: str, column_names: Set[str]) -> str | None:
    """Return the column that `text` names, alone or as the term `column[level]`."""
    prefixes = [text[: match.start()] for match in re.finditer(r"\[", text)]
    return next((name for name in (text, *reversed(prefixes)) if name in column_names), None)


def _unquote(quoted: str) -> str:
    """Invert `repr`."""
    return quoted[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")

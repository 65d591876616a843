"""Name a file's columns, and find those that add nothing."""

from collections.abc import Iterator, Sequence

import pandas as pd

from workbench.core.cells.frames import column_names, describe_repeated_columns, find_repeated_columns
from workbench.core.cells.text import holds
from workbench.core.errors import OptionError, counted, listing
from workbench.core.spelling import cell_text
from workbench.io.context import ReadContext


def iter_named_chunks(
    chunks: Iterator[pd.DataFrame], headings: Sequence[str], context: ReadContext
) -> Iterator[pd.DataFrame]:
    """Yield `chunks` with distinct column names, and then set `context.redundant_columns`.

    A column with a name is never redundant for being empty: a file to be scored may have no value for it.
    """
    given_names = [cell_text(name) for name in context.options.column_names or ()]
    headings = [cell_text(heading) for heading in headings]
    if given_names:
        _check_given_names(given_names, len(headings))
        headings = given_names + [""] * (len(headings) - len(given_names))
    texts = [heading or f"column {position}" for position, heading in enumerate(headings, 1)]
    names = column_names(texts)
    unnamed = [name for name, heading in zip(names, headings, strict=True) if not heading]
    if not (context.options.has_header or given_names):
        unnamed = []  # With --no-header, positions are the names.
    originals = find_repeated_columns(texts, names)

    empty = [name for name in unnamed if given_names or name not in context.column_types]
    copies = [name for name in originals if name not in context.column_types]
    for chunk in chunks:
        chunk = chunk.set_axis(names, axis="columns")
        empty = [name for name in empty if holds(chunk[name], "").all()]
        copies = [name for name in copies if chunk[name].equals(chunk[originals[name]])]
        if given_names and empty != unnamed:
            raise _make_name_count_error(len(given_names), len(names))
        yield chunk

    context.redundant_columns = empty + copies
    if empty:
        context.add_note(f"Skipped {counted(len(empty), 'empty column')}.")
    if len(empty) < len(unnamed):
        filled = pd.Index(unnamed).drop(empty)
        context.add_note(f"Named {listing(filled)} by position, for want of a heading.")
    for note in describe_repeated_columns(originals, copies):
        context.add_note(note)


def _check_given_names(names: list[str], column_count: int) -> None:
    """Allow one name too few, for the empty column after a trailing delimiter."""
    if not all(names) or len(set(names)) < len(names):
        raise OptionError(f"--column-names must be distinct and not empty; got {listing(names)}.")
    if len(names) not in (column_count, column_count - 1):
        raise _make_name_count_error(len(names), column_count)


def _make_name_count_error(name_count: int, column_count: int) -> OptionError:
    return OptionError(
        f"--column-names has {counted(name_count, 'name')} but the file has {counted(column_count, 'column')}; "
        "give one name per column, or pass --delimiter."
    )

"""Any kind of table as a pandas frame."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from workbench.core.cells.arrow import convert_arrow_table
from workbench.core.cells.numbers import EXACT_BELOW
from workbench.core.errors import DataError, listing
from workbench.core.spelling import cell_text


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas, Polars or Arrow table, or a dict of columns, with plain names and a fresh index.

    >>> as_frame({" age ": [31, 45], 7: ["a", "b"]}).columns.tolist()
    ['age', '7']
    """
    if isinstance(table, pd.DataFrame):
        frame = table.copy(deep=False)
    elif isinstance(table, Mapping):
        frame = _from_columns(table)
    elif hasattr(table, "__arrow_c_stream__") and hasattr(table, "columns"):
        # Polars's own export avoids string views, which pandas cannot take.
        frame = convert_arrow_table(pa.table(table.to_arrow() if hasattr(table, "to_arrow") else table))
    else:
        raise DataError(
            f"Expected a table but got {type(table).__name__}; pass a pandas, Polars or Arrow table "
            "or a dict of columns, or open a file with read_table."
        )
    frame.index = pd.RangeIndex(len(frame))
    headings = frame.columns.tolist()
    if (names := column_names(headings)) != headings or frame.columns.name is not None:
        frame.columns = names  # Making an index costs a tenth of the time that scoring one row takes.
        if originals := find_repeated_columns(headings, names):
            frame = _drop_identical_copies(frame, originals)
    return frame


def as_rows(rows: Any) -> pd.DataFrame:
    """Return a table as `as_frame` does. One row may also be a Series or a dict of cells, and several a list of dicts.

    >>> as_rows({"age": 31, "home": "own"}).shape
    (1, 2)
    """
    if isinstance(rows, pd.Series):
        frame = as_frame({name: [cell] for name, cell in rows.items()})
        frame.attrs = rows.attrs
        return frame
    if isinstance(rows, Mapping) and rows and not any(map(pd.api.types.is_list_like, rows.values())):
        rows = {name: [cell] for name, cell in rows.items()}
    elif isinstance(rows, list) and rows and all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        rows = {name: [row.get(name) for row in rows] for name in names}
    return as_frame(rows)


def name_in(columns: pd.Index, name: str) -> str | None:
    """The column of that name, where only one fits also in other letter case or with spaces for underscores."""
    return name if name in columns else match_columns(columns, [name]).get(name)


def match_columns(columns: pd.Index, names: Iterable[str]) -> dict[str, str]:
    """Return the column for each of `names` that has one, by the rule of `name_in`."""
    exact = set(columns.tolist())
    matched = {name: name for name in names}
    if exact.issuperset(matched):
        return matched
    columns_by_key = defaultdict(list)
    for column in exact:
        columns_by_key[name_key(column)].append(column)
    for name in matched.keys() - exact:
        similar = columns_by_key[name_key(name)]
        if len(similar) == 1:
            matched[name] = similar[0]
        else:
            del matched[name]
    return matched


def name_key(name: str) -> str:
    return name.casefold().replace("_", " ")


def column_names(headings: Iterable[object]) -> list[str]:
    """Return `headings` as trimmed, distinct names. A repeated heading gets a suffix.

    >>> column_names(["a", " a", "a_2", "a"])
    ['a', 'a_3', 'a_2', 'a_4']
    """
    names = [cell_text(heading) for heading in headings]
    reserved = set(names)
    if len(reserved) == len(names):
        return names
    suffixes: dict[str, int] = {}
    for index, heading in enumerate(names):
        if heading not in suffixes:
            suffixes[heading] = 1
            continue
        while names[index] in reserved:
            suffixes[heading] += 1
            names[index] = f"{heading}_{suffixes[heading]}"
        reserved.add(names[index])
    return names


def find_repeated_columns(headings: Iterable[object], names: list[str]) -> dict[str, str]:
    """Return the original name of each column that `column_names` gave a suffix."""
    return {name: text for name, text in zip(names, map(cell_text, headings), strict=True) if name != text}


def describe_repeated_columns(originals: Mapping[str, str], copies: list[str]) -> list[str]:
    """Return notes on the columns in `originals`, of which `copies` are dropped and the others renamed."""
    notes = []
    if copies:
        notes.append(f"Skipped an identical copy of {listing(dict.fromkeys(originals[name] for name in copies))}.")
    dropped = set(copies)
    if renamed := [f"{original!r} to {name!r}" for name, original in originals.items() if name not in dropped]:
        notes.append(f"Renamed repeated headings: {listing(renamed, quote=False)}.")
    return notes


def _drop_identical_copies(frame: pd.DataFrame, originals: Mapping[str, str]) -> pd.DataFrame:
    copies = [name for name, original in originals.items() if frame[name].equals(frame[original])]
    frame = frame.drop(columns=copies)
    frame.attrs["notes"] = [*frame.attrs.get("notes", ()), *describe_repeated_columns(originals, copies)]
    return frame


def _from_columns(columns: Mapping[Any, Any]) -> pd.DataFrame:
    # Rows match by position: pandas would join Series on their indexes.
    arrays = {name: cells.array if isinstance(cells, pd.Series) else cells for name, cells in columns.items()}
    try:
        if len({len(cells) for cells in arrays.values() if pd.api.types.is_list_like(cells)}) > 1:
            raise ValueError("the lengths differ")
        return pd.DataFrame({name: _keep_digits(cells) for name, cells in arrays.items()}, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError("A dict is a table only if it maps each name to a list of cells, all of one length.") from error


def _keep_digits(cells: Any) -> Any:
    """Beside a None, pandas would round a list's long whole numbers to floats."""
    has_long = isinstance(cells, list) and any(type(c) is int and abs(c) >= EXACT_BELOW for c in cells)
    return pd.Series(cells, dtype=object) if has_long else cells

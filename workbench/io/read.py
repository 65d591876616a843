"""From a file to a typed table."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from workbench.core.cells import type_table
from workbench.core.cells.formats import Parser
from workbench.core.cells.frames import match_columns
from workbench.core.cells.options import ParseOptions
from workbench.core.cells.table import Selection, create_selector
from workbench.core.errors import naming
from workbench.core.paths import expand_path
from workbench.io.source import SourceOptions, read_cells


def read_table(
    path: str | os.PathLike[str],
    *,
    categorical: Collection[str] = (),
    as_text: Selection = (),
    types: Mapping[str, str] | None = None,
    parsers: Mapping[str, Parser] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    date_format: str | None = None,
    na_values: Collection[Any] = (),
    invalid_as_missing: Collection[str] = (),
    header_row: int | None = None,
    header: bool = True,
    column_names: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a CSV, gzipped CSV, xlsx or Parquet file as numbers, dates and categories.

    `attrs["notes"]` of the result says what was skipped or reinterpreted, and `attrs["source"]` is the
    file's name. Where a file is ambiguous, the error names the option that settles it.

    Parameters
    ----------
    path : str or path-like
    categorical : collection of str
        Columns to read as categories, whatever they hold.
    as_text : collection of str, or callable
        Columns to leave unparsed, so that they never raise; names, or a test of a name.
    types : mapping, optional
        "number", "date" or "category" by column.
    parsers : mapping, optional
        A model's `parsers`, to read its columns as they were read in training.
    sheet : str or int, optional
        A sheet's name, or its number from 1.
    encoding, delimiter : str, optional
        Of a text file.
    decimal : {".", ","}, optional
    date_order : {"dmy", "mdy"}, optional
    date_format : str, optional
        A `strptime` pattern, for dates in a form that is not recognised.
    na_values : collection
        Words or numbers that mean a missing value in any column.
    invalid_as_missing : collection of str
        Columns of numbers or dates in which any other cell is a missing value.
    header_row : int, optional
        The row of the column names, counted from 1.
    header : bool, default True
        Whether the file has a row of column names.
    column_names : sequence of str
        The names of the columns.

    Returns
    -------
    DataFrame
    """
    path = expand_path(path)
    options = ParseOptions(decimal, date_order, date_format, na_values, invalid_as_missing)
    parsers = dict(parsers or {})
    for name, column_type in (types or {}).items():
        parsers[name] = replace(parsers.get(name, Parser()), type=column_type)
    column_types = {name: parser.type for name, parser in parsers.items()}

    def is_required(name: str) -> bool:
        columns = pd.Index([name])
        is_known = any(column_types[known_name] for known_name in match_columns(columns, column_types))
        return is_known or not create_selector(as_text, columns)(name)

    with naming(path):
        source_options = SourceOptions(sheet, encoding, delimiter, header_row, header, column_names)
        cells, notes = read_cells(path, source_options, column_types, is_required)
        table, parser_notes = type_table(
            cells, options, categorical=categorical, as_text=as_text, parsers=parsers, is_file=True
        )
    del cells
    pa.default_memory_pool().release_unused()  # It would keep twice the file's size, which numpy cannot reuse.
    table.attrs |= {"source": path.name, "path": str(path.resolve()), "notes": notes + parser_notes}
    return table

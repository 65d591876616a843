"""Parse every column of a table, whole or in chunks."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Literal

import pandas as pd
import pyarrow as pa

from workbench.core.cells.evidence import ChunkSource, Evidence
from workbench.core.cells.formats import CellFormat, Parser, get_cell_format, get_formats, set_formats
from workbench.core.cells.frames import as_frame, match_columns
from workbench.core.cells.options import ParseOptions
from workbench.core.cells.parser import ColumnParser, Parsed, is_typed
from workbench.core.cells.text import CellError, combine_cell_errors
from workbench.core.errors import counted, listing, unknown

THREADS_FROM_ROWS = 50_000  # below this, columns are done before Arrow's release of the GIL pays
COLUMN_TYPES = ("number", "date", "category")

Selection = Collection[str] | Callable[[str], bool]


class TableParser:
    """Parses the chunks of one table, with one `ColumnParser` per column.

    Parameters
    ----------
    columns : Index
        The names of the table's columns.
    iter_chunks : callable
        Yields the table's unparsed rows from the start, as evidence on ambiguous cells.
    options : ParseOptions
    parsers : mapping
        What is known about some columns, such as a model's `parsers`.
    categorical : collection of str
        Columns to read as categories, whatever they hold.
    as_text : collection of str, or callable
        Columns of unknown type that must not raise: their text becomes categories, and any other dtype stays.
    """

    def __init__(
        self,
        columns: pd.Index,
        iter_chunks: ChunkSource,
        options: ParseOptions,
        parsers: Mapping[str, Parser],
        categorical: Collection[str] = (),
        as_text: Selection = (),
    ) -> None:
        matched = match_columns(columns, [*parsers, *options.invalid_as_missing])
        for name in options.invalid_as_missing:
            if name not in matched:
                raise unknown("column", name, columns, "--invalid-as-missing")
        options = replace(options, invalid_as_missing=[matched[name] for name in options.invalid_as_missing])
        for parser in parsers.values():
            if parser.type not in (None, *COLUMN_TYPES):
                raise unknown("column type", parser.type, COLUMN_TYPES, "types")
        # An exact name wins over one in other letter case.
        ordered_names = sorted(parsers.keys() & matched.keys(), key=lambda name: matched[name] == name)
        self._parsers = {matched[name]: parsers[name] for name in ordered_names}
        for name in filter(create_selector(categorical, columns), columns):
            parser = self._parsers.get(name, Parser())
            self._parsers[name] = replace(parser, type=parser.type or "category")
        self._evidence = Evidence(iter_chunks, self._parsers)
        self._options = options
        self._is_text = create_selector(as_text, columns)
        self._column_parsers: dict[str, ColumnParser] = {}

    def parse(self, frame: pd.DataFrame, *, is_file: bool = False) -> pd.DataFrame:
        """Return the parsed columns of one chunk, or raise one error that names each column with an invalid cell.

        With `is_file`, the index of `frame` holds the 0-based row numbers that the error shows.
        """
        for name in frame.columns:
            if name not in self._column_parsers:
                parser = self._parsers.get(name, Parser())
                self._column_parsers[name] = ColumnParser(name, parser, self._options, self._evidence)
        columns = [column for _, column in frame.items()]
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            map_columns = pool.map if len(frame) >= THREADS_FROM_ROWS else map
            results = list(map_columns(self._parse_column, columns))
        if errors := [result for result in results if isinstance(result, CellError)]:
            raise combine_cell_errors(errors, frame.index if is_file else None)
        arrays = [result.array if isinstance(result, pd.Series) else result for result in results]
        return pd.DataFrame(dict(zip(frame.columns, arrays, strict=True)), pd.RangeIndex(len(frame)), copy=False)

    def _parse_column(self, column: pd.Series) -> Parsed | CellError:
        name = str(column.name)
        column_parser = self._column_parsers[name]
        parser = self._parsers.get(name, Parser())
        try:
            if parser.type is None and self._is_text(name):
                return column if is_typed(column) else column_parser.parse_categories(column)
            return column_parser.parse(column)
        except CellError as error:
            return column_parser.parse_categories(column) if parser.falls_back_to_category else error

    @property
    def known_columns(self) -> list[str]:
        """The table's names for the columns in `parsers` and `categorical`."""
        return list(self._parsers)

    @property
    def formats(self) -> dict[str, CellFormat]:
        """How the cells of each column were written."""
        return {name: column_parser.cell_format for name, column_parser in self._column_parsers.items()}

    @property
    def notes(self) -> list[str]:
        """What was reinterpreted in the chunks so far."""
        names_by_remark = defaultdict(list)
        count_notes = []
        for name, column_parser in self._column_parsers.items():
            for remark in column_parser.remarks:
                names_by_remark[remark].append(name)
            if column_parser.invalid_count:
                count_notes.append(
                    f"Read {counted(column_parser.invalid_count, 'invalid cell')} in {name!r} as missing."
                )
        return [f"{remark} in {listing(names)}." for remark, names in names_by_remark.items()] + count_notes


def type_table(
    frame: pd.DataFrame,
    options: ParseOptions | None = None,
    *,
    categorical: Collection[str] = (),
    as_text: Selection = (),
    parsers: Mapping[str, Parser] | None = None,
    is_file: bool = False,
) -> tuple[pd.DataFrame, list[str]]:
    """Parse text columns as numbers, dates or categories, and return the table with notes on what was reinterpreted.

    The arguments are those of `TableParser`. The result's `attrs` record how each column was written.

    >>> typed, notes = type_table(pd.DataFrame({"rate": ["12%", "7.5%"], "zip": ["01234", "75001"]}))
    >>> typed["rate"].tolist(), typed["zip"].tolist()
    ([0.12, 0.075], ['01234', '75001'])
    >>> notes[0]
    "Read percentages as shares (12% is 0.12) in 'rate'."
    """
    if not is_file:
        frame = as_frame(frame)
    table_parser = TableParser(
        frame.columns, lambda: iter([frame]), options or ParseOptions(), parsers or {}, categorical, as_text
    )
    table = table_parser.parse(frame, is_file=is_file)
    table.attrs = dict(frame.attrs)
    formats = table_parser.formats
    for name, earlier_format in get_formats(frame).items():
        if name in formats and is_typed(frame[name]):  # It was parsed before, by `read_table`.
            formats[name] = _merge_formats(earlier_format, formats[name])
    set_formats(table, formats)
    return table, table_parser.notes


def get_parsers(table: pd.DataFrame) -> dict[str, Parser]:
    """Return the parsers that read another table as the parsed `table` was read."""
    return {str(name): Parser(get_column_type(column), get_cell_format(column)) for name, column in table.items()}


def get_column_type(column: pd.Series) -> Literal["number", "date", "category"]:
    """Return the type of a parsed column. Boolean values are categories."""
    if column.dtype.kind in "iuf":
        return "number"
    return "date" if column.dtype.kind == "M" else "category"


def _merge_formats(earlier: CellFormat, later: CellFormat) -> CellFormat:
    changes = {
        key: getattr(later, key) for key in ("decimal", "date_order", "date_format") if not getattr(earlier, key)
    }
    return replace(
        earlier,
        na_values=tuple(dict.fromkeys(earlier.na_values + later.na_values)),
        invalid_as_missing=earlier.invalid_as_missing or later.invalid_as_missing,
        **changes,
    )


def create_selector(names: Selection, columns: pd.Index) -> Callable[[str], bool]:
    """Return a test of whether a column is among `names`, which may be in other letter case."""
    if callable(names):
        return names
    stripped = [str(name).strip() for name in ([names] if isinstance(names, str) else names)]
    return set(match_columns(columns, stripped).values()).__contains__

"""Parse a file a chunk at a time, so that memory stays flat however long it is."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from workbench.core.cells import as_frame
from workbench.core.cells.formats import Parser, set_formats
from workbench.core.cells.frames import name_key
from workbench.core.cells.options import ParseOptions
from workbench.core.cells.table import TableParser
from workbench.core.errors import naming, unknown
from workbench.io.chunks import iter_cell_chunks
from workbench.io.source import SourceOptions


class Chunk(NamedTuple):
    cells: pd.DataFrame
    """Every column, as the file has it."""
    typed: pd.DataFrame


class ChunkReader:
    """Iterates over a file's rows, and parses the columns in `parsers` as `read_table` would in the whole file.

    `reading` holds the options of `read_table` on how the file is written, and `carry` the other columns in use.
    """

    def __init__(
        self, path: Path, parsers: Mapping[str, Parser], reading: Mapping[str, Any], carry: Collection[str] = ()
    ) -> None:
        source_names = [field.name for field in fields(SourceOptions)]
        parse_names = [field.name for field in fields(ParseOptions)]
        for name in reading.keys() - {*source_names, *parse_names}:
            raise unknown("reading option", name, source_names + parse_names)
        self._path = path
        self._parsers = parsers
        self._column_types = {name: parser.type for name, parser in parsers.items()}
        self._required_keys = set(map(name_key, [*parsers, *carry]))
        self._source_options = SourceOptions(**{name: reading[name] for name in source_names if name in reading})
        self._parse_options = ParseOptions(**{name: reading[name] for name in parse_names if name in reading})
        self._source_notes: list[str] = []
        self._table_parser: TableParser | None = None
        self._current_cells = pd.DataFrame()

    @property
    def notes(self) -> list[str]:
        """What was skipped or reinterpreted in the chunks so far."""
        return [*self._source_notes, *(self._table_parser.notes if self._table_parser else ())]

    def __iter__(self) -> Iterator[Chunk]:
        with naming(self._path):
            for cells, notes in self._iter_cells():
                self._current_cells = cells
                self._source_notes += notes
                if self._table_parser is None:
                    self._table_parser = TableParser(
                        cells.columns, self._iter_evidence, self._parse_options, self._parsers
                    )
                typed = self._table_parser.parse(cells[self._table_parser.known_columns], is_file=True)
                set_formats(typed, self._table_parser.formats)
                yield Chunk(as_frame(cells), typed)

    def _iter_cells(self) -> Iterator[tuple[pd.DataFrame, list[str]]]:
        return iter_cell_chunks(
            self._path, self._source_options, self._column_types, lambda name: name_key(name) in self._required_keys
        )

    def _iter_evidence(self) -> Iterator[pd.DataFrame]:
        if self._path.is_file() or self._path.is_dir():
            yield from (cells for cells, _ in self._iter_cells())
        else:  # A pipe can be read only once.
            yield self._current_cells

"""Evidence from the rest of a table on how an ambiguous cell is written."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import pandas as pd

from workbench.core.cells.formats import DEFAULT_FORMAT, CellFormat, Parser
from workbench.core.cells.styles import Kind, Reading
from workbench.core.cells.text import Cells

EVIDENCE_ROWS = 10_000

type ChunkSource = Callable[[], Iterator[pd.DataFrame]]


class Evidence:
    """Searches a whole table, so that the result does not depend on which chunk is being parsed.

    Parameters
    ----------
    iter_chunks : callable
        Yields the table's unparsed rows from the start. It is called only for an ambiguous column.
    parsers : mapping
        What is known from training, by the table's own column names.
    """

    def __init__(self, iter_chunks: ChunkSource, parsers: Mapping[str, Parser]) -> None:
        self._iter_chunks = iter_chunks
        self._parsers = parsers
        self._table_styles: dict[Kind, dict[str, str]] = {}

    def scan_column(self, name: str, kind: Kind, cell_format: CellFormat) -> tuple[str | None, bool]:
        """Return the style that any cell of a column proves, and whether its points may be assumed decimal."""
        may_assume_point = True
        for chunk in self._iter_chunks():
            reading = Reading(Cells(chunk[name], cell_format), kind)
            if reading.proven_style is not None:
                return reading.proven_style, False
            may_assume_point = may_assume_point and reading.may_assume_point
        return None, may_assume_point

    def find_styles(self, kind: Kind, training_style: str | None) -> set[str]:
        """Return the styles that the other columns and the training data support. One style settles the column."""
        proven = self._get_table_styles(kind)
        if training_style is None:
            return set(proven.values())
        changed = set()
        unknown = set()
        for name, style in proven.items():
            expected = getattr(self._get_training_format(name), kind.attribute)
            if expected is None:
                unknown.add(style)
            elif expected != style:
                changed.add(style)
        # A column whose style changed since training shows that the whole file was saved in another locale.
        # A point in any other column shows little, since codes such as 1.2 have one in every locale.
        return changed or (unknown - {"."}) | {training_style}

    def has_changed_to_point(self, written: Mapping[str, CellFormat]) -> bool:
        """Return whether a parsed column proved a decimal point, where its training data had a decimal comma."""
        return any(
            cell_format.decimal == "." and not cell_format.is_decimal_assumed
            for name, cell_format in written.items()
            if self._get_training_format(name).decimal == ","
        )

    def _get_training_format(self, name: str) -> CellFormat:
        return self._parsers.get(name, Parser()).cell_format or DEFAULT_FORMAT

    def _get_table_styles(self, kind: Kind) -> dict[str, str]:
        if kind not in self._table_styles:
            styles = {}
            for name, column in self._head.items():
                if column.dtype.kind in "OU" and self._parsers.get(name, Parser()).type != "category":
                    reading = Reading(Cells(column, self._get_training_format(name)), kind)
                    if not reading.stray.any() and (style := reading.proven_style):
                        styles[name] = style
            self._table_styles[kind] = styles
        return self._table_styles[kind]

    @cached_property
    def _head(self) -> pd.DataFrame:
        chunks = []
        row_count = 0
        for chunk in self._iter_chunks():
            chunks.append(chunk.head(EVIDENCE_ROWS - row_count))
            row_count += len(chunk)
            if row_count >= EVIDENCE_ROWS:
                break
        return pd.concat(chunks)

"""Extract the table from a stream of grids.

Each decision rests on the first rows, the last rows or one row alone, and so not on the chunk size.
"""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import pandas as pd

from workbench.core.cells.styles import are_values
from workbench.core.errors import MAX_LISTED, FileError, counted, listing
from workbench.io.columns import iter_named_chunks
from workbench.io.context import ReadContext
from workbench.io.footer import MIN_REMARK_WORDS, TAIL_ROWS, count_footer_rows
from workbench.io.grid import Grid, describe_rows, match_rows
from workbench.io.header import HEAD_ROWS, find_header, find_value_columns
from workbench.io.iterators import mark_last

type GridReader = Callable[[], Iterator[Grid]]


def iter_table_chunks(grids: Iterator[Grid], reread_grids: GridReader, context: ReadContext) -> Iterator[pd.DataFrame]:
    """Yield the named data rows, and add notes on all others.

    `reread_grids` returns the same `grids` again. It is called only to verify a row of totals.
    """
    extractor = TableExtractor(grids, reread_grids, context)
    return iter_named_chunks(extractor.iter_chunks(), extractor.header.headings, context)


class TableExtractor:
    """Separates data rows from titles, blank rows, repeated headers and footers."""

    def __init__(self, grids: Iterator[Grid], reread_grids: GridReader, context: ReadContext) -> None:
        self._reread_grids = reread_grids
        self._context = context
        self._blank_count = 0
        self._repeat_count = 0
        self._title_count = 0
        self._titles: list[str] = []
        grids = self._iter_filled_grids(grids)
        head = self._read_head(grids)
        self.header = find_header(head, context)
        self._grids = chain(iter([head]), grids)

        is_named = np.array(self.header.headings) != ""
        self._is_multicolumn = head.column_count > 1 and (self.header.row_number is None or is_named.sum() > 1)
        self._label_column = int(is_named.argmax())
        is_data = head.row_numbers >= self.header.first_data_row
        self._head_labels = head[is_data][:HEAD_ROWS].cells.iloc[:, self._label_column].to_numpy(object)

    def iter_chunks(self) -> Iterator[pd.DataFrame]:
        """Yield the data rows, indexed by 0-based row number in the file."""
        next_row = self.header.first_data_row
        row_count = 0
        for grid in self._iter_body_grids():
            self._check_widths(grid)
            cells = grid.cells
            if grid.column_count == 1:  # Here a blank row is a missing value.
                row_numbers = pd.RangeIndex(next_row, cells.index[-1] + 1)
                self._blank_count -= len(row_numbers) - len(cells)
                cells = cells.reindex(row_numbers)
                next_row = row_numbers.stop
            row_count += len(cells)
            yield cells
        self._finish(row_count)

    def _iter_filled_grids(self, grids: Iterator[Grid]) -> Iterator[Grid]:
        for grid in grids:
            is_blank = _find_blank_rows(grid)
            self._blank_count += int(is_blank.sum())
            if not is_blank.all():
                yield grid[~is_blank]

    def _read_head(self, grids: Iterator[Grid]) -> Grid:
        head = next(grids, None)
        if head is None:
            raise FileError("The file is empty; check the export that made it.")
        first_row = self._context.options.header_row or 0
        while np.count_nonzero(head.row_numbers >= first_row) < 2 * HEAD_ROWS:
            if (following := next(grids, None)) is None:
                break
            head = head.concatenate(following)
        return head

    def _iter_body_grids(self) -> Iterator[Grid]:
        """Yield the data rows. The last rows of each grid are deferred, since they may be the footer."""
        tail = None
        for grid, is_last in mark_last(self._grids):
            grid = grid[grid.row_numbers >= self.header.first_data_row]
            is_repeat = self._find_repeats(grid)
            self._repeat_count += int(is_repeat.sum())
            grid = grid[~is_repeat]
            if tail is not None:
                grid = tail.concatenate(grid)
            if not is_last:
                tail = grid[-TAIL_ROWS:]
                grid = grid[:-TAIL_ROWS]
            elif self._is_multicolumn and len(grid) > 1:
                footer_length = count_footer_rows(grid[-TAIL_ROWS:], self._reread_rows, self._context)
                grid = grid[: len(grid) - footer_length]
            grid = self._drop_section_titles(grid, keeps_last=is_last)
            if len(grid):
                yield grid

    def _reread_rows(self, stop: int) -> Iterator[pd.DataFrame]:
        for grid in self._reread_grids():
            grid = grid[(grid.row_numbers >= self.header.first_data_row) & (grid.row_numbers < stop)]
            if len(grid):
                yield grid[~(_find_blank_rows(grid) | self._find_repeats(grid))].cells

    def _find_repeats(self, grid: Grid) -> np.ndarray:
        """Return a mask of the rows that repeat the header, as in concatenated files."""
        if not (self._is_multicolumn and self.header.texts and len(grid)):
            return np.zeros(len(grid), dtype=bool)
        return match_rows(grid.cells, self.header.texts)

    def _drop_section_titles(self, grid: Grid, *, keeps_last: bool) -> Grid:
        """Drop lines of one text cell, and remarks padded with empty cells in a column of numbers or dates."""
        if not (self._is_multicolumn and len(grid)):
            return grid
        is_title = grid.widths == 1
        if grid.column_count > 2:
            pattern = [None if index == self._label_column else "" for index in range(grid.column_count)]
            has_only_label = match_rows(grid.cells, pattern)
            if has_only_label.any() and find_value_columns(self._head_labels[:, None])[0]:
                is_title |= has_only_label
        if keeps_last:  # A one-cell last row is the end of a truncated file.
            is_title[-1] = False
        if not is_title.any():
            return grid
        candidates = grid[is_title]
        texts = candidates.to_texts().max(axis=1)  # the one filled cell
        word_counts = np.array([len(text.split()) for text in texts])
        is_text = ~are_values(texts) & ((candidates.widths == 1) | (word_counts >= MIN_REMARK_WORDS))
        is_title[is_title] = is_text
        self._title_count += int(is_text.sum())
        self._titles += describe_rows(candidates.row_numbers[is_text], texts[is_text, None])
        del self._titles[MAX_LISTED:]
        return grid[~is_title]

    def _check_widths(self, grid: Grid) -> None:
        """Refuse rows whose cells may have shifted under the wrong names."""
        width = self.header.width
        is_ragged = grid.widths != width
        if width < grid.column_count and len(grid):  # Trailing delimiters shift nothing.
            extra_cells = grid.cells.iloc[:, width:]
            is_padded = (grid.widths > width) & (grid.widths <= grid.column_count)
            is_ragged &= ~(is_padded & match_rows(extra_cells, [""] * extra_cells.shape[1]))
        if not is_ragged.any():
            return
        index = is_ragged.argmax()
        expected = f"most rows have {width}"
        if self.header.row_number is not None:
            expected = f"the header in row {self.header.row_number + 1} has {width}"
        raise FileError(
            f"Row {grid.row_numbers[index] + 1} has {counted(grid.widths[index], 'cell')} but {expected}; "
            "correct the row, or pass --delimiter or --header-row."
        )

    def _finish(self, row_count: int) -> None:
        if not row_count:
            raise FileError(
                f"The file has a header in row {self.header.first_data_row} but no data rows; check its export."
            )
        if 2 * self._title_count > row_count + 1:
            raise FileError(
                f"{self._title_count:,} rows have one cell, such as {self._titles[0]}, and {row_count:,} have more; "
                "correct the rows, or pass --delimiter."
            )
        if self._title_count:
            titles = counted(self._title_count, "section title")
            self._context.add_note(f"Skipped {titles} between the rows: {listing(self._titles, quote=False)}.")
        if self._repeat_count:
            self._context.add_note(f"Skipped {counted(self._repeat_count, 'repeat')} of the header.")
        if self._blank_count:
            self._context.add_note(f"Skipped {counted(self._blank_count, 'blank row')}.")


def _find_blank_rows(grid: Grid) -> np.ndarray:
    return match_rows(grid.cells, [""] * grid.column_count) & (grid.widths <= grid.column_count)

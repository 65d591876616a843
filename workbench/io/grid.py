"""Rows of a text file or a sheet, before the header is known."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.core.cells.text import Cells, holds, shortened
from workbench.core.errors import listing


@dataclass(frozen=True)
class Grid:
    """Rows padded to one width.

    Attributes
    ----------
    cells : DataFrame
        Indexed by 0-based row number in the file.
    widths : ndarray of int
        The number of cells that each row has in the file.
    """

    cells: pd.DataFrame
    widths: np.ndarray

    def __len__(self) -> int:
        return len(self.widths)

    def __getitem__(self, rows: slice | np.ndarray) -> Grid:
        """Select rows by a slice or a mask. Consecutive rows are not copied."""
        if isinstance(rows, np.ndarray):
            indices = np.flatnonzero(rows)
            if len(indices) and indices[-1] - indices[0] + 1 == len(indices):
                rows = slice(indices[0], indices[-1] + 1)
        if isinstance(rows, slice) and rows.indices(len(self)) == (0, len(self), 1):
            return self
        return Grid(self.cells.iloc[rows], self.widths[rows])

    @property
    def column_count(self) -> int:
        return self.cells.shape[1]

    @property
    def row_numbers(self) -> np.ndarray:
        """The 0-based row numbers in the file."""
        return self.cells.index.to_numpy()

    def concatenate(self, following: Grid) -> Grid:
        """Return these rows and then those of `following`."""
        return Grid(pd.concat([self.cells, following.cells]), np.concatenate([self.widths, following.widths]))

    def to_texts(self) -> np.ndarray:
        """Return every cell as trimmed text. For a few rows only."""
        cells = Cells(pd.Series(self.cells.to_numpy(object).ravel(), dtype=object))
        return cells.text.to_numpy(zero_copy_only=False)[cells.codes].reshape(self.cells.shape)


def match_rows(cells: pd.DataFrame, texts: Iterable[str | None]) -> np.ndarray:
    """Return a mask of the rows whose cells equal `texts`. None matches any cell."""
    mask = np.ones(len(cells), dtype=bool)
    for (_, column), text in zip(cells.items(), texts, strict=True):
        if text is None:
            continue
        if mask.all():
            mask = np.array(holds(column, text))
        else:
            mask[mask] = holds(column[mask], text)
        if not mask.any():
            break
    return mask


def describe_rows(row_numbers: Iterable[int], texts: np.ndarray) -> list[str]:
    """Return a description of each row, such as "row 9 ('Total | 1200')"."""
    quotations = (shortened(" | ".join(filter(None, row)), 40) for row in texts)
    return [f"row {number + 1} ({text!r})" for number, text in zip(row_numbers, quotations, strict=True)]


def format_rows(row_numbers: Iterable[int], texts: np.ndarray) -> str:
    """Return the descriptions of rows as one phrase."""
    return listing(describe_rows(row_numbers, texts), quote=False)

"""Locate the column names among the first rows, below any titles and above the data."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from workbench.core.cells.numbers import CURRENCY, MEASURE
from workbench.core.cells.styles import are_values
from workbench.core.cells.text import matches
from workbench.core.errors import FileError, OptionError
from workbench.core.spelling import MISSING_MARKERS, cell_text
from workbench.io.context import ReadContext
from workbench.io.grid import Grid, format_rows

HEAD_ROWS = 100
MIN_HEAD_ROWS = 20
HEAD_CELLS = 50_000  # A wide file has fewer rows examined.
# A dash stands for no unit. Any word in brackets is one, but (300) is a negative number.
UNIT = rf"[-–—]|{CURRENCY}|{MEASURE}|[(\[]\D+[)\]]"


@dataclass(frozen=True)
class Header:
    """The layout of a table, as its first rows show it.

    Attributes
    ----------
    headings : list of str
        One per column of the grid, and "" where there is none.
    texts : list of str
        The cells of a row that repeats the header. Empty if no row can.
    row_number : int or None
        The 0-based row of the headings, or None if the file has none.
    first_data_row : int
        The 0-based row at which the data starts.
    width : int
        The number of cells in the header row. Data rows may have more, if those are empty.
    """

    headings: list[str]
    texts: list[str]
    row_number: int | None
    first_data_row: int
    width: int


def find_header(grid: Grid, context: ReadContext) -> Header:
    """Return the header of the table that starts in `grid`, which has no blank rows."""
    if not context.options.has_header:
        return _create_positional_header(grid, context)
    row_limit = int(np.clip(HEAD_CELLS // grid.column_count, MIN_HEAD_ROWS, HEAD_ROWS))
    header_row = context.options.header_row
    if header_row is None:
        texts = grid[:row_limit].to_texts()
        index = _find_header_index(texts, grid.row_numbers[: len(texts)])
        title_texts = texts[:index]
        texts = texts[index:]
    else:
        if header_row - 1 not in grid.row_numbers:
            raise OptionError(f"Row {header_row} is empty or past the end; give --header-row the row of the names.")
        index = int(np.searchsorted(grid.row_numbers, header_row - 1))
        title_texts = grid[:index].to_texts()
        texts = grid[index : index + row_limit].to_texts()
    if index:
        context.add_note(f"Skipped {format_rows(grid.row_numbers[:index], title_texts)} above the header.")

    row_numbers = grid.row_numbers[index : index + len(texts)]
    widths = grid.widths[index : index + len(texts)]
    headings = texts[0].tolist()
    width = int(widths[0])
    first_data_row = row_numbers[0] + 1
    if np.count_nonzero(texts[0] != "") > 1 and _starts_with_units(texts[1:]):
        context.add_note(f"Skipped {format_rows(row_numbers[1:2], texts[1:2])} below the header, as units.")
        first_data_row = row_numbers[1] + 1
    if width == grid.column_count - 1 and _has_row_names(texts[1:][widths[1:] == grid.column_count]):
        context.add_note("Read the first column as row names, since the header is one cell short.")
        headings = ["", *headings[:-1]]
        width += 1
    return Header(headings, texts[0].tolist(), int(row_numbers[0]), int(first_data_row), width)


def _create_positional_header(grid: Grid, context: ReadContext) -> Header:
    names = [cell_text(name) for name in context.options.column_names or ()]
    texts = names if len(names) == grid.column_count else []
    first_data_row = 1 if cell_text(grid.cells.iat[0, 0]) == "sep=" else 0  # Excel's declaration of the delimiter
    return Header([""] * grid.column_count, texts, None, first_data_row, grid.column_count)


def _find_header_index(texts: np.ndarray, row_numbers: np.ndarray) -> int:
    """Return the first row that is too full to be a title, or the one below it if that has the names."""
    index = int(_find_titles(texts, row_numbers).argmin())
    if _is_second_header(texts[index:]):
        if np.count_nonzero(texts[index + 1] != "") > np.count_nonzero(texts[index] != ""):
            return index + 1
        if _count_headed_value_columns(texts[index + 1 :]) > 1:
            first, second = row_numbers[index : index + 2] + 1
            raise FileError(
                f"Both {format_rows(row_numbers[index : index + 2], texts[index : index + 2])} look like column "
                f"names; pass --header-row {second} to use the second, or --header-row {first} if it is data."
            )
    if _looks_like_data(texts[index:]):
        raise FileError(
            f"The names of the columns should be in {format_rows(row_numbers[[index]], texts[[index]])}, but it "
            "looks like data; pass --no-header or --column-names, or else --header-row or --delimiter."
        )
    return index


def _find_titles(texts: np.ndarray, row_numbers: np.ndarray) -> np.ndarray:
    is_filled = texts != ""
    counts = is_filled.sum(axis=1)
    # The count in the typical cell's row: neither many titles nor a few side remarks move it.
    typical_count = np.quantile(counts, 0.5, weights=counts + 0.01, method="inverted_cdf")
    is_title = 2 * counts <= typical_count
    if typical_count == 2:  # ",x" is the header that pandas writes over its index and one column
        is_title &= is_filled[:, 0] | is_filled[:, 2:].any(axis=1)
    # Export details, such as "Created: | today", are pairs that a colon, a gap or a short line sets apart.
    first_texts = texts[np.arange(len(texts)), is_filled.argmax(axis=1)]
    is_label = np.array([text.endswith(":") or text.startswith("# ") for text in first_texts])
    gaps = np.flatnonzero(np.diff(row_numbers) > 1)
    is_before_gap = np.arange(len(texts)) <= (gaps[0] if len(gaps) else -1)
    is_title |= (counts <= 2) & (counts < typical_count) & is_before_gap & (counts[is_before_gap] <= 2).all()
    is_title |= (counts <= 2) & is_label & (is_before_gap | (counts < typical_count))
    return is_title


def find_value_columns(texts: np.ndarray) -> np.ndarray:
    """Return a mask of the columns in which most cells are numbers or dates."""
    return 2 * are_values(texts).sum(axis=0) > len(texts)


def _count_headed_value_columns(texts: np.ndarray) -> int:
    """Count the columns of numbers or dates whose first cell is a word."""
    is_word = ~are_values(texts[0]) & [text.lower() not in MISSING_MARKERS for text in texts[0]]
    return int(find_value_columns(texts[1:, is_word]).sum())


def _looks_like_data(texts: np.ndarray) -> bool:
    """Whether the first row has numbers or dates, and no word that heads a column of them."""
    numerals = texts[0][are_values(texts[0])].tolist()
    if not numerals:
        return False
    if len(numerals) > 2 and numerals == [str(index) for index in range(len(numerals))]:
        return False  # the names that pandas gives an array's columns
    if len(numerals) > 1 and all(len(text) == 4 and "1900" < text < "2100" for text in numerals):
        return False  # years
    return not _count_headed_value_columns(texts)


def _is_second_header(texts: np.ndarray) -> bool:
    """Whether the second row has only distinct words, none of which its column repeats, over some values."""
    if len(texts) < 3 or np.array_equal(texts[0], texts[1]):
        return False
    is_filled = texts[1] != ""
    words = texts[1][is_filled]
    if len(words) < 2 or len(set(words)) < len(words) or 2 * len(words) <= np.count_nonzero(texts[0] != ""):
        return False
    if not all(any(map(str.isalpha, word)) and word.lower() not in MISSING_MARKERS for word in words):
        return False
    if (texts[2:, is_filled] == words).any() or are_values(words).any() or _starts_with_units(texts[1:]):
        return False
    return _count_headed_value_columns(texts[1:]) > 0


def _starts_with_units(texts: np.ndarray) -> bool:
    """Whether the first row has only units, one of them over numbers, and none that its column repeats."""
    if len(texts) < 2:
        return False
    is_filled = texts[0] != ""
    units = texts[0][is_filled]
    if not matches(pa.array(units, pa.string()), UNIT).all():
        return False
    below = texts[1:, is_filled]
    return bool(find_value_columns(below).any() and not (below == units).any())


def _has_row_names(texts: np.ndarray) -> bool:
    """Whether the first column is distinct, as R's row names are, and the last is no trailing delimiter."""
    return len(set(texts[:, 0]) - {""}) == len(texts) and bool((texts[:, -1] != "").any())

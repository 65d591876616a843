"""Infer whether a column of text holds numbers, dates or categories."""

import re
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from workbench.core.cells.dates import parse_with_format
from workbench.core.cells.numbers import CURRENCY, EXACT_BELOW, MEASURE, SAMPLE_ROWS
from workbench.core.cells.styles import Reading
from workbench.core.cells.text import Cells, matches

MAX_GRADES = 12  # More distinct numbers than this are a measurement.
MAX_NUMBERS_AMONG_BANDS = 50
MIN_GRADE_SHARE = 0.01  # A word that is rarer than this among numbers is a typing error.
SERIAL_DATES = 32_874, 51_136  # 1990 to 2040, as a spreadsheet counts days
MIN_UNIT_SHARE = 0.9
DOTTED_MONTHS = r"(?:0[1-9]|1[0-2])\.(?:19|20)\d\d", r"(?:19|20)\d\d\.(?:0[1-9]|1[0-2])"
BOUND = rf"(?:{CURRENCY})?\d+(?:[.,]\d+)*(?: ?(?:{MEASURE}|[kK]))?"
COMPARISON = r"[<>≤≥]=? ?"
BAND = rf"(?:{COMPARISON}{BOUND}|{BOUND} ?(?:\+|(?:[-–]|to) ?(?:{COMPARISON})?{BOUND}|(?:or )?more))(?: [a-z]+)?"


def has_digits(cells: Cells) -> bool:
    """Return whether any cell has a digit. This spares a column of words the patterns of numbers and dates."""
    return bool(pc.match_substring_regex(cells.text, r"\d").true_count)


def is_column_of(reading: Reading) -> bool:
    """Return whether most rows hold such values, or many distinct ones do: amounts beside a frequent "unknown"."""
    return reading.is_majority or reading.readable.sum() > max(MAX_GRADES, 2 * reading.stray.sum())


def has_leading_zeros(numbers: Reading) -> bool:
    """Return whether the numbers are integer codes such as 01234."""
    return bool(matches(numbers.cells.text.filter(numbers.readable), r"0\d+").any()) and _are_integers(numbers)


def has_long_integers(numbers: Reading) -> bool:
    """Return whether the numbers are integers that float64 cannot hold exactly."""
    is_long = numbers.readable & (np.abs(numbers.values["."]) >= EXACT_BELOW)
    if not is_long.any():
        return False
    return bool(matches(numbers.cells.text.filter(is_long), r"[^eEiI]*").any()) and _are_integers(numbers)


def _are_integers(numbers: Reading) -> bool:
    return not any(((values > np.floor(values)) & numbers.readable).any() for values in numbers.values.values())


def are_grades(numbers: Reading) -> bool:
    """Return whether the words among the numbers belong there, as in 1, 2, 3+ or in <20%, 36, 37, 50%-60%."""
    if not numbers.stray.any():
        return False
    counts = numbers.cells.counts
    min_rows = max(2, MIN_GRADE_SHARE * counts.sum())
    is_band = numbers.stray & matches(numbers.cells.text, BAND)
    distinct_count = numbers.readable.sum()
    if distinct_count > (MAX_NUMBERS_AMONG_BANDS if counts[is_band].sum() >= min_rows else MAX_GRADES):
        return False
    word_rows = counts[numbers.stray & ~is_band].sum()
    numbers_repeat = counts[numbers.readable].sum() >= 2 * distinct_count
    return bool(word_rows == 0 or (numbers_repeat and word_rows >= min_rows))


def find_unknown_unit(cells: Cells) -> str | None:
    """Return an example if a column of many labels is mostly numbers with a word attached, such as 120 bps."""
    if len(cells.text) <= MAX_GRADES:
        return None
    has_word = matches(cells.text, r"[-+]?\d[\d.,']*(?: \D+|x)|[A-Za-z]{1,3}\.? [-+]?\d+[.,][\d.,]+")
    return cells.text[int(has_word.argmax())].as_py() if has_word.mean() > MIN_UNIT_SHARE else None


def are_dotted_months(cells: Cells) -> bool:
    """Return whether every cell is a month such as 01.2024 or 2024.01, which would also pass for a number."""
    first_cell = next(filter(None, (cell.as_py() for cell in islice(cells.rows, 10))), "")
    pattern = next((pattern for pattern in DOTTED_MONTHS if re.fullmatch(pattern, first_cell.strip())), None)
    if pattern is None:
        return False
    text = cells.text.filter(cells.present)
    return bool(matches(text, pattern).all()) and (len(text) > 1 or first_cell.startswith("0"))


def are_numeric_dates(cells: Cells) -> bool:
    """Return whether every cell is exactly as the user's date format writes it, as 202403 is for %Y%m."""
    date_format = cells.cell_format.date_format
    if date_format is None:
        return False
    text = cells.text.filter(cells.present)
    for sample in (text[:SAMPLE_ROWS], text):
        dates = pd.DatetimeIndex(parse_with_format(sample, date_format)[0])
        if not len(dates) or dates.hasnans or dates.strftime(date_format).tolist() != sample.to_pylist():
            return False
    return True


def may_be_serial_dates(values: np.ndarray) -> bool:
    """Return whether numbers lie in the range of a spreadsheet's dates. They cannot be told from amounts."""
    low, high = SERIAL_DATES
    head = values[:SAMPLE_ROWS]
    if ((head < low) | (head > high)).any() or len(pd.unique(head)) <= MAX_GRADES:
        return False
    return not ((values < low) | (values > high)).any()

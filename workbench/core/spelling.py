"""The text of one cell, and the words that mean a missing value."""

import datetime as dt
import unicodedata
from decimal import Decimal

import numpy as np
import pandas as pd

# Beside spaces: zero-width marks, and the NUL and Ctrl-Z that old exports pad with.
PADDING = " \t\r\n\v\f\xa0\u2002\u2003\u2007\u2009\u202f\u3000\u200b\ufeff\x00\x1a"
# Only programs write these, so they are missing in any column.
NO_VALUE = frozenset(
    {"", "NULL", "null", "NaN", "nan", "NaT", "<NA>", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
# Missing among numbers and dates, in any letter case. In text they can be labels: NA is Namibia.
MISSING_MARKERS = frozenset(
    {marker.lower() for marker in NO_VALUE} | {"na", "n/a", "n.a.", "none", "?", ".", "-", "--", "–", "—"}
)
FRACTIONS = (float, np.floating, Decimal)
MAX_DECIMAL_EXPONENT = 100  # A Decimal beyond it keeps scientific notation.


def cell_text(cell: object) -> str:
    """Return a Python object as a CSV file would spell it, trimmed and in Unicode normal form NFC.

    >>> cell_text(3.0), cell_text(dt.datetime(2024, 3, 1)), cell_text(" a "), cell_text(None)
    ('3', '2024-03-01', 'a', '')
    >>> cell_text(Decimal("0E-10")), cell_text(b"rent")
    ('0', 'rent')
    """
    text = cell if type(cell) is str and cell.isascii() else format_cell(cell)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    return text.strip(PADDING)


def format_cell(cell: object) -> str:
    """Return a Python object as valid Unicode text, without trimming or normalising it."""
    if isinstance(cell, str):
        return str(cell) if cell.isascii() else cell.encode(errors="replace").decode()
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, FRACTIONS):
        return _format_fraction(cell)
    if isinstance(cell, dt.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, np.ndarray):  # Parquet returns a list as an array.
        cell = cell.tolist()
    return format_cell(str(cell))


def _format_fraction(number: float | np.floating | Decimal) -> str:
    text = str(number)
    if text.lower() == "nan":
        return ""
    if isinstance(number, Decimal) and abs(number.adjusted()) < MAX_DECIMAL_EXPONENT:
        text = f"{number:f}"
        if "." in text:
            text = text.rstrip("0").removesuffix(".")
    text = text.removesuffix(".0")
    return "0" if text == "-0" else text


def folded(text: str) -> str:
    """Return `text` with only its ASCII letters in lower case, which every database can repeat."""
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")

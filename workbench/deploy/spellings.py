"""A column's parser as lookup tables, for SQL and spreadsheet formulas."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from workbench.core.cells import to_dates
from workbench.core.cells.formats import CellFormat
from workbench.core.cells.numbers import BOOLEAN_UNIT, UNIT_SYNONYMS, WHOLE_AMOUNT_MARKS, read_numbers
from workbench.core.cells.text import Cells
from workbench.core.labels import MISSING, UNSEEN, loose_codes
from workbench.core.schema import Column, Schema
from workbench.core.spelling import MISSING_MARKERS, folded

# In a number's layout, this digit stands for all the digits and separators: "($1,200)" has the layout "($9)".
PLACEHOLDER = "9"
BARE_LAYOUTS = ("9", "+9", "-9", "9-", "(9)")
PREFIX_LAYOUTS = ("{}9", "+{}9", "-{}9", "{}-9", "{}9-", "({}9)", "{}(9)")
SUFFIX_LAYOUTS = ("9{}", "+9{}", "-9{}", "9-{}", "(9{})", "(9){}")
# No-break and thin spaces, the minus sign, the en dash and the typographic apostrophe; then 300.- as 300.00.
ASCII_EQUIVALENTS = {"\xa0": " ", "\u2009": " ", "\u202f": " ", "−": "-", "–": "-", "’": "'"} | WHOLE_AMOUNT_MARKS


def decompose_text(text: str) -> str:
    """Return `text` in Unicode normal form NFD."""
    return unicodedata.normalize("NFD", text)


def get_missing_words(cell_format: CellFormat) -> list[str]:
    """Return the trimmed cells, in ASCII lower case, that are missing in a column of numbers or dates."""
    return sorted(MISSING_MARKERS | cell_format.na_words | set(map(decompose_text, cell_format.na_words)))


def is_iso_ambiguous(cell_format: CellFormat) -> bool:
    """Return whether text that looks like ISO 8601 has its day before its month."""
    return (cell_format.date_format or "").startswith("%Y-%d")


def parse_date_spellings(column: Column, spellings: Iterable[str]) -> dict[str, np.datetime64]:
    """Return the local time of each spelling that is a date, as the column's parser reads it."""
    cells = pd.Series(list(spellings), name=column.name, dtype=object)
    if cells.empty:
        return {}
    dates = to_dates(cells, column.cell_format)
    return {spelling: date for spelling, date in zip(cells, dates, strict=True) if not np.isnat(date)}


@dataclass(frozen=True)
class LabelTables:
    """The level codes of trimmed cells. The tables apply in this order, and any other cell is unseen.

    Attributes
    ----------
    na_words : list of str
        Missing values, in ASCII lower case.
    exact : dict
        Codes by exact spelling, with `MISSING` for the missing labels.
    words : dict
        Codes by text in ASCII lower case.
    numerals : dict
        Codes by numeral, without a plus sign, leading zeros or trailing fractional zeros. Zero is "".
    """

    na_words: list[str]
    exact: dict[str, int]
    words: dict[str, int]
    numerals: dict[str, int]

    @classmethod
    def from_column(cls, column: Column, *, include_decomposed: bool) -> LabelTables:
        """Build the tables. With `include_decomposed`, they also list spellings that are not in normal form NFC."""
        loose = {key: code for key, code in loose_codes(column.codes).items() if code != UNSEEN}
        words = {key: code for key, code in loose.items() if isinstance(key, str)}
        numerals = {".".join(key).rstrip("."): code for key, code in loose.items() if isinstance(key, tuple)}
        na_words = sorted(column.cell_format.na_words)
        na_words += _append_zero_fraction(na_words)
        spellings = [*column.codes, *sorted(column.missing_labels)]
        if UNSEEN in loose_codes(column.codes).values():  # 7.0 is 7 even where 007 makes the numeral ambiguous.
            spellings += _append_zero_fraction(column.codes)
        if include_decomposed:
            spellings += [*map(decompose_text, column.codes), *column.cell_format.raw_spellings]
            na_words += map(decompose_text, column.cell_format.na_words)
        codes = np.nan_to_num(column.encode(pd.Series(spellings, dtype=object)), nan=MISSING)
        exact = dict(zip(spellings, map(int, codes), strict=True))
        return cls(sorted(set(na_words)), exact, words, numerals)

    @property
    def decomposed_words(self) -> list[str]:
        """The NFD forms of `words`. Folding them also folds accented letters, so they identify no level."""
        return [folded(decompose_text(word)) for word in self.words if decompose_text(word) != word]


def _append_zero_fraction(labels: Iterable[str]) -> list[str]:
    return [f"{label}.0" for label in labels if re.fullmatch(r"-?[0-9]+", label)]


@dataclass(frozen=True)
class NumberSyntax:
    """How the text cells of a column of numbers are read.

    Attributes
    ----------
    is_required : bool
        Whether the training data calls for more than a cast.
    separators : dict
        Replacements, in order, that leave spaces between thousands and a point as the decimal mark.
    ambiguous_marks : str
        The marks that settle nothing when they stand alone before three digits, as in 1,200.
    units : tuple of str
        The spellings of the training unit, longest first.
    signs : dict
        1 or -1 for each valid layout.
    """

    is_required: bool
    separators: dict[str, str]
    ambiguous_marks: str
    units: tuple[str, ...]
    signs: dict[str, int]

    @classmethod
    def from_column(cls, column: Column, schema: Schema) -> NumberSyntax:
        """Build the syntax. If `column` has no decimal mark of its own, the other columns of `schema` supply one."""
        cell_format = column.cell_format
        has_comma = any(other.cell_format.decimal == "," for other in schema)
        decimal = cell_format.decimal or ("," if has_comma else ".")
        ambiguous_marks = ""
        if cell_format.decimal is None:
            ambiguous_marks = ".," if has_comma else ","
        elif decimal == "," and cell_format.unit in ("$", "£"):
            ambiguous_marks = ","
        is_required = bool(
            cell_format.is_formatted or cell_format.na_values or cell_format.invalid_as_missing or decimal == ","
        )
        units = _list_unit_spellings(cell_format.unit)
        separators = {"'": " ", ".": " ", ",": "."} if decimal == "," else {"'": " ", ",": " "}
        return cls(is_required, separators, ambiguous_marks, units, _get_layout_signs(units))


def _list_unit_spellings(unit: str | None) -> tuple[str, ...]:
    if not unit or unit == BOOLEAN_UNIT:
        return ()
    spellings = [f"{unit}s", *(synonym for synonym, canonical in UNIT_SYNONYMS.items() if canonical == unit), unit]
    return tuple(layout.removeprefix(PLACEHOLDER) for layout in _parse_layouts([PLACEHOLDER + s for s in spellings]))


def _get_layout_signs(units: tuple[str, ...]) -> dict[str, int]:
    layouts = list(BARE_LAYOUTS)
    for unit, space in product(units, ("", " ")):
        layouts += [layout.format(unit + space) for layout in PREFIX_LAYOUTS]
        layouts += [layout.format(space + unit) for layout in SUFFIX_LAYOUTS]
    return _parse_layouts(layouts)


def _parse_layouts(layouts: list[str]) -> dict[str, int]:
    """Return the sign of each layout that the Python parser accepts."""
    cells = Cells(pd.Series(layouts, dtype=object))
    values = read_numbers(cells).values["."][cells.codes]
    return {layout: int(np.sign(value)) for layout, value in zip(layouts, values, strict=True) if not np.isnan(value)}

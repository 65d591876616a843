"""How a column's cells were written in the training data."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from workbench.core.cells.options import ParseOptions
from workbench.core.cells.zones import get_time_zone
from workbench.core.spelling import NO_VALUE, folded

FORMATS_KEY = "cell_formats"


@dataclass(frozen=True)
class CellFormat:
    """The conventions that a column's parser learns once, and applies to later data.

    The defaults describe a column that was stored as numbers, as dates without a time zone, or as clean labels.

    Attributes
    ----------
    decimal : {".", ","} or None
        The decimal mark. None if the training cells gave no evidence.
    unit : str or None
        The canonical currency or unit, such as "$", "%" or "month". None if the training cells had none.
    max_fraction : float
        For the unit "%": the largest magnitude of a later cell that omits the sign and is read as a fraction.
    accepts_percent : bool
        False if most training values had no unit and exceeded 1, so that a later 12% could mean 12 or 0.12.
    is_formatted : bool
        Whether a cast could not read the training cells: they had a unit, a thousands separator, a decimal comma,
        parentheses, a missing-value marker, or a date form other than ISO 8601.
    is_decimal_assumed : bool
        Whether every cell had the form 1.234, whose point was taken as the decimal mark although no cell proved it.
    date_order : {"dmy", "mdy"} or None
        None if the training cells gave no evidence.
    date_format : str or None
        The `strptime` pattern that the user gave.
    time_zone : str
        "UTC", an offset such as "+01:00", or an IANA name. A date's value is its local time in this zone: a cell with
        an offset is converted to it, and a cell without one is taken as it is.
    na_values : tuple of str
        The user's own words for a missing value. They match in any ASCII letter case.
    invalid_as_missing : bool
        Whether a cell that is not a number or a date is missing, and not an error.
    raw_spellings : tuple of str
        Trimmed training cells that SQL and spreadsheet formulas cannot parse, and so must match: dates that are not
        ISO 8601, and labels that are in neither Unicode normal form NFC nor NFD.
    """

    decimal: str | None = None
    unit: str | None = None
    max_fraction: float = math.inf
    accepts_percent: bool = True
    is_formatted: bool = False
    is_decimal_assumed: bool = False
    date_order: str | None = None
    date_format: str | None = None
    time_zone: str = "UTC"
    na_values: tuple[str, ...] = ()
    invalid_as_missing: bool = False
    raw_spellings: tuple[str, ...] = ()

    @cached_property
    def na_words(self) -> frozenset[str]:
        """The `na_values` in ASCII lower case, with each integer also as a float column writes it."""
        floats = [f"{word}.0" for word in self.na_values if word.removeprefix("-").isdecimal()]
        return frozenset([*map(folded, self.na_values), *floats])

    @cached_property
    def na_numbers(self) -> tuple[float, ...]:
        """The `na_values` that are numerals. They match by value, so that -999 also matches -999.0."""
        return tuple(float(word) for word in self.na_values if re.fullmatch(r"[-+]?\d+(\.\d+)?", word))

    def validate_state(self) -> None:
        """Raise an error unless the parser knows the decimal mark, the date form and the time zone."""
        ParseOptions(self.decimal, self.date_order, self.date_format)
        pd.DatetimeTZDtype(tz=self.time_zone)


DEFAULT_FORMAT = CellFormat()


@dataclass(frozen=True)
class Parser:
    """What is known about a column before its cells are read.

    Attributes
    ----------
    type : {"number", "date", "category"} or None
        With None, the type is inferred from the cells.
    cell_format : CellFormat or None
        How the column was written in the training data.
    missing_labels : frozenset of str
        The labels that are missing values in a column of categories.
    falls_back_to_category : bool
        Whether a column with an invalid cell is read as categories, and is not an error.
    """

    type: str | None = None
    cell_format: CellFormat | None = None
    missing_labels: frozenset[str] = NO_VALUE
    falls_back_to_category: bool = False


def get_formats(table: pd.DataFrame | pd.Series) -> Mapping[str, CellFormat]:
    """Return, by column name, how the cells of a parsed table were written."""
    return _decode_formats(table.attrs.get(FORMATS_KEY, "{}"))


def get_cell_format(column: pd.Series) -> CellFormat:
    """Return how the cells of one column of a parsed table were written."""
    cell_format = get_formats(column).get(str(column.name), DEFAULT_FORMAT)
    if column.dtype.kind == "M" and (time_zone := get_time_zone(column)):
        return replace(cell_format, time_zone=time_zone)
    return cell_format


def set_formats(table: pd.DataFrame, formats: Mapping[str, CellFormat]) -> None:
    """Store `formats` in `table.attrs`.

    They are stored as one JSON string, because pandas deep-copies `attrs` on each column access and serialises it
    in `to_parquet`.
    """
    default = asdict(DEFAULT_FORMAT)
    changes = {
        name: {key: getattr(cell_format, key) for key in default if getattr(cell_format, key) != default[key]}
        for name, cell_format in formats.items()
        if cell_format != DEFAULT_FORMAT
    }
    if changes:
        table.attrs[FORMATS_KEY] = json.dumps(changes)


@lru_cache(maxsize=8)
def _decode_formats(text: str) -> dict[str, CellFormat]:
    formats = {}
    for name, fields in json.loads(text).items():
        values: dict[str, Any] = {key: tuple(item) if isinstance(item, list) else item for key, item in fields.items()}
        formats[name] = CellFormat(**values)
    return formats

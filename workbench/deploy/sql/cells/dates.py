"""A date in SQL: days since 1970, in the local time of the training data's zone."""

import re
from dataclasses import dataclass
from itertools import product

import numpy as np
from sqlglot import exp

from workbench.core.cells.dates import FIRST_SHORT_YEAR
from workbench.core.cells.formats import CellFormat
from workbench.core.schema import Column
from workbench.deploy.spellings import get_missing_words, is_iso_ambiguous, parse_date_spellings
from workbench.deploy.sql.cells.dialects import Dialect, ParsingDialect, extract_offset, reject_cell
from workbench.deploy.sql.cells.syntax import build_case, build_lookup, call_function, concatenate_text, is_listed
from workbench.deploy.sql.cells.zones import convert_to_local_seconds
from workbench.deploy.sql.query import Query, Sql, ratio

SECONDS_PER_DAY = 86_400
MICROSECONDS_PER_SECOND = 1e6
NOT_A_DATE = "is not an ISO 8601 date or a date as written in the training data"
YEAR_FIRST_LAYOUTS = ("YYYY/MM/DD", "YYYY.MM.DD", "YYYYMMDD", "YYYY-MM", "YYYY/MM", "YYYYMM", "MM/YYYY", "MM-YYYY")
ISO_TIME = r"(?: \d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"


@dataclass(frozen=True)
class DateLayout:
    """A numeric date with fields of fixed width, such as "DD/MM/YYYY". An ISO 8601 time may follow it."""

    pattern: str

    @property
    def mask(self) -> str:
        """The layout with 9 for each digit."""
        return re.sub("[YMD]", "9", self.pattern)

    def matches_text(self, text: str) -> bool:
        return bool(re.fullmatch(re.escape(self.mask).replace("9", r"\d") + ISO_TIME, text))

    def build_iso_text(self, text: Sql) -> Sql:
        """Return `text`, which has this layout, in the order of ISO 8601."""
        year = self._extract_field(text, "Y")
        if "YYYY" not in self.pattern:
            century = build_case([(year < str(FIRST_SHORT_YEAR % 100), "20")], "19")
            year = concatenate_text(century, year)
        day = self._extract_field(text, "D") if "D" in self.pattern else "01"
        time = call_function("SUBSTR", text, len(self.pattern) + 1)
        return concatenate_text(year, "-", self._extract_field(text, "M"), "-", day, time)

    def _extract_field(self, text: Sql, letter: str) -> Sql:
        width = self.pattern.count(letter)
        field = call_function("SUBSTR", text, self.pattern.index(letter) + 1, width)
        return concatenate_text("0", field) if width == 1 else field


def read_days(query: Query, dialect: Dialect, column: Column, cell: Sql) -> Sql:
    """Return `cell` as days since 1970, with NULL for a missing value."""
    if not isinstance(dialect, ParsingDialect):
        return ratio(dialect.read_seconds(cell), query.number(SECONDS_PER_DAY))
    text = dialect.read_date_text(cell)
    stored_seconds = dialect.read_stored_seconds(cell)
    if stored_seconds is not None:
        text = build_case([(stored_seconds.is_(exp.null()), text)])
        stored_seconds = query.let(stored_seconds, "seconds")
    iso_text = query.let(_read_iso_text(query, dialect, column, cell, query.let(text, "text")), "iso")
    zone_error = reject_cell(dialect, column.name, iso_text, "is outside the years of the time zone's table")
    seconds = build_case(
        [(extract_offset(iso_text).eq(""), dialect.parse_seconds(iso_text, has_offset=False))],
        convert_to_local_seconds(query, dialect, iso_text, column.cell_format.time_zone, zone_error),
    )
    if stored_seconds is not None:
        seconds = call_function("COALESCE", stored_seconds, seconds)
    # Python divides whole microseconds, and a value at the end of the training range must not be flagged.
    microseconds = call_function("ROUND", seconds * query.number(MICROSECONDS_PER_SECOND))
    return ratio(microseconds, query.number(SECONDS_PER_DAY * MICROSECONDS_PER_SECOND))


def _read_iso_text(query: Query, dialect: ParsingDialect, column: Column, cell: Sql, text: Sql) -> Sql:
    """Return valid ISO 8601 text, or NULL for a missing value. The database's own date parser sees no other text."""
    cell_format = column.cell_format
    is_stored = query.let(dialect.is_stored_date(cell), "is_date")
    reordered = query.let(dialect.complete_offset(_reorder_date(query, dialect, column, text)), "candidate")
    branches = [
        (text.is_(exp.null()), None),
        (is_stored & dialect.has_digit(text), text),  # A stored date may be infinity.
        (is_listed(query, dialect.fold_case(text), get_missing_words(cell_format)), None),
        (dialect.is_iso_date(reordered), reordered),
    ]
    if cell_format.invalid_as_missing:  # Python may read other text that has a digit, so that is an error.
        branches.append((~dialect.has_digit(text) | text.like("0000-00-00%"), None))
    return build_case(branches, reject_cell(dialect, column.name, text, NOT_A_DATE, "text"))


def _reorder_date(query: Query, dialect: ParsingDialect, column: Column, text: Sql) -> Sql:
    """Return ISO 8601 for text that has a training layout or spelling, and any other text unchanged."""
    cell_format = column.cell_format
    layouts = _list_layouts(cell_format)
    spellings = [s for s in cell_format.raw_spellings if not any(layout.matches_text(s) for layout in layouts)]
    if not (layouts or spellings or is_iso_ambiguous(cell_format)):
        return text
    reordered = None if is_iso_ambiguous(cell_format) else text
    if layouts:
        mask = query.let(concatenate_text(dialect.mask_digits(text), " "), "mask")
        branches = [(mask.like(f"{layout.mask} %"), layout.build_iso_text(text)) for layout in layouts]
        reordered = build_case(branches, reordered)
    iso_texts = {
        spelling: np.datetime_as_string(date) for spelling, date in parse_date_spellings(column, spellings).items()
    }
    return query.let(build_lookup(text, iso_texts, reordered), "reordered")


def _list_layouts(cell_format: CellFormat) -> list[DateLayout]:
    if cell_format.date_format:
        return _convert_date_format(cell_format.date_format)
    layouts = [layout for layout in map(DateLayout, YEAR_FIRST_LAYOUTS) if _is_used(cell_format, layout)]
    if cell_format.date_order is None:
        return layouts
    for separator, year in product("/-. ", ("YYYY", "YY")):
        variants = []
        for day, month in product(("DD", "D"), ("MM", "M")):
            fields = (day, month, year) if cell_format.date_order == "dmy" else (month, day, year)
            variants.append(DateLayout(separator.join(fields)))
        if year == "YY" and separator in ". ":
            variants = variants[:1] if separator == "." else []  # 1.2.10 is a version.
        if any(_is_used(cell_format, variant) for variant in variants):
            layouts += variants
    return layouts


def _is_used(cell_format: CellFormat, layout: DateLayout) -> bool:
    if not cell_format.raw_spellings:  # There were none, or too many to store.
        return cell_format.is_formatted
    return any(map(layout.matches_text, cell_format.raw_spellings))


def _convert_date_format(date_format: str) -> list[DateLayout]:
    """Return the layout of a `strptime` pattern of numeric fields with a four-digit year, or no layout."""
    date_part = date_format.removesuffix(":%S").removesuffix(" %H:%M")
    if not re.fullmatch(r"(?:%[Ymd]|[-/. ])+", date_part) or "%m" not in date_part:
        return []
    return [DateLayout(date_part.replace("%Y", "YYYY").replace("%m", "MM").replace("%d", "DD"))]

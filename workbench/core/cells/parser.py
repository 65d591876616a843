"""Parse one column. Every table, file chunk and request is read by this code."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.core.cells import inference
from workbench.core.cells.dates import ISO_DATE, to_zoned_dates
from workbench.core.cells.evidence import Evidence
from workbench.core.cells.formats import DEFAULT_FORMAT, CellFormat, Parser, get_cell_format
from workbench.core.cells.numbers import (
    NOT_FINITE,
    PLAIN_NUMBER,
    get_stored_numbers,
    narrowed,
    plain_numbers,
    validate_finite,
)
from workbench.core.cells.options import ParseOptions
from workbench.core.cells.styles import DATE, NUMBER, Kind, Reading
from workbench.core.cells.text import Cells, clean_categorical, look_alikes, matches, select_unnormalized
from workbench.core.cells.units import UnitCheck, validate_fractions
from workbench.core.column_checks.identifiers import is_identifier
from workbench.core.spelling import format_cell

MAX_DATE_SPELLINGS = 2_000
INVALID_REMEDY = "correct or empty the cell, or pass --na-values or --invalid-as-missing"
INFERRED_REMEDY = f"{INVALID_REMEDY}, or name the column in --categorical or --exclude"

type Parsed = np.ndarray | pd.Categorical | pd.Series | pd.DatetimeIndex


def is_typed(column: pd.Series) -> bool:
    """Return whether a column's dtype is numeric, Boolean, datetime or categorical."""
    return column.dtype.kind in "iufbM" or isinstance(column.dtype, pd.CategoricalDtype)


class ColumnParser:
    """Parses the chunks of one column, and holds each to the decimal mark, date order and unit of those before it.

    Attributes
    ----------
    cell_format : CellFormat
        How the cells parsed so far were written.
    remarks : dict
        Its keys say what was reinterpreted.
    invalid_count : int
        The number of cells that `invalid_as_missing` made missing.
    """

    def __init__(self, name: str, parser: Parser, options: ParseOptions, evidence: Evidence | None) -> None:
        self.name = name
        self.remarks: dict[str, None] = {}
        self.invalid_count = 0
        self._parser = parser
        self._options = options
        self._evidence = evidence
        self._training = training = parser.cell_format or DEFAULT_FORMAT
        self._units = UnitCheck(training)
        self.cell_format = CellFormat(
            decimal=options.decimal,
            date_order=options.date_order,
            date_format=options.date_format or training.date_format,
            na_values=tuple(dict.fromkeys([*training.na_values, *options.na_values])),
            invalid_as_missing=training.invalid_as_missing or name in options.invalid_as_missing,
        )

    def parse(self, column: pd.Series) -> Parsed:
        """Return the column as its known type, or else as the type that its cells have."""
        match self._parser.type:
            case "number":
                return self.parse_numbers(column)
            case "date":
                return self.parse_dates(column)
            case "category":
                return self.parse_categories(column)
        return self._infer_type(column)

    def parse_numbers(self, column: pd.Series) -> np.ndarray:
        """Return the column as float64, with NaN for missing."""
        values = self._get_stored_numbers(column)
        is_stored = values is not None
        if values is None:
            cells = Cells(column, self.cell_format, allow_booleans=True)
            values = self._cast_numbers(cells)
            if values is None:
                values = self._convert_numbers(Reading(cells, NUMBER), INVALID_REMEDY)
        values = self._mask_na_numbers(values)
        if is_stored and self._evidence is not None and get_cell_format(column).unit != "%":
            validate_fractions(values, column.name, self._training)
        return np.asarray(values, np.float64)

    def parse_dates(self, column: pd.Series) -> pd.Series | pd.DatetimeIndex | np.ndarray:
        """Return the column as datetimes, which have a time zone if its cells do."""
        if isinstance(column.dtype, pd.PeriodDtype):
            return column.dt.to_timestamp().astype("datetime64[us]")
        if column.dtype.kind == "M":
            return column
        return self._convert_dates(Reading(Cells(column, self.cell_format), DATE), INVALID_REMEDY)

    def parse_categories(self, column: pd.Series) -> pd.Categorical | pd.Series:
        """Return the column as clean labels: sorted, or in a categorical's own order."""
        if not isinstance(column.dtype, pd.CategoricalDtype):
            return self._convert_categories(Cells(column, self.cell_format))
        if raw_spellings := select_unnormalized(map(format_cell, column.dtype.categories.tolist())):
            self._update_format(raw_spellings=raw_spellings)
        return clean_categorical(column, self._parser.missing_labels, self.cell_format.na_words)

    def _update_format(self, **changes: Any) -> None:
        self.cell_format = replace(self.cell_format, **changes)

    def _add_remarks(self, *remarks: str) -> None:
        self.remarks.update(dict.fromkeys(remarks))

    def _infer_type(self, column: pd.Series) -> Parsed:
        dtype = column.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            return self.parse_categories(column)
        if dtype.kind == "M" or isinstance(dtype, pd.PeriodDtype):
            return self.parse_dates(column)
        if dtype.kind == "b":
            return column
        cells = Cells(column, self.cell_format)
        if dtype.kind not in "fm" and inference.are_numeric_dates(cells):
            return self._convert_dates(Reading(cells, DATE), INFERRED_REMEDY)
        values = self._get_stored_numbers(column)
        if dtype.kind in "iuf" and values is not None:
            masked = self._mask_na_numbers(values)
            return column if masked is values and not self.invalid_count else masked
        if values is None:
            if inference.are_dotted_months(cells):
                self._add_remarks("Read cells such as 01.2024 or 2024.01 as months")
                return self._convert_dates(Reading(cells, DATE), INFERRED_REMEDY)
            values = self._cast_numbers(cells)
        if values is None:
            return self._infer_from_text(cells)
        if dtype.kind == "m":
            self._add_remarks("Read durations as days")
        elif inference.may_be_serial_dates(values):
            self._add_remarks("Read as numbers what may be a spreadsheet's dates (if so, format them as dates)")
        return narrowed(self._mask_na_numbers(values))

    def _infer_from_text(self, cells: Cells) -> Parsed:
        if not cells.present.any():
            labels, _ = cells.categories()  # A lone NA may be a label, and a number column still reads it as missing.
            return labels if len(labels.categories) else np.full(len(labels), np.nan)
        if not (self.cell_format.invalid_as_missing or inference.has_digits(cells)):
            return self._convert_categories(cells)
        numbers = Reading(cells, NUMBER)
        if self.cell_format.invalid_as_missing:
            dates = Reading(cells, DATE)
            if cells.counts[dates.readable & ~numbers.readable].sum() > cells.counts[numbers.readable].sum():
                return self._convert_dates(dates, INFERRED_REMEDY)
            if not numbers.readable.any():
                raise cells.error(cells.present, "and no number or date", "remove it from --invalid-as-missing")
        elif not inference.is_column_of(numbers):
            dates = Reading(cells, DATE)
            if inference.is_column_of(dates):
                return self._convert_dates(dates, INFERRED_REMEDY)
            if example := inference.find_unknown_unit(cells):
                self._add_remarks(f"Read numbers with a unit that is not recognised, as in {example!r}, as categories")
            return self._convert_categories(cells)
        elif inference.has_leading_zeros(numbers):
            return self._convert_categories(cells, "Kept codes with leading zeros as categories")
        elif inference.has_long_integers(numbers):
            with suppress(pa.ArrowInvalid):
                if cells.present.all():
                    return np.asarray(cells.text.cast(pa.int64()))[cells.codes]
            return self._convert_categories(cells, "Kept whole numbers too long for arithmetic as categories")
        elif inference.are_grades(numbers):
            return self._convert_categories(cells, "Read numbers mixed with bands or words as categories")
        return narrowed(self._mask_na_numbers(self._convert_numbers(numbers, INFERRED_REMEDY)))

    def _convert_categories(self, cells: Cells, *remarks: str) -> pd.Categorical:
        labels, has_merges = cells.categories(self._parser.missing_labels)
        self._add_remarks(*remarks)
        if has_merges:
            self._add_remarks("Merged labels that differ only in spacing or form")
        pair = look_alikes(labels.categories)
        if pair and not is_identifier(str(cells.name), labels.categories.tolist(), len(labels)):
            self._add_remarks(f"Kept labels apart that may be slips, such as {pair[1]!r} beside {pair[0]!r},")
        self._update_format(raw_spellings=cells.unnormalized_spellings)
        return labels

    def _get_stored_numbers(self, column: pd.Series) -> np.ndarray | None:
        values = get_stored_numbers(column)
        if values is None:
            return None
        if not self.cell_format.invalid_as_missing:
            return validate_finite(values, column.name)
        is_infinite = np.isinf(values)
        self.invalid_count += int(is_infinite.sum())
        return np.where(is_infinite, np.nan, values)

    def _mask_na_numbers(self, values: np.ndarray) -> np.ndarray:
        na_numbers = self.cell_format.na_numbers
        if na_numbers and (is_missing := np.isin(values, na_numbers)).any():
            return np.where(is_missing, np.nan, values)
        return values

    def _cast_numbers(self, cells: Cells) -> np.ndarray | None:
        """Return the values of a column that one Arrow cast can read, or else None."""
        cast = plain_numbers(cells, self.cell_format.decimal)
        if cast is None:
            return None
        values, has_point, has_markers = cast
        self._units.check_plain(cells, self._mask_na_numbers(values))
        if has_point and (self.cell_format.decimal is None or self.cell_format.is_decimal_assumed):
            self._update_format(decimal=".", is_decimal_assumed=False)
        if has_markers:
            self._update_format(is_formatted=True)
        return values

    def _convert_numbers(self, reading: Reading, remedy: str) -> np.ndarray:
        cells = reading.cells
        self._units.check_units(reading)
        values = np.where(reading.readable, self._choose_values(reading, remedy), np.nan)
        is_infinite = np.isinf(values)
        self._reject_invalid(cells, is_infinite, NOT_FINITE, remedy)
        values[is_infinite] = np.nan
        self._units.check_unitless(reading, self._mask_na_numbers(values))
        if self.cell_format.decimal == "," or not matches(cells.text, f"|{PLAIN_NUMBER}").all():
            self._update_format(is_formatted=True, unit=self._units.unit)
        return values[cells.codes]

    def _convert_dates(self, reading: Reading, remedy: str) -> pd.DatetimeIndex | np.ndarray:
        cells = reading.cells
        local_times = np.where(reading.readable, self._choose_values(reading, remedy), np.datetime64("NaT", "us"))
        is_formatted = ~matches(cells.text, f"|{ISO_DATE}")
        if is_formatted.any():
            spellings = cells.text.filter(is_formatted & reading.readable)
            is_few = len(spellings) <= MAX_DATE_SPELLINGS
            self._update_format(is_formatted=True, raw_spellings=tuple(spellings.to_pylist()) if is_few else ())
        offsets = reading.candidates.offsets
        if offsets is None or np.isnan(offsets[reading.readable]).all():
            return local_times[cells.codes]
        training_zone = self._training.time_zone if self._parser.cell_format else None
        dates, remarks = to_zoned_dates(local_times, offsets, cells.counts, training_zone)
        self._add_remarks(*remarks)
        return dates[cells.codes]

    def _reject_invalid(self, cells: Cells, mask: np.ndarray, problem: str, remedy: str) -> None:
        if not mask.any():
            return
        if not self.cell_format.invalid_as_missing:
            raise cells.error(mask, problem, remedy)
        self.invalid_count += int(cells.counts[mask].sum())

    def _choose_values(self, reading: Reading, remedy: str) -> np.ndarray:
        """Return each spelling's value in the column's style."""
        kind = reading.kind
        cells = reading.cells
        problem = f"which is not a {kind.noun}"
        if reading.readable.any():
            problem += " like the others"
        self._reject_invalid(cells, reading.stray, problem, remedy)
        self._add_remarks(*reading.candidates.remarks)
        style = getattr(self.cell_format, kind.attribute) or reading.proven_style
        if style is None and reading.ambiguous.any():
            style = self._resolve_ambiguity(reading)
        if style is None:
            return next(iter(reading.values.values()))

        self._update_format(**{kind.attribute: style})
        is_explicit = getattr(self._options, kind.attribute) is not None
        if (misfits := reading.misfits(style)).any():
            reason = f"as {kind.option} says" if is_explicit else "like the rest of the column"
            problem = f"which is not a {kind.noun} written {kind.styles[style]} {reason}"
            remedy = f"correct the cell, or drop {kind.option}" if is_explicit else "write the column in one way"
            raise cells.error(misfits, problem, remedy)
        if style != "." and not is_explicit:
            self._add_remarks(f"Read {kind.noun}s {kind.styles[style]}")
        return reading.values[style]

    def _resolve_ambiguity(self, reading: Reading) -> str:
        """Return the style that the column's other rows prove, or else the other columns or the training data."""
        kind = reading.kind
        training_style = getattr(self._training, kind.attribute)
        if self._evidence is None:
            may_assume_point = reading.may_assume_point
            styles = {training_style} - {None}
        else:
            proven_style, may_assume_point = self._evidence.scan_column(self.name, kind, self.cell_format)
            if proven_style is not None:
                return proven_style
            styles = self._evidence.find_styles(kind, training_style)
        if len(styles) == 1:
            self._update_format(is_decimal_assumed=styles == {"."} and training_style is None and may_assume_point)
            return styles.pop()
        if kind is NUMBER and training_style is None and may_assume_point:
            self._add_remarks("Took the point in numbers such as 1.234 as decimal (if not, pass --decimal ',')")
            self._update_format(is_decimal_assumed=True)
            return "."
        raise reading.cells.error(reading.ambiguous, *_describe_ambiguity(kind))


def _describe_ambiguity(kind: Kind) -> tuple[str, str]:
    descriptions = " or ".join(kind.styles.values())
    options = " or ".join(f"{kind.option} {style!r}" for style in kind.styles)
    return f"which could be written {descriptions}", f"pass {options}"

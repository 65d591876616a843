"""Numbers as people write them: 1.234,5  1,234.5  12%  $1,200  (300)."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.cells.text import Candidates, CellError, Cells, among, matches
from workbench.core.spelling import MISSING_MARKERS, folded

EXACT_BELOW = 2**53  # float64 holds every whole number up to here
SAMPLE_ROWS = 500

# A closed list, because a word after a number may scale it ("5 k") or make it a code ("5 B").
CURRENCY = r"(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|PLN|SEK|NOK|DKK|CZK|DM|zł|kr"
MEASURE = r"%|kg|lbs?|km|cm|mm|(?:hour|day|week|month|year)s?"
UNIT_SYNONYMS = {"US$": "$", "USD": "$", "EUR": "€", "GBP": "£", "PLN": "zł"}
# A dash in place of the cents, as in CHF 300.- or 10.000,- €, marks a whole amount and is no minus sign.
WHOLE_AMOUNT_MARKS = {".--": ".00", ",--": ",00", ".-": ".00", ",-": ",00"}
BOOLEAN_UNIT = "true/false"
# The largest magnitude of a cell without the column's unit. Beside 12%, a bare 15 could mean 15% or 1,500%.
MAX_UNITLESS = {"%": 0.0, BOOLEAN_UNIT: 1.0}
NOT_FINITE = "which is not a finite number"
PLAIN_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
DRESSED = (
    rf"^(?P<open>\(?)(?P<sign>[-+]?) ?(?P<prefix>{CURRENCY}|) ?(?P<inner>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
    rf"(?P<after>[-)]?) ?(?P<suffix>{CURRENCY}|{MEASURE}|)(?P<close>\)?)$"
)
POSITIVE, NEGATIVE = {"", "+"}, {"-", "()"}
# A cell that cannot be a whole number with points between its thousands.
PROVES_POINT = r"[-+]?(?:\d*\.(?:\d{1,2}|\d{4,})|(?:0|\d{4,})?\.\d+)(?:[eE][-+]?\d+)?"


def _digits_pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}' ]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    plain = rf"(?:\d+[{decimal}]?\d*|[{decimal}]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity)"
    return rf"{plain}|(?:{grouped})(?:[{decimal}]\d+)?"


def get_stored_numbers(column: pd.Series) -> np.ndarray | None:
    """Return the values of a column that holds numbers already, or None if it needs parsing."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds() / 86_400
    is_floats = column.dtype == object and pd.api.types.infer_dtype(column) == "floating"
    if column.dtype.kind not in "iufb" and not is_floats:
        return None
    is_numpy = isinstance(column.dtype, np.dtype) and not is_floats  # `na_value` costs a pass and a copy.
    return np.asarray(column.array, np.float64) if is_numpy else column.to_numpy(np.float64, na_value=np.nan)


def validate_finite(values: np.ndarray, name: object) -> np.ndarray:
    """Return `values`, or raise `CellError` for the first infinite one."""
    if (is_infinite := np.isinf(values)).any():
        index = int(is_infinite.argmax())
        raise CellError(name, index, values[index], NOT_FINITE, "correct or empty the cell")
    return values


def plain_numbers(cells: Cells, decimal: str | None) -> tuple[np.ndarray, bool, bool] | None:
    """Read a column by one cast.

    Returns
    -------
    tuple or None
        The values, whether they prove the decimal point, and whether any cell is a missing-value marker. None if any
        cell needs parsing.
    """
    text = cells.rows
    sample = text[:SAMPLE_ROWS]
    markers = MISSING_MARKERS | cells.cell_format.na_words
    first_cell = (text[0].as_py() if len(text) else None) or ""
    is_marker = folded(first_cell) in markers
    if not (is_marker or re.fullmatch(PLAIN_NUMBER, first_cell)):
        return None
    # Arrow compiles its pattern on every call, which dominates in a wide table, so the first cell is tried alone.
    is_proof = not is_marker and re.fullmatch(PROVES_POINT, first_cell) is not None
    has_point = decimal != "," and (is_proof or _proves_point(sample, markers))
    # A cast that fails is slow, so the sample goes first.
    if len(text) > SAMPLE_ROWS and _cast(sample, has_point, markers) is None:
        return None
    cast = _cast(text, has_point, markers)
    if cast is None or cast.null_count == len(cast):
        return None
    # Zero-padded codes, and the 0x1F that Arrow takes for a number, sort between these bounds.
    if not has_point and pc.any(pc.and_(pc.greater_equal(text, "00"), pc.less(text, "1"))).as_py():
        return None
    # Arrow would join the chunks in read-only memory, which then needs a second copy.
    values = np.concatenate([chunk.to_numpy(zero_copy_only=False) for chunk in cast.chunks])
    if values.dtype.kind == "f" and (np.abs(values) >= EXACT_BELOW).any():
        return None
    return values, has_point, cast.null_count > text.null_count


def _proves_point(sample: pa.ChunkedArray, markers: frozenset[str]) -> bool:
    is_proof = matches(sample, PROVES_POINT)
    return bool(is_proof.any() and not among(sample.filter(is_proof), markers).all())


def _cast(text: pa.ChunkedArray, has_point: bool, markers: frozenset[str]) -> pa.ChunkedArray | None:
    number_type = pa.float64() if has_point else pa.int64()
    with suppress(pa.ArrowInvalid):
        return text.cast(number_type)
    text = pc.if_else(among(pc.ascii_lower(text), markers), None, text)
    with suppress(pa.ArrowInvalid):
        return text.cast(number_type)
    with suppress(pa.ArrowInvalid):  # R writes 100000 as 1e+05.
        if not (has_point or pc.any(pc.match_substring(text, ".")).as_py()):
            return text.cast(pa.float64())
    return None


def read_numbers(cells: Cells) -> Candidates:
    """Return each spelling's value under either decimal mark, and its unit."""
    readings = {mark: np.full(len(cells.text), np.nan) for mark in ".,"}
    text = cells.text
    if not pc.all(pc.string_is_ascii(text)).as_py():
        for odd, usual in ((r"\p{Zs}", " "), ("[−–]", "-"), ("’", "'")):
            text = pc.replace_substring_regex(text, odd, usual)
    if pc.match_substring(text, "-").true_count:
        for mark, cents in WHOLE_AMOUNT_MARKS.items():
            text = pc.replace_substring(text, mark, cents)
        text = pc.replace_substring_regex(text, r"^([$£€]) *-$|^- *([$£€])$", r"\1\20")  # Excel's accounting zero
    is_number = matches(text, DRESSED) & cells.present
    is_boolean = matches(text, "(?i)true|false") if cells.allow_booleans else np.zeros(len(text), dtype=bool)
    if not (is_number.any() or is_boolean.any()):
        return Candidates(readings, is_number)
    units = pa.repeat("", len(text))
    remarks = []
    if is_number.any():
        parts = pc.extract_regex(text.filter(is_number).cast(pa.string()), DRESSED)
        number_units = _get_canonical_units(parts)
        units = pc.replace_with_mask(units, pa.array(is_number), number_units)
        for decimal, values in _assemble_numbers(parts, number_units).items():
            readings[decimal][is_number] = values
        readings[","] = np.where(cells.from_numbers, readings["."], readings[","])
        if among(parts.field("close"), {")"}).any() or among(parts.field("after"), {")"}).any():
            remarks.append("Read numbers in brackets as negative")
        if among(parts.field("after"), {"-"}).any():
            remarks.append("Read numbers with a trailing minus sign as negative")
    if is_boolean.any():
        units = pc.if_else(is_boolean, BOOLEAN_UNIT, units)
        for values in readings.values():
            values[is_boolean] = matches(text.filter(is_boolean), "(?i)true")
    magnitudes = np.fmax(np.abs(readings["."]), np.abs(readings[","]))
    unit, has_other_unit = _find_shared_unit(units, magnitudes, cells.counts)
    if unit == "%":
        remarks.insert(0, "Read percentages as shares (12% is 0.12)")
    elif unit not in ("", BOOLEAN_UNIT):
        remarks.insert(0, "Dropped the currency or unit from the numbers")
    return Candidates(readings, has_other_unit, remarks, units, unit)


def _get_canonical_units(parts: pa.StructArray) -> pa.Array:
    units = pc.binary_join_element_wise(parts.field("prefix"), parts.field("suffix"), "").dictionary_encode()
    canonical = [UNIT_SYNONYMS.get(unit, unit.removesuffix("s")) for unit in units.dictionary.to_pylist()]
    return pa.array(canonical, pa.string()).take(units.indices)


def _assemble_numbers(parts: pa.StructArray, units: pa.Array) -> dict[str, np.ndarray]:
    signs = pc.binary_join_element_wise(*map(parts.field, ("open", "sign", "inner", "after", "close")), "")
    digits = parts.field("digits")
    is_negative = among(signs, NEGATIVE)
    is_percentage = among(units, {"%"})
    is_sound = is_negative | among(signs, POSITIVE)
    if is_percentage.any():
        is_sound &= ~(is_percentage & matches(digits, ".*[eEiI].*"))
    readings = {}
    for decimal, thousands in (".,", ",."):
        is_valid = is_sound & matches(digits, _digits_pattern(decimal, thousands))
        plain = pc.replace_substring_regex(digits.filter(is_valid), f"[{thousands}' ]", "")
        plain = pc.replace_substring(plain, ",", ".")
        if is_percentage.any():  # 12.3e-2 is exactly 0.123, which 12.3 / 100 is not.
            plain = pc.binary_join_element_wise(plain, pc.if_else(is_percentage[is_valid], "e-2", ""), "")
        values = np.full(len(digits), np.nan)
        values[is_valid] = plain.cast(pa.float64()).to_numpy()
        readings[decimal] = np.where(is_negative, -values, values)
    if (is_dollars := among(units, {"$", "£"})).any():  # $1,200 is never 1.2
        readings[","][is_dollars & matches(digits, r"[1-9]\d{0,2},\d{3}")] = np.nan
    return readings


def _find_shared_unit(units: pa.Array, magnitudes: np.ndarray, counts: np.ndarray) -> tuple[str, np.ndarray]:
    """Return the unit of most rows, and which spellings disagree with it: dollars and euros are not one scale."""
    is_number = ~np.isnan(magnitudes)
    has_unit = is_number & ~among(units, {""})
    if not has_unit.any():
        return "", has_unit
    encoded = units.dictionary_encode()
    most_frequent = int(np.bincount(encoded.indices, weights=counts * has_unit).argmax())
    unit = encoded.dictionary[most_frequent].as_py()
    agrees = np.asarray(encoded.indices) == most_frequent
    is_off_scale = ~has_unit & np.isfinite(magnitudes) & (magnitudes > MAX_UNITLESS.get(unit, np.inf))
    if counts[is_off_scale].sum() > counts[agrees].sum():  # The rarer form is at fault.
        return "", has_unit
    return unit, (has_unit & ~agrees) | is_off_scale


def narrowed(values: np.ndarray) -> np.ndarray:
    """The values as int64 if they are whole and complete."""
    if values.dtype.kind == "f" and all(
        ((part == np.rint(part)) & (np.abs(part) < EXACT_BELOW)).all() for part in (values[:SAMPLE_ROWS], values)
    ):
        return values.astype(np.int64)
    return np.require(values, requirements="W")  # Arrow lends its memory read-only

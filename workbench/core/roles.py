"""Columns with a special role: weights, groups, times and rivals' scores."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from workbench.core.arrays import Array, or_ones
from workbench.core.cells import to_dates, to_numbers
from workbench.core.cells.formats import get_cell_format
from workbench.core.errors import DataError, OptionError, WorkbenchError
from workbench.core.labels import distinct_labels, label_text, recode
from workbench.core.spelling import folded


def _refuse(bad: Array, column: pd.Series, role: str, problem: str) -> None:
    if bad.any():
        row = column.index[np.argmax(bad)] + 1
        raise DataError(f"The {role} column {column.name!r} {problem} in data row {row:,}; correct that row.")


def read_weights(column: pd.Series, role: str) -> Array:
    values = to_numbers(column)
    _refuse(np.isnan(values), column, role, "has no value")
    _refuse(values < 0, column, role, "is negative")
    if role == "count":
        _refuse(values % 1 != 0, column, role, "is not a whole number (a sampling weight goes in --weight)")
    return values


def read_groups(column: pd.Series) -> Array:
    """A code per group. Other letter case is the same group, since splitting one would leak."""
    codes = _factorize_groups(column)
    _refuse(codes < 0, column, "group", "has no value")
    return codes


def encode_groups(column: pd.Series) -> Array:
    """Return the codes of `read_groups`, where each row with a missing value is a group of its own."""
    codes = _factorize_groups(column)
    is_missing = codes < 0
    return np.where(is_missing, codes.max() + np.cumsum(is_missing), codes)


def _factorize_groups(column: pd.Series) -> Array:
    if is_numeric_dtype(column.dtype):
        return pd.factorize(column)[0]
    codes, labels = distinct_labels(column)
    return recode(codes, pd.factorize(np.array([folded(label) for label in labels], dtype=object))[0])


def read_times(column: pd.Series) -> Array:
    """Numbers, dates in the column's own local time, or the codes of an ordered categorical."""
    if getattr(column.dtype, "ordered", False):
        times = column.cat.codes.to_numpy()
    else:
        times = to_numbers(column) if is_numeric_dtype(column.dtype) else to_dates(column)
    _refuse(column.isna().to_numpy() | pd.isna(times), column, "time", "has no value")
    return times


def periods(times: pd.Series, dtype: object, most: int) -> pd.Series:
    """What `read_times` gave for a column of this type, in the finest unit that makes at most so many periods."""
    if times.dtype.kind == "M":
        found = (times.dt.to_period(unit) for unit in "DMQY"[int(times.dt.is_month_start.all()) :])
        return next((period for period in found if period.nunique() <= most), times.dt.year)
    if getattr(dtype, "ordered", False):
        return pd.Series(pd.Categorical.from_codes(times, dtype=dtype))
    return times if times.nunique() <= most else pd.qcut(times, most // 2, duplicates="drop")


def read_moment(value: object, column: pd.Series) -> object:
    """`value` on the scale that `read_times` gives for the column."""
    try:
        if getattr(column.dtype, "ordered", False):
            return [label_text(level) for level in column.cat.categories].index(label_text(value))
        given = pd.Series([value], name="--test-from", dtype=object)
        if is_numeric_dtype(column.dtype):
            return to_numbers(given)[0]
        if re.fullmatch(r"\d{4}", label_text(value)):
            return np.datetime64(label_text(value), "us")
        return to_dates(given, replace(get_cell_format(column), na_values=(), invalid_as_missing=False))[0]
    except WorkbenchError, ValueError:
        example = column.dropna().iloc[0]
        example = f"{example:%Y-%m-%d}" if isinstance(example, pd.Timestamp) else label_text(example)
        raise OptionError(
            f"--test-from {str(value)!r} is not a clear value of {column.name!r}; write it like {example}."
        ) from None


def is_later(column: pd.Series, start: object) -> Array:
    later = read_times(column) >= read_moment(start, column)
    if later.all() or not later.any():
        raise OptionError(
            f"--test-from {start} leaves no {'development' if later.all() else 'test'} rows; {column.name!r} runs from "
            f"{column.min()} to {column.max()}."
        )
    return later


def population_weights(rate: float, y: Array, weight: Array | None) -> Array:
    """The factors for non-events and events that give the rows the population's event rate."""
    if not (isinstance(rate, float | np.floating) and 0 < rate < 1):
        raise OptionError(f"--population-rate must lie between 0 and 1, such as 0.03, not {rate!r}.")
    sample_rate = np.average(y, weights=or_ones(weight, len(y)))
    return np.array([(1 - rate) / (1 - sample_rate), rate / sample_rate])

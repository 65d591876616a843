"""A table with a row per account and month, seen from an observation month."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.cells import as_frame, to_dates, to_numbers
from workbench.core.errors import DataError, OptionError, unknown


def column_of(frame: pd.DataFrame, name: str, role: str) -> pd.Series:
    if name not in frame:
        raise unknown("column", name, frame.columns, role)
    return frame[name]


def _month_numbers(column: pd.Series, *, counted: bool) -> Array:
    """Dates as months since 1970, or months that are already counted 1, 2, 3…"""
    if counted:
        return to_numbers(column)
    dates = to_dates(column)
    return np.where(np.isnat(dates), np.nan, dates.astype("datetime64[M]").astype(np.int64))


@dataclass(frozen=True, eq=False)
class History:
    """Only the accounts that have a row in the observation month."""

    frame: pd.DataFrame
    accounts: pd.Index
    account_of_row: Array
    months_after: Array
    last_month: int
    """The whole table's last month, counted from the observation month."""

    @classmethod
    def of(cls, table: Any, account: str, month: str, observed: object) -> History:
        frame = as_frame(table)
        names, months = column_of(frame, account, "account"), column_of(frame, month, "month")
        counted = months.dtype.kind in "iuf" and bool(months.max() < 100_000)  # 202401 is a date.
        numbers = _month_numbers(months, counted=counted)
        after = numbers - _month_numbers(pd.Series([observed], name="observed"), counted=counted)[0]
        if (lacking := names.isna().to_numpy() | np.isnan(numbers)).any():
            raise DataError(f"Data row {lacking.argmax() + 1:,} has no {account!r} or no {month!r}; correct it.")
        if (twice := pd.DataFrame({"account": names, "month": after}).duplicated().to_numpy()).any():
            raise DataError(f"Data row {twice.argmax() + 1:,} repeats an account and month; keep one row for each.")
        if not np.any(after == 0):
            raise OptionError(f"No row falls in the observation month {observed}; check it against {month!r}.")
        accounts = pd.Index(names[after == 0].to_numpy(), name=account)
        codes = accounts.get_indexer(names)
        return cls(frame, accounts, codes, after, int(after.max()))

    def window(self, column: str, role: str, first: int, last: int) -> Array:
        """A row per account and a column per month from `first` to `last`, NaN where the table has no value."""
        if last < first:
            raise OptionError("A window needs at least 1 month.")
        rows = (self.account_of_row >= 0) & (self.months_after >= first) & (self.months_after <= last)
        values = np.full((len(self.accounts), last - first + 1), np.nan)
        months = (self.months_after[rows] - first).astype(np.intp)
        values[self.account_of_row[rows], months] = to_numbers(column_of(self.frame, column, role))[rows]
        return values

"""Default, and the roll rates that show where to draw its line."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.errors import DataError, OptionError
from workbench.preprocessing.targets.history import History


def default_flags(
    table: Any,
    observed: object,
    *,
    window: int = 12,
    days: float = 90,
    account: str = "account",
    month: str = "month",
    arrears: str = "days_in_arrears",
    closed: str | None = None,
) -> pd.DataFrame:
    """Per account: whether it is `days` in arrears within `window` months after the observation month.

    `default` is missing, and `status` says why, where the account was already in default or its window is
    not complete. A window that runs past the table's end is unknown even if default came early, since
    keeping only the early defaults would inflate the rate. `closed` names a 0/1 column that marks the month
    of repayment, which ends the window.
    """
    history = History.of(table, account, month, observed)
    later = history.window(arrears, "arrears", 1, window)
    defaulted, seen = (later >= days).any(axis=1), ~np.isnan(later)
    if closed is not None:
        seen |= np.maximum.accumulate(history.window(closed, "closed", 0, window - 1) == 1, axis=1)
    already = history.window(arrears, "arrears", 0, 0)[:, 0] >= days
    unknown = (history.last_month < window) | ~(defaulted | seen.all(axis=1))
    status = np.select([already, unknown, defaulted], ["already in default", "unknown", "default"], "good")
    flags = pd.arrays.IntegerArray(defaulted.astype(np.int64), already | unknown)
    return pd.DataFrame({"default": flags, "status": status}, index=history.accounts)


def roll_rates(
    table: Any,
    observed: object,
    *,
    window: int = 12,
    states: Sequence[int] = (1, 30, 60, 90),
    account: str = "account",
    month: str = "month",
    arrears: str = "days_in_arrears",
) -> pd.DataFrame:
    """The worst arrears state in the last `window` months (rows) against the next (columns), as row shares.

    Each of `states` is the number of days at which a state begins. `accounts` counts each row's accounts.
    """
    if not states or any(low >= high for low, high in pairwise([0, *states])):
        raise OptionError(f"states must be rising numbers of days above 0, not {states!r}.")
    history = History.of(table, account, month, observed)
    if history.last_month < window:
        raise DataError(f"The table ends {history.last_month} months after {observed}, before the window closes.")
    before, after = (
        np.fmax.reduce(history.window(arrears, "arrears", first, first + window - 1), axis=1)
        for first in (1 - window, 1)
    )
    both = ~np.isnan(before + after)
    labels = [f"{low}–{high - 1}" if high - low > 1 else str(low) for low, high in pairwise([0, *states])]
    labels.append(f"{states[-1]}+")
    counts = np.zeros((len(labels), len(labels)))
    np.add.at(counts, tuple(np.searchsorted(states, worst[both], side="right") for worst in (before, after)), 1)
    sizes = counts.sum(axis=1)
    rates = pd.DataFrame(
        counts / np.maximum(sizes, 1)[:, None], pd.Index(labels, name="before"), pd.Index(labels, name="after")
    )
    return rates.assign(accounts=sizes.astype(int))[sizes > 0]

"""Targets that are discounted sums of money."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.arrays import Array
from workbench.core.cells import as_frame, to_numbers
from workbench.core.errors import DataError, OptionError
from workbench.preprocessing.targets.history import column_of


def _discount(months: Array, annual_rate: float) -> Array:
    if not -1 < annual_rate < 1:
        raise OptionError(f"annual_rate is a share, such as 0.1 for 10%, not {annual_rate}.")
    return (1 + annual_rate) ** (-months / 12)


def lifetime_value(revenue: ArrayLike, cost: ArrayLike, survival: ArrayLike, annual_rate: float) -> Any:
    """Σ (revenue − cost) · survival, discounted from month 1. With a row per customer, it gives a value for each.

    >>> round(float(lifetime_value([150], [5], [0.94], annual_rate=0.1)), 2)
    135.22
    """
    try:
        revenues, costs, chances = np.broadcast_arrays(
            *(np.array(v, dtype=float, ndmin=1) for v in (revenue, cost, survival))
        )
    except ValueError:
        raise DataError("revenue, cost and survival must be numbers for the same months.") from None
    if not (np.isfinite(revenues - costs).all() and np.all((chances >= 0) & (chances <= 1))):
        raise DataError("revenue and cost must have no gaps, and survival must lie between 0 and 1.")
    return ((revenues - costs) * chances) @ _discount(np.arange(1, chances.shape[-1] + 1), annual_rate)


def loss_given_default(
    table: Any,
    annual_rate: float,
    *,
    horizon: float = 36,
    account: str = "account",
    month: str = "months_since_default",
    exposure: str = "exposure",
    recovery: str = "recovery",
    cost: str | None = "cost",
) -> pd.Series:
    """Per account: 1 − (discounted recoveries − discounted costs) / exposure, within `horizon` months.

    The table has a row per cash flow, each with its account's exposure at default; an empty amount is 0.
    The result is not clipped, since costs can push a loss above 1.
    """
    frame = as_frame(table)

    def numbers(name: str, role: str) -> Array:
        return to_numbers(column_of(frame, name, role))

    codes, accounts = pd.factorize(column_of(frame, account, "account"))
    months, owed = numbers(month, "month"), numbers(exposure, "exposure")
    per_account = owed[np.unique(codes, return_index=True)[1]]
    if (bad := (codes < 0) | ~(months >= 0) | ~(owed > 0) | (owed != per_account[codes + (codes.min() < 0)])).any():
        raise DataError(
            f"Data row {bad.argmax() + 1:,} needs an account, a month from 0 up, and one exposure above 0 per account."
        )
    net = np.nan_to_num(numbers(recovery, "recovery")) - (0 if cost is None else np.nan_to_num(numbers(cost, "cost")))
    recovered = np.bincount(codes, net * _discount(months, annual_rate) * (months <= horizon))
    return pd.Series(1 - recovered / per_account, pd.Index(accounts, name=account), name="lgd")

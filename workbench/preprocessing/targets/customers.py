"""Churn and response."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.errors import DataError, OptionError
from workbench.preprocessing.targets.history import History


def churn_flags(
    table: Any,
    observed: object,
    *,
    window: int = 3,
    drop: float = 0.5,
    account: str = "account",
    month: str = "month",
    usage: str = "usage",
    cancelled: str | None = None,
    forced: str | None = None,
    expected: str | None = None,
) -> pd.DataFrame:
    """Per account: whether it churns within `window` months after the observation month.

    Churn is active where the account is cancelled or goes unused, and passive where its monthly use falls by
    the share `drop` against the window before. A month with no row has no use. `cancelled`, `forced` and
    `expected` name 0/1 columns. Forced and expected churn is left out, as are accounts that were already idle.
    """
    if not 0 < drop <= 1:
        raise OptionError(f"drop is a share, above 0 and at most 1, not {drop}.")
    history = History.of(table, account, month, observed)
    earlier = history.window(usage, "usage", 1 - window, 0)
    months_held = np.maximum.accumulate(~np.isnan(earlier), axis=1).sum(axis=1)
    before = np.nansum(earlier, axis=1) / np.maximum(months_held, 1)
    after = np.nansum(history.window(usage, "usage", 1, window), axis=1) / window

    def marked(column: str | None, role: str, first: int = 1, last: int = window) -> Any:
        return column is not None and (history.window(column, role, first, last) == 1).any(axis=1)

    cases = {
        "already idle": (before <= 0) | marked(cancelled, "cancelled", 1 - window, 0),
        "unknown": history.last_month < window,
        "forced": marked(forced, "forced"),
        "expected": marked(expected, "expected"),
        "active": (after <= 0) | marked(cancelled, "cancelled"),
        "passive": after <= (1 - drop) * before,
    }
    status = np.select(np.broadcast_arrays(*cases.values()), list(cases), "retained")
    churned = np.isin(status, ["active", "passive"])
    flags = pd.arrays.IntegerArray(churned.astype(np.int64), ~churned & (status != "retained"))
    return pd.DataFrame({"churn": flags, "status": status}, index=history.accounts)


def response_rates(responded: ArrayLike, treated: ArrayLike) -> pd.Series:
    """The gross response of those treated, the control group's, and their difference with its 95% interval.

    >>> response_rates([1, 1, 0, 0, 1, 0, 0, 0], [1, 1, 1, 1, 0, 0, 0, 0])[["gross", "control", "net"]].tolist()
    [0.5, 0.25, 0.25]
    """
    from statsmodels.stats.proportion import confint_proportions_2indep

    answers, groups = np.asarray(responded), np.asarray(treated)
    if answers.shape != groups.shape or not np.isin([answers, groups], (0, 1)).all():
        raise DataError("responded and treated need one 0/1 or true/false value each per customer.")
    contacted, control = answers[groups == 1], answers[groups == 0]
    if not (len(contacted) and len(control)):
        raise DataError("Net response needs both treated customers and a control group.")
    low, high = confint_proportions_2indep(
        contacted.sum(), len(contacted), control.sum(), len(control), method="newcomb"
    )
    rates = {"gross": contacted.mean(), "control": control.mean(), "net": contacted.mean() - control.mean()}
    return pd.Series(rates | {"net_low": low, "net_high": high})

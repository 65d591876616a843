"""Simulated account histories and recoveries. No row is a real account."""

import numpy as np
import pandas as pd
from scipy.special import expit

from workbench.core.errors import OptionError
from workbench.core.seeds import stream

MAX_ROWS = 20_000_000
WRITTEN_OFF = 6
# The chance of catching up, by the number of payments missed.
_CURE = np.array([0, 0.55, 0.3, 0.1, 0.04, 0.02, 0])


def _check_size(accounts: int, months: int) -> None:
    if min(accounts, months) < 1 or accounts * months > MAX_ROWS:
        raise OptionError(f"accounts and months must be at least 1, and their product at most {MAX_ROWS:,}.")


def simulate_accounts(accounts: int = 2000, months: int = 36, *, seed: int = 0) -> pd.DataFrame:
    """A row per account and month from January 2021, until the account is cancelled or written off."""
    _check_size(accounts, months)
    random = stream(seed, "accounts")
    risk, habit = random.normal(size=accounts), random.lognormal(5, 0.6, accounts)
    bureau = np.rint(650 - 45 * risk + random.normal(0, 30, accounts)).astype(np.int64)
    missed, fading, is_open = np.zeros(accounts, np.int64), np.zeros(accounts, bool), np.ones(accounts, bool)
    parts = []
    for month in pd.date_range("2021-01-01", periods=months, freq="MS"):
        luck = random.random((4, accounts))
        slips = luck[0] < np.where(missed == 0, expit(risk - 4), 0.7)
        missed = np.where(luck[1] < _CURE[missed], 0, np.minimum(missed + slips, WRITTEN_OFF))
        fading |= luck[2] < 0.012
        habit = habit * np.where(fading, 0.7, 1)
        cancelled, written_off = (missed == 0) & (luck[3] < np.where(fading, 0.08, 0.003)), missed == WRITTEN_OFF
        rows = {
            "account": np.arange(1, accounts + 1),
            "month": month,
            "bureau_score": bureau,
            "days_in_arrears": 30 * missed,
            "usage": np.rint(habit * random.gamma(6, 1 / 6, accounts)) * (missed < 2),
            "cancelled": 1 * cancelled,
            "written_off": 1 * written_off,
        }
        parts.append(pd.DataFrame(rows)[is_open])
        is_open &= ~(cancelled | written_off)
    table = pd.concat(parts).sort_values("account", kind="stable", ignore_index=True)
    table.attrs["source"] = "simulated account histories"
    return table


def simulate_recoveries(accounts: int = 500, months: int = 48, *, seed: int = 0) -> pd.DataFrame:
    """A row per defaulted account and month. As in practice, most accounts repay either little or nearly all."""
    _check_size(accounts, months)
    random = stream(seed, "recoveries")
    exposure, secured = np.ceil(random.lognormal(8.8, 0.8, accounts)), random.random(accounts) < 0.4
    share = random.beta(np.where(secured, 1.2, 0.4), np.where(secured, 0.4, 0.7))
    timing = random.dirichlet(np.exp(-np.arange(months) / 14) + 0.01, accounts)
    chased = random.random((accounts, months)) < 0.08
    table = pd.DataFrame(
        {
            "account": np.repeat(np.arange(1, accounts + 1), months),
            "months_since_default": np.tile(np.arange(1, months + 1), accounts),
            "secured": np.repeat(1 * secured, months),
            "exposure": np.repeat(exposure, months),
            "recovery": ((exposure * share)[:, None] * timing).round(2).ravel(),
            "cost": (chased * random.gamma(2, 20, chased.shape)).round(2).ravel(),
        }
    )
    table.attrs["source"] = "simulated recoveries"
    return table

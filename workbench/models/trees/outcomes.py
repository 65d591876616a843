"""What the training rows showed in each node or rule, with 95% intervals."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from workbench.core.arrays import Array
from workbench.core.state import require
from workbench.metrics.estimates import LEVEL, wilson
from workbench.preprocessing.training import Training
from workbench.stats.trees.layout import CASES, SQUARES, TOTAL, WEIGHT, class_weights


def outcome_table(sums: Array, effective: Array, total: float, labels: tuple[Any, ...], centre: float) -> pd.DataFrame:
    """`effective` is each group's number of cases, less what unequal weights cost; `total` is all rows' weight."""
    weight = np.maximum(sums[:, WEIGHT], 1e-300)
    columns: dict[str, Any] = {"cases": sums[:, CASES], "share": weight / total}
    if not labels:
        name, value = "mean", sums[:, TOTAL] / weight
        freedom = np.where(effective > 1 + 1e-9, effective - 1, np.nan)
        spread = np.sqrt(np.maximum(sums[:, SQUARES] / weight - value**2, 0) / freedom)
        value, margin = value + centre, special.stdtrit(freedom, (1 + LEVEL) / 2) * spread
        low, high = value - margin, value + margin
    else:
        shares = np.minimum(class_weights(sums) / weight[:, None], 1)
        name, value = ("event_rate", shares[:, 1]) if len(labels) == 2 else ("majority_rate", shares.max(axis=1))
        columns |= {"majority": np.array(labels, dtype=object)[shares.argmax(axis=1)]} if len(labels) > 2 else {}
        low, high = wilson(value, np.maximum(effective, 1e-9))
    return pd.DataFrame(columns | {name: value, f"{name}_low": low, f"{name}_high": high})


def group_outcomes(group: Array, count: int, training: Training) -> pd.DataFrame:
    weight, cases, centre = (
        training.weight,
        training.whole_cases,
        0 if training.classes else training.mean_and_spread()[0],
    )
    y = training.y - centre
    amounts = [
        cases,
        weight,
        weight * y,
        weight * y * y,
        *(weight * (y == k) for k in range(training.classes * (training.classes > 2))),
    ]
    sums = np.column_stack([np.bincount(group, amount, count) for amount in amounts])
    effective = sums[:, WEIGHT] ** 2 / np.maximum(np.bincount(group, weight**2 / cases, count), 1e-300)
    return outcome_table(sums, effective, weight.sum(), training.labels, centre)


def median_table(group: Array, y: Array, weight: Array, effective: Array) -> pd.DataFrame:
    """Each group's median, between the quantiles that a binomial count allows. A group with no rows has none."""
    order = np.lexsort((y, group))
    y, cumulative = y[order], np.append(0, np.cumsum(weight[order]))
    starts = np.searchsorted(group[order], np.arange(len(effective) + 1))
    before, size = cumulative[starts[:-1]], np.diff(cumulative[starts])
    margin = special.ndtri((1 + LEVEL) / 2) / 2 / np.sqrt(effective)

    def quantile(share: Array | float) -> Array:
        at = np.searchsorted(cumulative, before + share * size) - 1
        return np.where(size > 0, y[np.clip(at, starts[:-1], starts[1:] - 1)], np.nan)

    median = (quantile(0.5 - 1e-9) + quantile(0.5 + 1e-9)) / 2
    return pd.DataFrame({"median": median, "median_low": quantile(0.5 - margin), "median_high": quantile(0.5 + margin)})


def validate_outcome_table(table: pd.DataFrame, row_count: int, class_count: int) -> None:
    """Raise StateError unless `table` has the rows and the columns that `outcome_table` gives."""
    statistic = {0: "mean", 2: "event_rate"}.get(class_count, "majority_rate")
    numeric_columns = {name for name, dtype in table.dtypes.items() if dtype.kind == "f"}
    expected_columns = {"cases", "share", statistic, f"{statistic}_low", f"{statistic}_high"}
    require(numeric_columns >= expected_columns, "a table of outcomes lacks a numeric column")
    require(class_count <= 2 or "majority" in table, "a table of outcomes lacks the majority class")
    require(table.index.tolist() == list(range(row_count)), "a table of outcomes has the wrong rows")

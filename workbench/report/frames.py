"""A data frame as a report's table, with headings and number formats that follow from its column names."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from workbench.report import text
from workbench.report.page import Row, Table, Value

MAX_CELL = 300

_HEADINGS = {
    "iv": "IV",
    "woe": "WOE",
    "vif": "VIF",
    "aic": "AIC",
    "bic": "BIC",
    "auc": "AUC",
    "f": "F",
    "cramers_v": "Cramér's V",
    "chi_square": "χ²",
    "p_value": "p",
    "q_value": "q",
    "std_error": "Standard error",
    "low": "95% from",
    "high": "to",
    "jeffreys_p": "Jeffreys p",
    "fn": "FN",
    "fp": "FP",
    "rmse": "RMSE",
    "aic_without": "AIC without it",
    "fn_fp_ratio": "FN/FP",
}
_WEIGHTED_COLUMNS = {"share", "mean", "flagged", "events", "non_events", "bads_refused", "bad_rate_refused"}
_FORMATS: dict[str, Callable[[float], str]] = {
    **dict.fromkeys(("rows", "events", "non_events", "weighted_rows", "cases", "fn", "fp"), text.whole),
    **dict.fromkeys(
        ("share", "probability", "bads_refused", "bad_rate_refused", "flagged", "wins", "missed", "importance"),
        text.percent,
    ),
    **dict.fromkeys(("p_value", "q_value", "jeffreys_p", "binomial_p", "nemenyi_p"), text.p_value),
    **dict.fromkeys(
        ("iv", "woe", "index", "score_index", "its_index", "cramers_v", "gain", "correlation", "correlation_ratio"),
        text.fixed,
    ),
    **dict.fromkeys(
        ("chi_square", "f", "vif", "rules", "conditions_per_rule", "points_shift", "weighted_events"),
        lambda value: text.fixed(value, 1),
    ),
}


def heading(column: str) -> str:
    name = column.removeprefix("test_")
    shown = _HEADINGS.get(name, name.replace("_", " "))
    return f"Test {shown}" if name != column else shown if name in _HEADINGS else shown[:1].upper() + shown[1:]


def _cell(value: Any, column: str) -> str:
    name = column.removeprefix("test_")
    if isinstance(value, str):
        return value if len(value) <= MAX_CELL or name != "bin" else f"{value[:MAX_CELL]}…"
    if pd.isna(value) or (isinstance(value, float) and math.isinf(value) and name.endswith("points")):
        return text.NO_VALUE
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) or name.endswith("points") or name.startswith("class_"):
        return text.whole(value)
    return _FORMATS.get(name, text.percent if name.endswith("_rate") else text.number)(value)


def frame_table(
    frame: pd.DataFrame,
    title: str = "",
    note: str = "",
    headings: Mapping[str, str] | None = None,
    marked_row: int | None = None,
    *,
    is_weighted: bool = False,
) -> Table:
    """The columns `x_low` and `x_high` become an interval under `x`.

    With `is_weighted`, the headings say which figures have sampling weights and which are observed counts.
    """
    ends = {name: [f"{name}_low", f"{name}_high"] for name in frame if {f"{name}_low", f"{name}_high"} <= {*frame}}
    whole, frame = frame, frame.drop(columns=[end for pair in ends.values() for end in pair])
    names = [str(name) for name in frame.columns]
    columns: list[Row] = [[_cell(value, name) for value in frame.iloc[:, i].tolist()] for i, name in enumerate(names)]
    for name, pair in ends.items():
        columns[names.index(name)] = [
            Value(_cell(value, name), "" if pd.isna(low) else f"{_cell(low, name)} to {_cell(high, name)}")
            for value, low, high in whole[[name, *pair]].to_numpy(float).tolist()
        ]
    words = [i for i, dtype in enumerate(frame.dtypes) if dtype.kind not in "iuf"]
    header = [(headings or {}).get(name) or heading(name) for name in names]
    if is_weighted:
        header = [label + _get_weight_suffix(name) for label, name in zip(header, names, strict=True)]
    return Table(header, [list(row) for row in zip(*columns, strict=True)], title, note, words, marked_row)


def _get_weight_suffix(column: str) -> str:
    name = column.removeprefix("test_")
    if name in ("rows", "cases"):
        return " (unweighted)"
    is_weighted = name in _WEIGHTED_COLUMNS or name.endswith("_rate") or name.startswith("class_")
    return " (weighted)" if is_weighted else ""


def with_index_shown(frame: pd.DataFrame) -> pd.DataFrame:
    """An index that has a name becomes the first columns."""
    return frame.reset_index(drop=frame.index.names == [None])

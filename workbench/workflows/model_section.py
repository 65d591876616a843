"""The part of a model's documentation that shows its insides, whichever of them it has."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from workbench import plots
from workbench.core.task import Task
from workbench.harness.model import Model
from workbench.plots.coefficients import MAX_TERMS
from workbench.plots.trees import drawn_nodes, tree_size
from workbench.report.frames import frame_table, with_index_shown
from workbench.report.page import Block, Facts, Grid, Table
from workbench.report.pictures import picture, size_for_rows
from workbench.report.text import fixed
from workbench.workflows.extraction import Extraction

MAX_TABLE_ROWS, MAX_CANDIDATES = 500, 10
# Each test is a refit.
MAX_TESTED_CELLS = 500_000_000

# By the attribute that each needs.
_TABLES = {"trace_": "The steps of the selection", "added_": "What the second stage adds, on held-out training rows"}
_CHARTS: dict[str, tuple[str, Callable[..., Any]]] = {
    "path_": ("Tuning the penalty", plots.penalty_chart),
    "curve_": ("Where to stop", plots.size_chart),
    "grid_": ("The search", plots.grid_chart),
    "gains_": ("What it splits on", plots.gain_chart),
}


def get_report_summary(model: Model, task: Task) -> pd.DataFrame:
    """Return `model.summary()` without the terms of identifiers that the model does not use."""
    table = model.summary()
    if "term" not in table.index.names:
        return table
    prefixes = tuple(f"{name}[" for name in task.identifiers & model.get_unused_columns())
    return table[[not str(term).startswith(prefixes) for term in table.index.get_level_values("term")]]


def model_blocks(model: Model, task: Task) -> list[Block]:
    estimator, blocks = model.estimator, list[Block]()
    if hasattr(estimator, "effects"):
        blocks.append(Facts({"Log-likelihood": fixed(estimator.log_likelihood_, 2), "AIC": fixed(estimator.aic_, 2)}))
        size = size_for_rows(min(len(estimator.effects()), MAX_TERMS), 6.8)
        blocks.append(Grid([_picture("The slopes", plots.coefficient_chart, model, size)]))
    if hasattr(estimator, "tree_"):
        blocks.append(Grid([_picture("The tree", plots.tree_chart, model, tree_size(drawn_nodes(model)))], full=True))
    if hasattr(estimator, "summary"):
        table = model.rules().table() if hasattr(estimator, "rules") else get_report_summary(model, task)
        is_weighted = task.development.outcomes.is_weighted and bool(model.predicts.get_bins())
        blocks.append(_table(table.dropna(axis=1, how="all"), "", "; model.csv has all", is_weighted=is_weighted))
    cells = len(task.development) * len(task.inputs) * getattr(estimator, "parameters_", 0) ** 2 / 100
    if hasattr(estimator, "likelihood_ratio_tests") and cells < MAX_TESTED_CELLS:
        blocks.append(_table(model.likelihood_ratio_tests(task), "Likelihood-ratio tests of leaving variables out"))
    blocks += [_table(getattr(estimator, name), title) for name, title in _TABLES.items() if hasattr(estimator, name)]
    if hasattr(estimator, "candidates_"):
        blocks.append(_candidates(estimator))
    charts = [_picture(*chart, model) for name, chart in _CHARTS.items() if hasattr(estimator, name)]
    return blocks + [Grid(charts)] * bool(charts)


def _candidates(estimator: Any) -> Table:
    table = estimator.candidates_
    if len(table) > MAX_CANDIDATES and "log_loss" in table:
        table = table.sort_values(["selected", "log_loss"], ascending=[False, True]).head(MAX_CANDIDATES)
    if getattr(estimator, "selection", None) == "loss":  # These count errors at 0.5, not at the model's cut-off.
        table = table.drop(columns=["fn", "fp", "fn_fp_ratio", "cost"], errors="ignore")
    which = f"best {len(table)} of {len(estimator.candidates_)} " * (len(table) < len(estimator.candidates_))
    return _table(table, f"The {which}candidates, on validation rows")


def _picture(title: str, chart: Callable[..., Any], model: Model, *size: tuple[float, float]) -> Any:
    return picture(title, chart.__doc__ or "", partial(chart, model), *size)


def _table(table: pd.DataFrame, title: str, rest: str = "", *, is_weighted: bool = False) -> Table:
    note = f"These are the first {MAX_TABLE_ROWS} rows{rest}." * (len(table) > MAX_TABLE_ROWS)
    return frame_table(with_index_shown(table.head(MAX_TABLE_ROWS)), title, note, is_weighted=is_weighted)


def extraction_blocks(extraction: Extraction) -> list[Block]:
    meaning = (
        "the share of forecasts that agree with the model's"
        if extraction.rules.labels
        else "R² against the model's predictions"
    )
    note = f"On {extraction.tested_on}. Fidelity is {meaning}."
    return [
        "A row takes the first rule that it meets. The rules explain the model roughly; they are not the model.",
        _table(extraction.rules.table(), ""),
        frame_table(extraction.summary().reset_index(), "How close they come", note),
    ]

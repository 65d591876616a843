"""The part of a report that turns scores into forecasts."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from workbench.core.errors import UndefinedMeasureError
from workbench.report.page import Block, Grid, Row, Table, Value
from workbench.report.text import number, percent, whole
from workbench.workflows.evaluation import Evaluation


def decision_blocks(result: Evaluation) -> list[Block]:
    """For a binary task."""
    blocks: list[Block] = []
    for sample, title in {"development": "{}", "test": "{} on the test sample"}.items():
        tables = []
        for name in result.finding.ranking if sample == "development" or result.test else ():
            with suppress(UndefinedMeasureError):  # A score may have no cut-off.
                tables.append(confusion_table(result, name, sample, title.format(name)))
        blocks += [Grid(tables)] * bool(tables)
    if blocks:
        blocks.insert(
            0, "Each table counts a tested row once. Its margins give the error in each actual and forecast class."
        )
    with suppress(UndefinedMeasureError):
        if result.task.rivals and len(result.finding.ranking) > 1:
            blocks += _rival_tables(result)
        blocks += [_cutoffs(result), _gains(result)]
    return blocks


def confusion_table(result: Evaluation, name: str, sample: str, title: str) -> Table:
    matrix, costs = result.confusion(name, sample=sample).to_numpy(), result.task.costs
    labels, wrong = [str(label) for label in result.task.outcome.classes], matrix * (1 - np.eye(2))
    with np.errstate(invalid="ignore"):
        actual, forecast = (wrong.sum(axis) / matrix.sum(axis) for axis in (1, 0))
    rows = [[f"Actual {labels[k]}", *map(whole, matrix[k]), percent(actual[k])] for k in (0, 1)]
    rows.append(["Error", *map(percent, forecast), percent(wrong.sum() / matrix.sum())])
    note = f"FN/FP {number(matrix[1, 0] / matrix[0, 1])}. " if matrix[0, 1] else ""
    if costs:
        note += f"Total cost {matrix[1, 0] * costs.false_negative + matrix[0, 1] * costs.false_positive:,.2f}."
    return Table(["", *(f"Forecast {label}" for label in labels), "Error"], rows, title, note)


def _get_score_formatter(result: Evaluation, name: str | None) -> Callable[[float], str]:
    return next((rival.format_value for rival in result.task.rivals if rival.name == name), "{:.4g}".format)


def _cutoffs(result: Evaluation) -> Table:
    table = result.cutoffs()
    cutoffs = table["cutoff"].map(_get_score_formatter(result, result.finding.recommended))
    below = result.finding.recommended in result.task.higher_is_safer
    rates = ["flagged", "sensitivity", "specificity", "precision", "false_omission_rate"]
    rows = [
        [cutoff, *(percent(row[rate]) for rate in rates), number(row["fn_fp_ratio"]), number(row["cost"])]
        for cutoff, row in zip(cutoffs, table.to_dict("records"), strict=True)
    ]
    header = [
        "Flag below" if below else "Flag above",
        "Flagged",
        "Sensitivity",
        "Specificity",
        "Precision",
        "Events among the rest",
        "FN/FP",
        "Cost per case",
    ]
    note = "A cut-off picked from this table is tuned to these rows, so expect it to do slightly worse on new ones."
    return Table(header, rows, f"Cut-off table for {result.finding.recommended}", note, text_columns=())


def _gains(result: Evaluation) -> Table:
    table = result.gains()
    scores = table["lowest_score"].map(_get_score_formatter(result, result.finding.recommended))
    rows = [
        [
            str(row.group),
            score,
            whole(row.events),
            percent(row.event_rate),
            number(row.lift),
            percent(row.sensitivity),
            number(row.cumulative_lift),
        ]
        for score, row in zip(scores, table.itertuples(), strict=True)
    ]
    header = [
        "Tenth, riskiest first",
        "Reaches score",
        "Events",
        "Event rate",
        "Lift",
        "Events caught so far",
        "Cumulative lift",
    ]
    return Table(header, rows, f"Gains table for {result.finding.recommended}", text_columns=())


def _rival_tables(result: Evaluation) -> list[Block]:
    tables: list[Block] = []
    for rival, matched in result.at_rival_share().groupby("rival", sort=False):
        side = "Below" if rival in result.task.higher_is_safer else "Above"
        cutoffs = matched.drop_duplicates("cutoff")
        labels = cutoffs["cutoff"].map(_get_score_formatter(result, str(rival)))
        header = [""]
        for label, fraction in zip(labels, cutoffs["flagged"], strict=True):
            header.append(f"{side} {label}: {percent(fraction)} flagged")
        rows: list[Row] = [
            [
                str(name),
                *(Value(percent(row.sensitivity), f"precision {percent(row.precision)}") for row in own.itertuples()),
            ]
            for name, own in matched.groupby("model", sort=False)
        ]
        note = f"The share of events caught when each model flags as many cases as {rival} does."
        tables.append(
            Table(
                header, rows, f"At the share that {rival} flags", note, marked_row=result.finding.ranking.index(rival)
            )
        )
    return tables

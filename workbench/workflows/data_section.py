"""The part of a report that says what the data are and what was done to them."""

import numpy as np

from workbench.core.errors import counted, listing
from workbench.core.sample import Outcomes
from workbench.core.task import Task
from workbench.harness.diagnostics import duplicate_rows
from workbench.report.page import Block, Bullets, Facts, Table
from workbench.report.text import number, percent, whole
from workbench.workflows.notes import abridge_notes
from workbench.workflows.tables import by_period


def target_name(task: Task) -> str:
    return f"{task.target} = {task.outcome.event}" if task.outcome.kind == "binary" else task.target


def period_blocks(task: Task, *, show_test_outcomes: bool = True) -> list[Block]:
    if task.time is None or task.outcome.kind not in ("binary", "regression"):
        return []
    name, shown = ("Event rate", percent) if task.outcome.kind == "binary" else ("Mean", number)
    rows = []
    for row in by_period(task).itertuples():
        is_hidden = row.sample == "test" and not show_test_outcomes
        rows.append([str(row.period), row.sample, whole(row.rows), "hidden" if is_hidden else shown(row.mean)])
    header = ["Rows (unweighted)", f"{name} (weighted)"] if task.development.outcomes.is_weighted else ["Rows", name]
    return [Table([task.time, "Sample", *header], rows, f"{name} by period", text_columns=(0, 1))]


def data_blocks(
    task: Task, notes: list[str], *, inputs: bool, decides: bool = True, show_test_outcomes: bool = True
) -> list[Block]:
    known = task.development.outcomes
    facts = {
        "Target": f"{task.target} ({task.outcome.kind})",
        "Development rows" if task.held_out else "Rows": _rows(known),
    }
    if task.held_out is not None:
        facts["Test rows"] = _rows(task.held_out.outcomes) if show_test_outcomes else whole(len(task.held_out))
    if task.weight or task.count:
        facts["Weights"] = ", ".join(
            f"{n} ({role})" for role, n in {"sampling": task.weight, "count": task.count}.items() if n
        )
    if known.groups is not None:
        group = task.group or f"{task.inferred_group} (inferred)"
        facts["Groups"] = f"{counted(len(np.unique(known.groups)), 'value')} of {group}"
    if task.outcome.kind == "binary" and decides:
        costs = task.costs
        given = costs and f"{costs.false_negative:g} for a missed event, {costs.false_positive:g} for a false alarm"
        facts["Costs"] = given or "none given, so both errors cost 1"
        if inputs or any(rival.is_probability for rival in task.rivals):
            facts["Flagged"] = str(task.decision)
    notes = abridge_notes(notes)
    if not inputs:
        return [Facts(facts), Bullets(notes)]

    facts["Inputs"] = _inputs(task)
    declared = {"Excluded": task.exclude, "Protected, and never an input": task.protected}
    declared["Confirmed as no leak"] = task.confirm_predictor
    facts |= {label: ", ".join(names) for label, names in declared.items() if names}
    if copies := duplicate_rows(task.development):
        advice = (
            ""
            if known.groups is not None
            else " If they are the same cases, copies on both sides of a split flatter the models."
        )
        notes = [
            *notes,
            f"Exact duplicates of an earlier row, in every input and the target: {counted(copies, 'row')}.{advice}",
        ]
    return [Facts(facts), Bullets(notes)]


def _rows(known: Outcomes) -> str:
    size = whole(len(known)) + (f", standing for {counted(known.cases, 'case')}" if known.count is not None else "")
    target = known.target
    if target.kind == "regression":
        mean = np.average(known.y, weights=known.weight)
        return f"{size}; from {number(known.y.min())} to {number(known.y.max())}, with mean {number(mean)}"
    cases, weights = (np.bincount(known.y, w, len(target.classes)) for w in (known.count, known.weight))
    weighted = " weighted" * (known.sampling_weight is not None)
    parts = [
        f"{c}: {whole(float(n))} ({percent(w / weights.sum())}{weighted})"
        for c, n, w in zip(target.classes, cases, weights, strict=True)
    ]
    if target.kind == "binary":
        return f"{size}; the event is {parts[1]}"
    return f"{size}; {listing(parts, quote=False)}"


def _inputs(task: Task) -> str:
    features = task.development.features
    categories = sum(column.is_category for column in features.schema)
    kinds = f"{counted(len(task.inputs) - categories, 'number')} and {counted(categories, 'category', 'categories')}"
    gaps = np.isnan(features.values).any(axis=0).sum()
    return kinds + (
        f"; {gaps:,} with missing values, which every model handles itself" if gaps else "; no missing values"
    )


def input_table(task: Task) -> Table:
    features, rows = task.development.features, []
    for column, values in zip(features.schema, features.values.T, strict=True):
        if column.name in task.identifiers:
            spread = counted(len(column.levels), "level")
        elif column.is_category:
            shown = ", ".join(column.levels[:4]) + ", …" * (len(column.levels) > 4)
            spread = f"{counted(len(column.levels), 'level')}: {shown}"
        else:
            amounts = column.mask_special_codes(values)
            spread = f"{np.fmin.reduce(amounts):,.7g} to {np.fmax.reduce(amounts):,.7g}"
        rows.append([column.name, column.type, spread, percent(np.isnan(values).mean())])
    return Table(["Input", "Type", "Values", "Missing"], rows, text_columns=(0, 1, 2))

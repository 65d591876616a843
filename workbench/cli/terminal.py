"""What the commands print. Users' text is never read as markup or as control codes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from workbench.core.escaping import escape_control_characters

if TYPE_CHECKING:
    import pandas as pd

    from workbench.core.task import Task
    from workbench.harness.model import Model
    from workbench.workflows.evaluation import Evaluation
    from workbench.workflows.fta.result import FtaResult
    from workbench.workflows.scoring import Scoring
    from workbench.workflows.screening import Screening
    from workbench.workflows.study.result import Study
    from workbench.workflows.validation.result import Validation

MAX_VARIABLES, MAX_FLAGS = 30, 10


def _console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200  # A file or a pipe has no edge to wrap at.
    return console


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[int] = ()) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for position, name in enumerate(header):
        table.add_column(
            escape_control_characters(name), justify="right" if position in numeric else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(escape_control_characters, row))
    _console().print(table)


def print_frame(frame: pd.DataFrame, **headings: str) -> None:
    from workbench.report.frames import frame_table

    table = frame_table(frame.reset_index(), headings=headings)
    numeric = [position for position in range(len(table.header)) if position not in table.text_columns]
    print_table(table.header, [list(map(str, row)) for row in table.rows], numeric)


def print_evaluation(result: Evaluation, report: Path) -> None:
    from workbench.metrics.registry import metrics_for
    from workbench.report.text import interval, number
    from workbench.workflows.verdict import alerts, finding_sentences, run_notes

    finding, main = result.finding, result.metric
    _print_notes(run_notes(result), report)
    columns = [
        (m.label, result.development, m)
        for m in metrics_for(result.task.outcome.kind)
        if m.headline and m is not main and not m.optimistic
    ][:2]
    if result.test is not None:
        columns = [(f"Test {main.label}", result.test, main), *columns[:1]]
    rows = [
        [
            name,
            number(found.estimate),
            interval(found),
            *(number(c.estimate(name, m).estimate) for _, c, m in columns),
            finding.verdict(name),
        ]
        for name, found in finding.estimates.items()
    ]
    rows += [[name, *[""] * (len(columns) + 2), "failed"] for name in result.failures]
    header = ["Model", main.label, "95% interval", *(label for label, _, _ in columns), "Verdict"]
    print_table(header, rows, numeric=range(1, len(header) - 1))
    _print_outcome(finding_sentences(result), alerts(result), report)


def print_screening(result: Screening, report: Path) -> None:
    from workbench.workflows.screening_report import alerts, finding_sentences

    _print_notes(result.notes, report)
    names = result.selector.table_.index[:MAX_VARIABLES]
    rows = result.summary().loc[names, [result.selector.filter_, "q_value", "selected", "reason"]]
    print_frame(rows, selected="Kept")
    _print_outcome(finding_sentences(result), alerts(result), report)


def print_fta(result: FtaResult, report: Path) -> None:
    from workbench.workflows.fta.report import fta_notes
    from workbench.workflows.fta.verdict import alerts, finding_sentences

    _print_notes(fta_notes(result), report)
    rows = result.summary().loc[
        result.names, ["fn", "fp", "fn_fp_ratio", "total_cost", "mean_cost", "mean_auc", "wins"]
    ]
    print_frame(rows, total_cost="Cost, first split", mean_cost="Mean cost per case", mean_auc="Mean AUC")
    _print_outcome(finding_sentences(result), alerts(result), report)


def print_study(study: Study, report: Path) -> None:
    from workbench.workflows.study.report import alerts, finding_sentences
    from workbench.workflows.verdict import reuse_note

    for name, result in study.results.items():
        if result.task.inferred_group is not None:
            print_lines([f"{name}: {result.task.notes[0]}"], "dim")
    if reused := sum(result.reused for result in study.results.values()):
        print_lines([reuse_note(reused)], "dim")
    means = study.efficiency().drop(columns="seconds").add_prefix("mean_")
    rank = study.ranks()[study.measure().name].rename("average_rank")
    print_frame(
        rank.to_frame().join([means, study.efficiency()["seconds"]]),
        **{means.columns[0]: f"Mean {study.measure().in_text}"},
    )
    _print_outcome(finding_sentences(study), alerts(study), report)


def print_fit(task: Task, model: Model, result: Evaluation | None, saved: Path, report: Path | None) -> None:
    """Print the notes, the performance and the warnings. `result` is None if the model could not be measured."""
    from workbench.harness.diagnostics import faults_of_test_sample
    from workbench.harness.leaks import find_leaks
    from workbench.workflows.leak_messages import describe_unresolved_leaks, format_leak_warnings
    from workbench.workflows.model_warnings import list_evidence_warnings
    from workbench.workflows.verdict import alerts

    leaks = find_leaks(task) if result is None else result.leaks
    leak_notes = describe_unresolved_leaks(leaks)
    evidence_warnings = list_evidence_warnings(model)
    page_path = report and report / "report.html"
    _print_notes(task.notes, page_path)
    _print_notes([note for note in model.notes if note not in (*leak_notes, *evidence_warnings)], page_path)
    print_lines(_describe_dropped_columns(model), "dim")
    _print_performance(model)
    sentence = f"Saved {model.name}, fitted on {len(task.development):,} rows, to {saved}."
    if result is not None:
        warnings = alerts(result)
    else:
        warnings = format_leak_warnings(leaks)
        if task.held_out is not None:
            warnings += faults_of_test_sample(task.development, task.held_out)
    _print_outcome([sentence], [*warnings, *evidence_warnings], page_path)  # `fit` has logged `leak_notes`.


def print_model_warnings(model: Model) -> None:
    """Print the warnings that were saved with `model`."""
    from workbench.workflows.model_warnings import list_model_warnings

    print_lines([f"Warning: {warning}" for warning in list_model_warnings(model)], "yellow")


def _describe_dropped_columns(model: Model) -> list[str]:
    from workbench.core.errors import counted, listing

    unused_names = model.get_unused_columns()
    if not unused_names or len(unused_names) == len(model.schema):
        return []
    reasons = list(model.predicts.get_drop_reasons().items())
    lines = [f"It uses {len(model.schema) - len(unused_names):,} of {counted(len(model.schema), 'predictor')}."]
    if not reasons:
        return [f"{lines[0]} Not used: {listing([name for name in model.schema.names if name in unused_names])}."]
    lines += [f"Dropped {name!r}: {reason}." for name, reason in reasons[:MAX_VARIABLES]]
    if len(reasons) > MAX_VARIABLES:
        lines.append(f"Dropped {len(reasons) - MAX_VARIABLES:,} more; --report lists them.")
    return lines


def _print_performance(model: Model) -> None:
    from workbench.metrics.registry import metrics_for
    from workbench.report.text import number

    performance = model.record.performance
    if performance.empty:
        print_lines(["Its performance was not measured: the rows are too few to split, or a fold's fit failed."])
        return
    labels = {metric.name: metric.label for metric in metrics_for(model.target.kind)}
    rows = [
        [
            labels[row.Index],
            number(row.estimate),
            f"{number(row.low)} to {number(row.high)}" if row.low <= row.high else "",
        ]
        for row in performance.itertuples()
    ]
    print_lines([f"Performance on held-out rows ({model.record.tested_on}):"])
    print_table(["Measure", "Estimate", "95% interval"], rows, numeric=(1, 2))


def print_lines(lines: Iterable[str], style: str | None = None) -> None:
    for line in lines:
        _console().print(escape_control_characters(line), style=style, soft_wrap=True)


def _abridge(notes: Sequence[str], noun: str, report: Path | None) -> list[str]:
    from workbench.workflows.notes import NOTES_FILE, abridge_notes

    location = f"the {NOTES_FILE} that --report DIR writes" if report is None else str(report.with_name(NOTES_FILE))
    return abridge_notes(notes, noun, location)


def _print_notes(notes: Sequence[str], report: Path | None) -> None:
    print_lines(_abridge(notes, "note", report), "dim")


def _print_outcome(sentences: Sequence[str], alerts: Sequence[str], report: Path | None) -> None:
    print_lines(sentences)
    print_lines([f"Warning: {alert}" for alert in _abridge(alerts, "warning", report)], "yellow")
    print_lines([f"\nReport: {report}"] if report else [], "bold")


def print_scoring(done: Scoring, out: Path) -> None:
    print_lines(done.notes, "dim")
    flags = [f"{flag} ({count:,})" for flag, count in done.flags.most_common(MAX_FLAGS) if count]
    more = ", and more" * (len(+done.flags) > MAX_FLAGS)
    print_lines([f"Scored {done.rows:,} rows into {out}.", *[f"Flagged rows: {', '.join(flags)}{more}."] * bool(flags)])
    print_lines([f"Warning: {warning}" for warning in done.warnings], "yellow")
    if done.undecided_count:
        print_lines([f"Rows with every input missing, and so no prediction: {done.undecided_count:,}."], "yellow")


def print_validation(result: Validation, report: Path) -> None:
    from workbench.workflows.validation.report import finding_sentences

    summary = result.summary()
    print_lines(result.subject.later.notes, "dim")
    print_frame(summary[["light", "value", "p_value"]])
    _print_outcome(finding_sentences(result, summary), result.warnings, report)

"""The report of a comparison, and the files beside it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.core.errors import UndefinedMeasureError, counted, listing
from workbench.core.paths import PathArgument
from workbench.harness.comparison import Comparison
from workbench.harness.final import FINAL_MODELS
from workbench.io.output import REPORT_PAGE, OutputGuard
from workbench.io.writers import write_csv, write_csv_chunks, write_json, write_text
from workbench.metrics.registry import Metric, metrics_for
from workbench.plots import PLOTS, style
from workbench.report.page import Block, Bullets, Grid, Page, Row, Table, Value
from workbench.report.pictures import picture, size_for_rows
from workbench.report.text import number, p_is, p_value, subtitle, with_interval
from workbench.workflows.data_section import data_blocks, input_table, period_blocks, target_name
from workbench.workflows.decision_section import decision_blocks
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.manual_section import manual_blocks
from workbench.workflows.notes import NOTES_FILE, abridge_notes, write_notes
from workbench.workflows.provenance import repeating_blocks
from workbench.workflows.tables import all_predictions
from workbench.workflows.verdict import alerts, finding_sentences, run_notes

EVALUATE_FILES = (REPORT_PAGE, "summary.csv", "run.json", NOTES_FILE)
BENCHMARK_FILES = (*EVALUATE_FILES, "predictions.csv")
MODELS_PER_TABLE = MODELS_PER_PLOT = 6


def write_report(result: Evaluation, directory: PathArgument) -> Path:
    file_names = BENCHMARK_FILES if result.learners else EVALUATE_FILES
    with OutputGuard(result.input_paths).stage_report(directory, file_names) as report:
        with suppress(UndefinedMeasureError):
            result.view().importance()  # It may refit a model, so it comes before the measures fill the memory.
        write_csv(result.summary().reset_index(), report.add_file("summary.csv"))
        if result.learners:
            write_csv_chunks(all_predictions(result.development, result.test), report.add_file("predictions.csv"))
        write_json(result.provenance, report.add_file("run.json"))
        write_notes(report, run_notes(result), alerts(result))
        write_text(_page(result).html(), report.add_file(REPORT_PAGE))
    return report.page_path


def _page(result: Evaluation) -> Page:
    task, fitted = result.task, bool(result.learners)
    sizes = (
        counted(len(task.development), "row"),
        counted(len(result.finding.ranking), "model" if fitted else "score"),
    )
    sections: dict[str, list[Block]] = {
        "The data": data_blocks(task, run_notes(result), inputs=fitted),
        "The ranking": _ranking(result),
        "Development and test": test_blocks(result),
        "In pictures": picture_blocks(result),
        "Forecasts at the cut-off": decision_blocks(result) if task.outcome.kind == "binary" else [],
        "Every measure": _all_measures(result),
        "How the models were fitted": fitting_blocks(result) if fitted else [],
        "Manual choices": manual_blocks(result.manual_bins.choices),
        "The inputs": [input_table(task)] if fitted else [],
        "Repeating this run": [*repeating_blocks(result.provenance), "run.json has these, and every model's settings."],
    }
    title = f"{'Which model predicts' if fitted else 'How well do the scores predict'} {target_name(task)}?"
    return Page(
        title,
        subtitle(task.source, *sizes),
        finding_sentences(result),
        abridge_notes(alerts(result), "warning"),
        sections,
    )


def _measured(result: Evaluation, comparison: Comparison) -> list[Metric]:
    """The measures that at least one model has."""
    metrics = metrics_for(result.task.outcome.kind)
    return [
        m for m in metrics if any(not math.isnan(comparison.estimate(name, m).estimate) for name in comparison.names)
    ]


def _measure_table(result: Evaluation, comparison: Comparison, title: str = "") -> Table:
    finding = result.finding if comparison is result.development else result.finding.measured_on(comparison)
    shown = [result.metric, *(m for m in _measured(result, comparison) if m.headline and m is not result.metric)]
    header = ["Model", *(metric.label for metric in shown)]
    note = f"Small figures are 95% intervals. {comparison.method}"
    cells = {name: [with_interval(comparison.estimate(name, metric)) for metric in shown] for name in finding.ranking}
    if len(cells) == 1 and not result.failures:
        return Table(header, [[name, *own] for name, own in cells.items()], title, note)
    rows: list[Row] = []
    for name, own in cells.items():
        test = p_is(finding.against_leader[name][1]) if name != finding.leader else ""
        mark = "recommended" * (name == result.recommended and len(cells) > 1)
        rows.append([Value(name, mark), *own, Value(finding.verdict(name), test)])
    rows += [[name, *[""] * len(shown), "failed"] for name in result.failures]
    note += " The p-values have Holm's correction."
    marked = None if result.recommended is None else finding.ranking.index(result.recommended)
    return Table([*header, "Against the leader"], rows, title, note, (0, len(header)), marked)


def measure_blocks(result: Evaluation) -> list[Block]:
    who = "Every model met the same splits" if len(result.learners) > 1 else "It met these splits"
    how = f"{who}: {result.splits.description}. " if result.splits else ""
    blocks: list[Block] = [
        f"{how}{result.metric.label}: {result.metric.meaning[:1].lower()}{result.metric.meaning[1:]}"
    ]
    return [*blocks, _measure_table(result, result.development)]


def _ranking(result: Evaluation) -> list[Block]:
    blocks = measure_blocks(result)
    if (count := len(result.finding.ranking)) > 1:
        blocks += _grid(result, ["ranking"], size_for_rows(count, 6.8))
    return blocks


def test_blocks(result: Evaluation) -> list[Block]:
    blocks: list[Block] = []
    if result.test is not None:
        label, samples = result.metric.label, (result.development, result.test)
        rows: list[Row] = [
            [name, *(with_interval(c.estimate(name, result.metric)) for c in samples)]
            for name in result.finding.ranking
        ]
        if result.learners:
            blocks.append(
                "This run used the test rows for no fitting, tuning or model selection. Whether they informed manual "
                "bins, the choice of predictors or other options is not recorded. "
                f"Each model that meets them is {FINAL_MODELS[result.final]}."
            )
        blocks.append(Table(["Model", f"Development {label}", f"Test {label}"], rows))
        blocks.append(_measure_table(result, result.test, "On the test sample"))
    return blocks + period_blocks(result.task)


def _grid(
    result: Evaluation, names: list[str], size: tuple[float, float] = style.SIZE, models: Sequence[str] = ()
) -> list[Block]:
    view, pictures = result.view(), []
    view = replace(view, models=list(models) or view.models)
    for plot in (PLOTS[name] for name in names):
        with suppress(UndefinedMeasureError):  # Such as calibration, where no score is a probability.
            pictures.append(picture(plot.title.format(view.focus), plot.how_to_read, partial(plot.draw, view), size))
    return [Grid(pictures)] if pictures else []


def picture_blocks(result: Evaluation) -> list[Block]:
    kind = result.task.outcome.kind
    elsewhere = ("ranking", "confusion") if kind == "binary" else ("ranking",)
    names = [name for name, plot in PLOTS.items() if kind in plot.kinds and name not in elsewhere]
    ranking = result.finding.ranking
    wanted = list(dict.fromkeys([result.finding.recommended, *result.task.score, *ranking]))[:MODELS_PER_PLOT]
    drawn = [name for name in ranking if name in wanted]
    crowded = kind == "binary" and len(drawn) < len(ranking)
    first = "the recommended one" if result.recommended else result.finding.recommended
    note = f"The curves show only {len(drawn)} models: {first}, any rival scores, and the best of the rest."
    return [*[note] * crowded, *_grid(result, names, models=drawn if crowded else ())]


def _all_measures(result: Evaluation) -> list[Block]:
    comparison, names = result.development, result.finding.ranking
    metrics, blocks = _measured(result, comparison), list[Block]()
    for start in range(0, len(names), MODELS_PER_TABLE):
        some = names[start : start + MODELS_PER_TABLE]
        rows: list[Row] = [
            [Value(m.label, m.meaning), *(with_interval(comparison.estimate(name, m)) for name in some)]
            for m in metrics
        ]
        blocks.append(Table(["Measure", *some], rows))
    blocks.append(_remarks(result))
    if 2 < len(names) <= MODELS_PER_TABLE + 2:
        pairs = result.compare(all_pairs=True).itertuples()
        rows = [
            [str(p.Index), p.against, number(p.difference), f"{number(p.low)} to {number(p.high)}", p_value(p.p_value)]
            for p in pairs
        ]
        header = ["Model", "Against", f"Difference in {result.metric.label}", "95% interval", "p-value"]
        note = "The p-values have Holm's correction across all these pairs. The intervals do not."
        blocks.append(Table(header, rows, "Every pair", note, text_columns=(0, 1)))
    return blocks


def _remarks(result: Evaluation) -> Bullets:
    """Why a value is missing or needs care, said once for all the models that it concerns."""
    models = defaultdict(list)
    for name in result.finding.ranking:
        measures = defaultdict(list)
        for metric in metrics_for(result.task.outcome.kind):
            if reason := result.development.estimate(name, metric).reason:
                measures[reason].append(metric.in_text)
        for reason, labels in measures.items():
            models[listing(labels, quote=False), reason].append(name)
    return Bullets([f"For {listing(names, quote=False)} ({what}): {why}" for (what, why), names in models.items()])


def fitting_blocks(result: Evaluation) -> list[Block]:
    rows = []
    for name in (name for name in result.finding.ranking if name in result.timings):
        cells = result.development.predictions.cells[name]
        remarks = []
        for parameter in next((cell.settings for cell in cells if cell.settings), ()):
            value, times = Counter(str(cell.settings.get(parameter)) for cell in cells).most_common(1)[0]
            remarks.append(f"{parameter} = {value} ({times} of {len(cells)})")
        notes = [f"Most often tuned to {', '.join(remarks)}."] if remarks else []
        for note, times in Counter(note for cell in cells for note in cell.notes).most_common(4):
            notes.append(note if times == len(cells) else f"{note.rstrip('.')} ({times} of {len(cells)}).")
        rows.append([name, " ".join(notes), f"{result.timings[name].mean():.2f}"])
    intro = "Every learned step, from filling missing values to tuning, was redone on each split's training rows alone."
    return [intro, Table(["Model", "Notes", "Seconds per split"], rows, text_columns=(0, 1))]

"""The report of a study, and the files beside it."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from workbench.core.errors import counted, listing
from workbench.core.paths import PathArgument
from workbench.io.output import REPORT_PAGE, OutputGuard
from workbench.io.writers import write_csv, write_json, write_text
from workbench.metrics.estimates import LEVEL
from workbench.metrics.registry import Metric
from workbench.plots.study import diagram_size
from workbench.report.frames import frame_table
from workbench.report.page import Block, Bullets, Grid, Page, Row, Table, Value
from workbench.report.pictures import picture
from workbench.report.text import fixed, number, p_is, p_value, subtitle, whole
from workbench.report.typeset import as_latex, as_markdown
from workbench.workflows.data_section import target_name
from workbench.workflows.leak_messages import format_leak_warnings
from workbench.workflows.leak_verdict import describe_study_leaks
from workbench.workflows.notes import NOTES_FILE, abridge_notes, write_notes
from workbench.workflows.study.result import Study
from workbench.workflows.verdict import run_notes

DATASETS_PER_TABLE = 8
# With fewer data sets the χ² and normal approximations are rough (Demšar, 2006).
FEW_DATASETS = 10


def list_report_files(measures: Sequence[Metric]) -> list[str]:
    """Return the names of the files that the report of a study by `measures` has."""
    table_names = [*(measure.name for measure in measures), "ranks", "pairs"]
    table_files = [f"{name}.{extension}" for name in table_names for extension in ("csv", "md", "tex")]
    return [REPORT_PAGE, "summary.csv", "run.json", NOTES_FILE, *table_files]


def write_report(study: Study, directory: PathArgument) -> Path:
    tables = {m.name: (study.table(m.name), _measure_table(study, m)) for m in study.measures}
    tables |= {"ranks": (study.ranks(), _rank_table(study)), "pairs": (study.compare(), _pair_table(study))}
    with OutputGuard(study.input_paths).stage_report(directory, list_report_files(study.measures)) as report:
        write_csv(study.summary().reset_index(), report.add_file("summary.csv"))
        for name, (frame, table) in tables.items():
            write_csv(frame.reset_index(allow_duplicates=True), report.add_file(f"{name}.csv"))
            write_text(as_markdown(table), report.add_file(f"{name}.md"))
            write_text(as_latex(table), report.add_file(f"{name}.tex"))
        runs = {name: result.provenance for name, result in study.results.items()}
        write_json(runs, report.add_file("run.json"))
        write_notes(report, list_notes(study), alerts(study))
        write_text(_page(study).html(), report.add_file(REPORT_PAGE))
    return report.page_path


def list_notes(study: Study) -> list[str]:
    """Return the notes of all data sets, each after its data set's name."""
    return [f"{name}: {note}" for name, result in study.results.items() for note in run_notes(result)]


def finding_sentences(study: Study) -> list[str]:
    return [*describe_study_leaks(study.results), *_describe_ranks(study)]


def _describe_ranks(study: Study) -> list[str]:
    measure, test, sets = study.measure(), study.friedman(), counted(len(study.results), "data set")
    ranks = study.ranks()[measure.name]
    sentences = [f"{ranks.index[0]} has the best average rank by {measure.in_text}, {ranks.iloc[0]:.2f} over {sets}."]
    if math.isnan(test.p_value):
        return [*sentences, "One data set allows no test of ranks."]
    evidence = f"Friedman's χ² = {test.statistic:.1f}, {p_is(test.p_value)}"
    if test.p_value >= 1 - LEVEL:
        return [*sentences, f"The ranks differ no more than chance allows ({evidence}), so this shows no winner."]
    reference, pairs = _against_reference(study)
    clear = pairs["p_value"] < 1 - LEVEL
    groups = {
        f"Clearly better than {reference}": pairs.index[clear & (pairs["difference"] < 0)],
        f"Clearly worse than {reference}": pairs.index[clear & (pairs["difference"] > 0)],
        f"Not clearly different from {reference}": pairs.index[~clear],
    }
    said = [f"{start}: {listing(names, quote=False)}." for start, names in groups.items() if len(names)]
    return [*sentences, f"The ranks differ by more than chance ({evidence}).", *said]


def alerts(study: Study) -> list[str]:
    found = [f"On {n}: {alert}" for n, result in study.results.items() for alert in format_leak_warnings(result.leaks)]
    for name, reasons in study.failures.items():
        fate = "ranks last there" if name in study.results else "so did every other, so that data set is left out"
        found += [f"{model} failed on {name}, and {fate}. {reason}" for model, reason in reasons.items()]
    return found


def _against_reference(study: Study) -> tuple[str, pd.DataFrame]:
    reference, pairs = study.control or study.ranks().index[0], study.compare()
    return reference, pairs[pairs["against"] == reference]


def _measure_table(study: Study, measure: Metric, names: list[str] | None = None) -> Table:
    values, ranks = study.table(measure.name), study.ranks()[measure.name]
    names = names or list(values)
    best = values.max() if measure.better == "higher" else values.min()

    def cell(model: str, name: str) -> str | Value:
        value = values.loc[model, name]
        return "failed" if model in study.failures[name] else Value(number(value), strong=value == best[name])

    rows: list[Row] = [
        [model, *(cell(model, name) for name in names), Value(fixed(rank, 2), strong=rank == ranks.min())]
        for model, rank in ranks.sort_values(kind="stable").items()
    ]
    return Table(["Model", *names, "Average rank"], rows, f"{measure.label} ({measure.better} is better)")


def _rank_table(study: Study) -> Table:
    ranks = study.ranks()
    rows: list[Row] = [
        [str(model), *(Value(fixed(rank, 2), strong=rank == ranks[name].min()) for name, rank in row.items())]
        for model, row in ranks.iterrows()
    ]
    rows.append(["Friedman's p", *(p_value(study.friedman(name).p_value) for name in ranks)])
    return Table(["Model", *(measure.label for measure in study.measures)], rows, "Average ranks; 1 is best")


def _pair_table(study: Study, pairs: pd.DataFrame | None = None) -> Table:
    note = "Both p-values are corrected across every pair, since the data chose the leader."
    if study.control:
        note = "Holm's correction is across the tests against the control, and Nemenyi's across every pair."
    frame = (study.compare() if pairs is None else pairs).drop(columns="p_unadjusted").reset_index()
    headings = {"difference": "Difference in rank", "p_value": "Holm's p", "nemenyi_p": "Nemenyi's p"}
    title = f"Differences in average rank by {study.measure().in_text}"
    return frame_table(frame, title, note, headings)


def _rank_blocks(study: Study) -> list[Block]:
    if len(study.results) < 2:
        return [_rank_table(study)]
    gap = study.friedman().critical_difference
    how = f"A bar joins models whose average ranks lie within Nemenyi's critical difference, {gap:.2f} at 5%."
    title = f"Average rank by {study.measure().in_text}"
    diagram = picture(title, how, partial(study.plot, "ranks"), diagram_size(len(study.models)))
    blocks: list[Block] = [Grid([diagram], full=True), _rank_table(study)]
    caution = "Each data set counts once, so only large gaps can show on so few, and the p-values are approximate."
    return [*blocks, _pair_table(study, _against_reference(study)[1]), *[caution] * (len(study.results) < FEW_DATASETS)]


def _time_blocks(study: Study) -> list[Block]:
    if study.efficiency().empty:
        return []
    how = "Means over the data sets that all these models finished. No faster model beats one on the dashed line."
    chart = picture(f"{study.measure().label} and fitting time", how, partial(study.plot, "time"), (7.5, 4.4))
    return [Grid([chart], full=True)]


def _data_blocks(study: Study) -> list[Block]:
    rows: list[Row] = [
        [name, target_name(r.task), whole(len(r.task.development)), whole(len(r.task.inputs)), r.splits.description]
        for name, r in study.results.items()
        if r.splits
    ]
    return [
        Table(["Data set", "Target", "Rows", "Inputs", "Splits"], rows, text_columns=(0, 1, 4)),
        Bullets(abridge_notes(list_notes(study))),
        "summary.csv has every figure with its interval, and run.json every setting, fingerprint and version.",
    ]


def _page(study: Study) -> Page:
    names = list(study.results)
    parts = [names[start : start + DATASETS_PER_TABLE] for start in range(0, len(names), DATASETS_PER_TABLE)]
    sections: dict[str, list[Block]] = {
        "The ranks": _rank_blocks(study),
        "What accuracy costs": _time_blocks(study),
        "Each measure": [_measure_table(study, measure, some) for measure in study.measures for some in parts],
        "The data sets": _data_blocks(study),
    }
    sizes = counted(len(names), "data set"), counted(len(study.models), "model")
    about = subtitle(study.source and study.source.name, *sizes)
    return Page(
        "Which model does best across data sets?",
        about,
        finding_sentences(study),
        abridge_notes(alerts(study), "warning"),
        sections,
    )

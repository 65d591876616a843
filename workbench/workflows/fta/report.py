"""The report of the FTA protocol, and the files beside it."""

from functools import partial
from pathlib import Path

import pandas as pd

from workbench.core.errors import counted, listing
from workbench.core.paths import PathArgument
from workbench.io.output import REPORT_PAGE, OutputGuard
from workbench.io.writers import write_csv, write_json, write_text
from workbench.models.kernel.two_cuts import COST_TOLERANCE, RATIO_TOLERANCE
from workbench.plots import PLOTS
from workbench.plots import fta as charts
from workbench.report.frames import frame_table
from workbench.report.page import Block, Grid, Page, Row, Table, Value
from workbench.report.pictures import picture
from workbench.report.text import number, percent, subtitle, whole
from workbench.workflows.data_section import data_blocks, input_table, target_name
from workbench.workflows.decision_section import confusion_table
from workbench.workflows.evaluation_report import fitting_blocks
from workbench.workflows.fta.result import KERNEL, STEPWISE, SWEEP_LABELS, FtaResult
from workbench.workflows.fta.verdict import alerts, finding_sentences
from workbench.workflows.group_section import group_blocks
from workbench.workflows.manual_section import manual_blocks
from workbench.workflows.notes import NOTES_FILE, abridge_notes, write_notes
from workbench.workflows.provenance import repeating_blocks
from workbench.workflows.verdict import run_notes

FILES = (REPORT_PAGE, "summary.csv", "candidates.csv", "splits.csv", "sweep.csv", "groups.csv", "run.json", NOTES_FILE)
HEADINGS = {
    "flagged": "Forecast to fail",
    "false_omission_rate": "Failures among those forecast to appear",
    "cost": "Cost per case",
    "wins": "Cheapest in",
    "saving": "Saving per case",
}


def write_report(result: FtaResult, directory: PathArgument) -> Path:
    summary, groups = result.summary(), result.groups() if result.task.protected else None
    per_split = pd.DataFrame({name: result.splits(name).stack() for name in ("cost", "auc", "flagged")})
    tables = {
        "summary": summary.reset_index(),
        "candidates": result.candidates,
        "splits": per_split.rename_axis(["split", "model"]).reset_index(),
        "sweep": result.sweep(),
        "groups": groups,
    }
    with OutputGuard(result.first.input_paths).stage_report(directory, FILES) as report:
        for name, table in tables.items():
            if table is not None:
                write_csv(table, report.add_file(f"{name}.csv"))
        write_json(result.repeated.provenance, report.add_file("run.json"))
        write_notes(report, fta_notes(result), alerts(result))
        write_text(_page(result, summary.loc[result.names], groups).html(), report.add_file(REPORT_PAGE))
    return report.page_path


def _page(result: FtaResult, summary: pd.DataFrame, groups: pd.DataFrame | None) -> Page:
    task = result.task
    sections: dict[str, list[Block]] = {
        "The data": data_blocks(task, fta_notes(result), inputs=True),
        "Over many splits": _repeated(result, summary) if result.repeats > 1 else [],
        "One split, as in the paper: choosing the models": _choosing(result),
        "One split, as in the paper: the test": _testing(result, summary),
        "The rows set aside": _set_aside(result, summary),
        "Other costs": _sweep(result),
        "Protected groups": []
        if groups is None
        else group_blocks(groups, is_weighted=result.task.development.outcomes.is_weighted),
        "How the models were fitted": fitting_blocks(result.repeated),
        "Manual choices": manual_blocks(result.first.manual_bins.choices),
        "The inputs": [input_table(task)],
        "Repeating this run": repeating_blocks(result.repeated.provenance),
    }
    about = subtitle(task.source, counted(len(task.development), "row"))
    title = f"Does a kernel model forecast {target_name(task)} at less cost?"
    return Page(title, about, finding_sentences(result), abridge_notes(alerts(result), "warning"), sections)


def fta_notes(result: FtaResult) -> list[str]:
    rivals = result.task.rivals
    notes = [note for note in run_notes(result.first) if note not in [rival.describe() for rival in rivals]]
    for rival in rivals:
        if rival.levels is not None:
            notes.append(rival.levels.describe())
        scale = "is a probability" if rival.is_probability else "was calibrated by a logit on the rows not tested"
        cut = "where the costs say" if rival.cutoff is None else f"at {rival.format_value(rival.cutoff, digits=6)}"
        notes.append(f"Score {rival.name!r} {scale}, and cut {cut}.")
    if len(result.first.learners) > 2:
        notes.append("The added models are fitted on two thirds of the rows, and the paper's two on one third.")
    return notes


def _columns(table: pd.DataFrame, names: list[str], prefix: str = "") -> pd.DataFrame:
    columns = [name + end for name in names for end in ("", "_low", "_high") if prefix + name + end in table]
    return table[[prefix + name for name in columns]].set_axis(columns, axis=1)


def _repeated(result: FtaResult, summary: pd.DataFrame) -> list[Block]:
    table = _columns(summary, ["cost", "auc", "flagged", "false_omission_rate"], "mean_").join(
        [result.wins(), result.savings()]
    )
    about = (
        f"One test sample can favour either method by luck, so the whole protocol ran on {result.repeats} random "
        f"splits. The saving is against “{result.trivial_rule}”."
    )
    note = (
        f"Small figures are 95% intervals. {result.repeated.development.method} The share of wins describes splits "
        "of these same rows, so on other rows it could differ by more than its interval."
    )
    return [about, frame_table(table.reset_index(names="model"), note=note, headings=HEADINGS)]


def _choosing(result: FtaResult) -> list[Block]:
    assert result.first.splits is not None
    candidates, split, known = result.candidates, result.first.splits[0], result.task.development.outcomes
    sizes = [whole(known.select(*split.part(name)).cases) for name in ("train", "validation", "test")]
    chosen = candidates[candidates["selected"]].iloc[0]
    rule = "It has the lowest validation log loss."
    if "passes_ratio" in candidates:
        rule = (
            f"{candidates['passes_ratio'].sum()} had FN/FP within {RATIO_TOLERANCE:.0%} of {result.costs.ratio:.3g}. "
            f"Of those, or else the nearest, {candidates['passes_cost'].sum()} came within {COST_TOLERANCE:.0%} of the "
            "lowest cost-weighted error, and the one with the fewest components was taken."
        )
    panels = [
        picture(
            charts.kernel_name(*kernel), "", partial(charts.kernel_panel, candidates, kernel, result.costs), (4.9, 3)
        )
        for kernel in candidates[charts.KERNEL].drop_duplicates().itertuples(index=False)
    ]
    return [
        f"The cases were split at random into {listing(sizes, quote=False)} for training, validation and test. "
        f"{counted(len(candidates), 'kernel model')} were fitted on the training sample, with each error weighted by "
        f"its cost. {rule} It is the {charts.kernel_name(*chosen[charts.KERNEL])}, at ρ = {chosen['variance']:g}, "
        f"with {counted(chosen['components'], 'component')}.",
        "Each panel shows the validation sample. The band is the target for FN/FP. A hollow point is a fit that "
        "separated the training classes and did not converge.",
        Grid(panels),
        f"The stepwise logit chose {counted(len(result.selected), 'variable')} on the training sample, and was "
        f"re-estimated on the validation sample{': ' * bool(result.selected)}{', '.join(result.selected)}.",
    ]


def _testing(result: FtaResult, summary: pd.DataFrame) -> list[Block]:
    table = _columns(summary, ["fn", "fp", "fn_fp_ratio", "total_cost", "flagged", "false_omission_rate", "auc"])
    note = (
        f"The target for FN/FP is {result.costs.ratio:.3g}. A model can meet it and still cost more, so read the "
        "total cost first. Small figures are 95% intervals."
    )
    about = "Fitted values on the test sample, as chances in the population."
    histograms = [
        picture(f"Fitted values of {name}", about, partial(PLOTS["scores"].draw, result.first.view(name)))
        for name in (STEPWISE, KERNEL)
    ]
    return [
        frame_table(table.reset_index(names="model"), note=note, headings=HEADINGS),
        Grid(histograms),
        Grid([confusion_table(result.first, name, "development", name) for name in (STEPWISE, KERNEL)]),
    ]


def _set_aside(result: FtaResult, summary: pd.DataFrame) -> list[Block]:
    if result.first.test is None:
        return []
    table = _columns(summary, ["cost", "auc", "flagged", "false_omission_rate"], "test_")
    about = "The first split's models on the rows that no split contained."
    return [about, frame_table(table.reset_index(names="model"), headings=HEADINGS)]


def _sweep(result: FtaResult) -> list[Block]:
    sweep = result.sweep()
    ratios = sweep["cost_ratio"].unique().tolist()
    rows: list[Row] = [
        [
            charts.ratio_name(ratio),
            number(ratio / (1 + ratio)),
            *(Value(f"{percent(row.flagged)} detained", f"{percent(row.missed)} missed") for row in own.itertuples()),
        ]
        for ratio, own in zip(ratios, (own for _, own in sweep.groupby("cost_ratio")), strict=True)
    ]
    about = (
        "The ratio of the costs sets the cut-off, and KPCLR is weighted and selected again at each ratio. A score with "
        "its own cut-off keeps it. The figures are shares of all cases, if everyone forecast to fail were detained and "
        "everyone else released."
    )
    pictures = [
        picture(label, "The dashed line is this run's ratio.", partial(result.plot, kind))
        for kind, label in SWEEP_LABELS.items()
    ]
    header = ["Needless detention : missed appearance", "Cut-off", *result.methods]
    return [about, Grid(pictures), Table(header, rows, marked_row=ratios.index(result.costs.ratio))]

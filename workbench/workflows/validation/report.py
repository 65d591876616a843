"""The validation report."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.core.errors import counted, listing
from workbench.core.paths import PathArgument
from workbench.io.output import REPORT_PAGE, OutputGuard
from workbench.io.writers import write_csv, write_text
from workbench.plots.validation import grade_chart, shift_chart
from workbench.report.frames import frame_table, with_index_shown
from workbench.report.page import Block, Bullets, Grid, Page
from workbench.report.pictures import picture, size_for_rows
from workbench.report.text import subtitle
from workbench.workflows.group_section import group_blocks
from workbench.workflows.validation import lights
from workbench.workflows.validation.checks import VARIABLE_STABILITY
from workbench.workflows.validation.result import Validation
from workbench.workflows.validation.subject import GRADES, SCORE

TABLES = ("summary", "stability", "bins", "stability_by_period", "performance", "grades", "groups")
FILES = (REPORT_PAGE, *(f"{name}.csv" for name in TABLES))
MAX_VARIABLES, MAX_PICTURES = 60, 6
TITLES = {SCORE: "The score", GRADES: "The grades"}


def write_report(result: Validation, directory: PathArgument) -> Path:
    tables = {name: getattr(result, name)() for name in TABLES}
    with OutputGuard(result.input_paths).stage_report(directory, FILES) as report:
        for name, table in tables.items():
            write_csv(with_index_shown(table), report.add_file(f"{name}.csv"))
        write_text(_page(result, tables).html(), report.add_file(REPORT_PAGE))
    return report.page_path


def finding_sentences(result: Validation, summary: pd.DataFrame) -> list[str]:
    overlap_sentences = result.subject.overlap.describe()
    named = {
        light: [_format_check(result, check, light) for check in summary.index[summary["light"] == light]]
        for light in (lights.RED, lights.AMBER, lights.GREEN)
    }
    if alarms := [
        f"{light.capitalize()}: {listing(named[light], quote=False)}."
        for light in (lights.RED, lights.AMBER)
        if named[light]
    ]:
        return [*overlap_sentences, *alarms]
    if named[lights.GREEN]:
        return [f"No alarm, in {counted(len(named[lights.GREEN]), 'check')}."]
    group_sentences = []
    if not result.groups().empty:
        group_sentences = [
            f"Results by protected group ({listing(result.protected)}) are in the report and groups.csv."
        ]
    if overlap_sentences:
        return [*overlap_sentences, *group_sentences]
    return [
        "No check could be given a light.",
        *group_sentences,
        "Stability and a fall in AUC need earlier rows (--reference or --test-from). "
        "Calibration needs outcomes (--target), and a --score that is a probability.",
    ]


def _format_check(result: Validation, check: str, light: str) -> str:
    """Return `check` as part of a sentence; the stability check lists the variables that have `light`."""
    text = check[0].lower() + check[1:] if check[1].islower() else check
    if check != VARIABLE_STABILITY:
        return text
    variables = result.stability().drop([SCORE, GRADES], errors="ignore").sort_values("index", ascending=False)
    return f"{text} ({listing(variables.index[variables['light'] == light])})"


def _page(result: Validation, tables: dict[str, pd.DataFrame]) -> Page:
    later, summary, grades = result.subject.later, tables["summary"], tables["grades"]
    is_weighted = not np.allclose(later.rows.weight, later.rows.cases)
    sections: dict[str, list[Block]] = {
        "The checks": [frame_table(summary.reset_index(), headings={"about": "What it is"})] * bool(len(summary))
        + [Bullets(later.notes)],
        "Stability": _stability(tables) if len(tables["stability"]) else [],
        "Performance": _performance(result, tables["performance"]) if len(tables["performance"]) else [],
        "Calibration" if "probability" in grades else "Outcomes by grade": _calibration(grades, is_weighted)
        if len(grades)
        else [],
        "Protected groups": group_blocks(tables["groups"], is_weighted=is_weighted) if len(tables["groups"]) else [],
    }
    about = subtitle(later.table.attrs.get("source"), counted(len(later.table), "row"))
    title = f"Validation: {result.subject.name}"
    light = lights.worst(summary["light"].tolist())
    if light == lights.GREEN and result.warnings:
        light = lights.UNTESTED
    return Page(title, about, finding_sentences(result, summary), result.warnings, sections, light)


def _stability(tables: dict[str, pd.DataFrame]) -> list[Block]:
    table, by_period = tables["stability"], tables["stability_by_period"].reset_index()
    outputs = table.index.isin([SCORE, GRADES])
    table = pd.concat([table[outputs], table[~outputs].sort_values("index", ascending=False)]).head(MAX_VARIABLES)
    shown = table.index[table.index.isin([SCORE, GRADES]) | table["light"].isin(lights.ALARMS)][:MAX_PICTURES]
    parts = {name: tables["bins"].loc[[name]] for name in shown}
    pictures = [
        picture(
            TITLES.get(name, name),
            shift_chart.__doc__ or "",
            partial(shift_chart, bins),
            size_for_rows(len(bins)),
            named=True,
        )
        for name, bins in parts.items()
    ]
    about = (
        "The index is Σ (new share − old share) · ln(new share / old share) over the development bins, missing and "
        "unseen included. Small samples pass the customary thresholds by chance, so an alarm also needs significance. "
        "The p-values have Holm's correction."
    )
    if "points_shift" in table:
        about += " The variables' bins are those of the scorecard, and the points shift is the change in mean points."
    note = "These moved most; stability.csv has all." * (len(table) < len(outputs))
    blocks: list[Block] = [about, Grid(pictures), Grid([frame_table(table.reset_index(), "All rows", note)])]
    if len(by_period):
        rows = [
            (
                period,
                own["index"].iloc[0],
                *own.nlargest(1, "index")[["variable", "index"]].iloc[0],
                lights.worst(own["light"].tolist()),
            )
            for period, own in by_period.groupby("period", sort=False)
        ]
        blocks.append(
            frame_table(
                pd.DataFrame(rows, columns=["period", "score_index", "moved_most", "its_index", "light"]), "By period"
            )
        )
    return blocks


def _performance(result: Validation, table: pd.DataFrame) -> list[Block]:
    if result.subject.has_reference:
        table = table.rename({"all": "all these rows" if result.subject.overlap.samples else "all later"})
    return [Grid([frame_table(table.reset_index(), note="Small figures are 95% intervals.")])]


def _calibration(grades: pd.DataFrame, is_weighted: bool) -> list[Block]:
    note = "Both p-values test that a grade has more events than forecast. The lights have Holm's correction." * (
        "light" in grades
    )
    chart = picture(
        "Events by grade",
        (grade_chart.__doc__ or "") if "probability" in grades else "Each grade's event rate with its 95% interval.",
        partial(grade_chart, grades),
        size_for_rows(len(grades), 6.5),
        named=True,
    )
    return [
        frame_table(grades.drop(columns="effective_cases").reset_index(), note=note, is_weighted=is_weighted),
        Grid([chart]),
    ]

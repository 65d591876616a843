"""The report of a screening, and the files beside it."""

from functools import partial
from pathlib import Path

import pandas as pd

from workbench.core.errors import FileError, counted, listing
from workbench.core.paths import PathArgument, resolve_path
from workbench.harness.diagnostics import faults_of_test_sample
from workbench.io.output import REPORT_PAGE, OutputGuard
from workbench.io.writers import write_csv, write_text
from workbench.plots import bin_chart
from workbench.plots.bins import MAX_VARIABLES
from workbench.preprocessing.bin_file import as_toml, is_edited
from workbench.preprocessing.protected import PROXY_V
from workbench.preprocessing.strength import LABELS
from workbench.report.frames import frame_table
from workbench.report.page import Block, Grid, Page
from workbench.report.pictures import picture, size_for_rows
from workbench.report.text import number, subtitle
from workbench.workflows.data_section import data_blocks, period_blocks, target_name
from workbench.workflows.leak_messages import describe_unresolved_leaks, format_leak_warnings
from workbench.workflows.manual_section import FLATTERING, describe_shrinkage, manual_blocks
from workbench.workflows.notes import NOTES_FILE, abridge_notes, write_notes
from workbench.workflows.provenance import provenance, repeating_blocks
from workbench.workflows.screening import Screening

FILES = (REPORT_PAGE, "variables.csv", "bins.csv", NOTES_FILE)
BIN_FILE = "bins.toml"
PROXIES_SHOWN, CLASSES_SHOWN = 5, 4


def list_report_files(directory: PathArgument, bin_file: Path | None) -> tuple[str, ...]:
    """Return the names to write. `bins.toml` is left out if it is `bin_file`, and refused if it has other edits."""
    path = resolve_path(directory) / BIN_FILE
    if path.is_file():
        if bin_file is not None and bin_file.exists() and path.samefile(bin_file):
            return FILES
        if is_edited(path):
            raise FileError(f"{path} has your edits; pass it with --bins, or choose another --out.")
    return (*FILES, BIN_FILE)


def write_report(result: Screening, directory: PathArgument) -> Path:
    summary = result.summary()
    file_names = list_report_files(directory, result.bin_file)
    # Choices that were edited in Python may replace the unedited bins.toml that they were read from.
    own_bin_file = resolve_path(resolve_path(directory) / BIN_FILE)
    bin_paths = [path for path in result.bin_paths if path != own_bin_file]
    with OutputGuard([*result.task.input_paths, *bin_paths]).stage_report(directory, file_names) as report:
        write_csv(summary.reset_index(), report.add_file("variables.csv"))
        write_csv(result.bin_table(), report.add_file("bins.csv"))
        if BIN_FILE in file_names:
            write_text(as_toml(result.export_choices()), report.add_file(BIN_FILE, persistent=True))
        write_notes(report, result.notes, alerts(result))
        write_text(_page(result, summary).html(), report.add_file(REPORT_PAGE))
    return report.page_path


def finding_sentences(result: Screening) -> list[str]:
    return [*describe_unresolved_leaks(result.leaks), *_describe_selection(result)]


def _describe_selection(result: Screening) -> list[str]:
    selector, kept = result.selector, result.selected
    label, table = LABELS[selector.filter_], selector.table_
    best = f"{table.index[0]}, with {label} {number(table[selector.filter_].iloc[0])}"
    if kept:
        verb = "is" if len(kept) == 1 else "are"
        return [
            f"{len(kept):,} of {counted(len(table), 'variable')} {verb} kept: {listing(kept, quote=False)}.",
            f"The strongest is {best}.",
        ]
    real = table.index[table["q_value"] <= (selector.false_discovery_rate or 1)]
    advice = (
        f"{listing(real, quote=False)} would pass a lower --threshold." if len(real) else "None clearly beats chance."
    )
    return [f"None of {counted(len(table), 'variable')} is kept.", f"The strongest is {best}. {advice}"]


def alerts(result: Screening) -> list[str]:
    found, task = format_leak_warnings(result.leaks), result.task
    found += [warning for name in result.selector.bins_ for warning in result.list_bin_warnings(name)]
    for name, rows in result.proxies[result.proxies["proxy"]].groupby("protected", sort=False):
        found.append(
            f"{listing(rows['variable'])} may stand in for the protected column {name!r} (Cramér's V up to "
            f"{rows['cramers_v'].max():.2f}). A model that uses them can treat its groups differently."
        )
    return found + ([] if task.held_out is None else faults_of_test_sample(task.development, task.held_out))


def _page(result: Screening, summary: pd.DataFrame) -> Page:
    task = result.task
    run = provenance(task, None, (), {})
    options = result.selector.get_params().items()
    settings = "; ".join(f"{name} = {value}" for name, value in options if name != "bins" and value not in (None, ()))
    sections: dict[str, list[Block]] = {
        "The data": [
            *data_blocks(task, result.notes, inputs=True, decides=False, show_test_outcomes=result.show_test_outcomes),
            *period_blocks(task, show_test_outcomes=result.show_test_outcomes),
        ],
        "The ranking": _ranking(result, summary),
        "Stand-ins for protected columns": _proxies(result),
        "Manual choices": manual_blocks(result.choices),
        "The bins": [_about_bins(result), *(_variable(result, name, summary) for name in result.selector.bins_)],
        "Repeating this run": repeating_blocks(run, {"Settings": settings}),
    }
    about = subtitle(task.source, counted(len(task.development), "row"))
    title = f"Which variables predict {target_name(task)}?"
    return Page(title, about, finding_sentences(result), abridge_notes(alerts(result), "warning"), sections)


def _ranking(result: Screening, summary: pd.DataFrame) -> list[Block]:
    measure = result.selector.filter_
    shown = [name for name in (*LABELS, f"test_{measure}", "chi_square", "q_value", "vif") if name in summary]
    table = summary[shown].assign(
        kept=summary["selected"].map({True: "yes", False: "no"}), reason=summary["reason"] + " " + summary["warning"]
    )
    note = (
        "q is the share of noise to expect among variables at least this convincing. It allows for the search that "
        "chose the bins and for the number of variables, which χ² and F do not. VIF is among the kept variables."
    )
    size = size_for_rows(min(len(result.task.inputs), MAX_VARIABLES), 6.8)
    drawn = picture(
        "The strongest variables", "Kept ones are blue, and a dashed line is the threshold.", result.plot, size
    )
    return [Grid([drawn]), frame_table(table.reset_index(), note=note)]


def _proxies(result: Screening) -> list[Block]:
    tables = [
        frame_table(rows[["variable", "cramers_v"]].head(max(PROXIES_SHOWN, rows["proxy"].sum())), str(name))
        for name, rows in result.proxies.groupby("protected", sort=False)
    ]
    about = f"The inputs that go most with each protected column. From a V of {PROXY_V:g}, one counts as a stand-in."
    return [about, Grid(tables)] if tables else []


def _about_bins(result: Screening) -> str:
    binary = result.task.outcome.kind == "binary"
    return (
        "WOE is ln(non-event share / event share), so a risky bin lies left of zero. " * binary
        + "".join(f"{sentence} " for sentence in describe_shrinkage(result.selector.bins_.values()))
        + f"{FLATTERING} "
        + _describe_test_sample(result)
        + "To change them, edit bins.toml and pass it with --bins."
    )


def _describe_test_sample(result: Screening) -> str:
    if result.task.held_out is None:
        return ""
    if result.show_test_outcomes:
        return "Dots show the test sample's outcomes, so it is no fair test of any bins that you edit now. "
    return "The test sample's outcomes are hidden, so that it can test your edits; --show-test-outcomes shows them. "


def _variable(result: Screening, name: str, summary: pd.DataFrame) -> Grid:
    table, row, measure = result.get_report_table(name), summary.loc[name], result.selector.filter_
    shown = [c for c in ("bin", "rows", "share", "mean", "event_rate", "test_mean", "test_event_rate") if c in table]
    shown += ["woe", "iv"] * ("woe" in table)
    classes = [name for name in table if name.startswith("class_")]
    if len(classes) <= CLASSES_SHOWN:
        shown += classes
    if "test_event_rate" in shown or classes:
        shown.remove("share")
    title = f"{LABELS[measure]} {number(row[measure])} · {'kept' if row['selected'] else 'dropped'}"
    headings = {column: column.removeprefix("class_") for column in classes}
    is_weighted = result.task.development.outcomes.is_weighted
    listed = frame_table(table[shown], name, f"{row['reason']} {row['warning']}", headings, is_weighted=is_weighted)
    drawn = picture(title[0].upper() + title[1:], "", partial(bin_chart, table), size_for_rows(len(table)), named=True)
    return Grid([listed, drawn], wide_first=True)

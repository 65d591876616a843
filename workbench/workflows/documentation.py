"""A fitted model's documentation: what a validator asks for."""

from pathlib import Path

from workbench.core.errors import counted
from workbench.core.paths import PathArgument
from workbench.harness.model import Model
from workbench.io.output import REPORT_PAGE, OutputGuard
from workbench.io.writers import write_csv, write_text
from workbench.models import Scorecard
from workbench.report.frames import with_index_shown
from workbench.report.page import Block, Bullets, Facts, Page, Table
from workbench.report.text import subtitle
from workbench.workflows import evaluation_report as comparison
from workbench.workflows.card_section import card_blocks, card_page, decision_tables
from workbench.workflows.data_section import data_blocks, input_table, target_name
from workbench.workflows.decision_section import decision_blocks
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.extraction import Extraction
from workbench.workflows.leak_messages import describe_unresolved_leaks
from workbench.workflows.manual_section import manual_blocks
from workbench.workflows.model_section import extraction_blocks, get_report_summary, model_blocks
from workbench.workflows.model_warnings import list_evidence_warnings
from workbench.workflows.notes import NOTES_FILE, abridge_notes, write_notes
from workbench.workflows.provenance import repeating_blocks
from workbench.workflows.verdict import alerts, performance_sentences, run_notes

FILES = (REPORT_PAGE, "card.html", "model.csv", "summary.csv", NOTES_FILE)


def write_documentation(
    model: Model, result: Evaluation, directory: PathArgument, extraction: Extraction | None
) -> Path:
    """`result` is the cross-validation of the model's learner."""
    with OutputGuard(model.input_paths).stage_report(directory, FILES) as report:
        write_csv(result.summary().reset_index(), report.add_file("summary.csv"))
        if hasattr(model.estimator, "summary"):
            write_csv(with_index_shown(get_report_summary(model, result.task)), report.add_file("model.csv"))
        if isinstance(model.estimator, Scorecard):
            write_text(card_page(model, model.estimator, result).html(), report.add_file("card.html"))
        write_notes(report, [*run_notes(result), *_list_model_notes(model, result)], list_fit_warnings(model, result))
        write_text(_page(model, result, extraction).html(), report.add_file(REPORT_PAGE))
    return report.page_path


def list_fit_warnings(model: Model, result: Evaluation) -> list[str]:
    """Return the warnings about `model` and its cross-validation, `result`."""
    return [*alerts(result), *list_evidence_warnings(model)]


def _list_model_notes(model: Model, result: Evaluation) -> list[str]:
    """Return the notes of `model` that the page does not show elsewhere."""
    shown_notes = {*run_notes(result), *describe_unresolved_leaks(result.leaks), *list_evidence_warnings(model)}
    return [note for note in model.notes if note not in shown_notes]


def _page(model: Model, result: Evaluation, extraction: Extraction | None) -> Page:
    task, card = result.task, model.estimator if isinstance(model.estimator, Scorecard) else None
    decisions = decision_blocks(result) if task.outcome.kind == "binary" and card is None else []
    sections: dict[str, list[Block]] = {
        "The data": data_blocks(task, run_notes(result), inputs=True),
        "The model": [
            *_settings(model, abridge_notes(_list_model_notes(model, result))),
            *(card_blocks(model, card) if card else model_blocks(model, task)),
        ],
        "Rules that mimic it": extraction_blocks(extraction) if extraction else [],
        "Variables left out": _left_out(model, result),
        "Manual choices": manual_blocks(result.manual_bins.choices),
        "Performance on held-out rows": [*comparison.measure_blocks(result), *comparison.picture_blocks(result)],
        "Development and test": comparison.test_blocks(result),
        "Grades and cut-offs" if card else "Cut-offs": decision_tables(model, card, result) if card else decisions,
        "The inputs": [input_table(task)],
        "Repeating this fit": repeating_blocks(result.provenance),
    }
    about = subtitle(task.source, counted(len(task.development), "row"))
    title = f"Model documentation: {model.name} for {target_name(task)}"
    warnings = abridge_notes(list_fit_warnings(model, result), "warning")
    return Page(title, about, performance_sentences(result, model.name), warnings, sections)


def _settings(model: Model, notes: list[str]) -> list[Block]:
    estimator = model.estimator
    if estimator is None:
        return ["It is the average of the folds' models."]
    parameters = estimator.get_params(deep=False).items()
    facts = {
        "Estimator": type(estimator).__name__,
        "Settings": "; ".join(f"{k} = {v}" for k, v in parameters if k != "bins" and str(v) not in ("None", "()")),
        "Tuned": "; ".join(
            f"{k} = {v:.4g}" if isinstance(v, float) else f"{k} = {v}" for k, v in model.settings.items()
        ),
    }
    return [Facts({name: value for name, value in facts.items() if value}), Bullets(notes)]


def _left_out(model: Model, result: Evaluation) -> list[Block]:
    unused_names = model.get_unused_columns()
    unused = {name: "the fitted model makes no use of it" for name in model.schema.names if name in unused_names}
    dropped = getattr(model.estimator, "dropped_", {})
    reasons = result.task.left_out | dropped | {name: why for name, why in unused.items() if name not in dropped}
    rows = [[name, f"{why[0].upper()}{why[1:]}."] for name, why in reasons.items() if name != result.task.target]
    return [Table(["Variable", "Reason"], rows, text_columns=(0, 1))] if rows else []

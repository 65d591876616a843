"""A scorecard on paper: its points, its rating grades and its cut-offs."""

import numpy as np

from workbench.core.costs import Costs
from workbench.harness.model import Model
from workbench.metrics.grades import PointCounts
from workbench.models import Scorecard
from workbench.report.frames import frame_table, heading
from workbench.report.page import Block, Facts, Grid, Page, Table
from workbench.report.text import whole
from workbench.stats.bin_counts import Response
from workbench.workflows.data_section import target_name
from workbench.workflows.evaluation import Evaluation
from workbench.workflows.manual_section import describe_shrinkage
from workbench.workflows.model_warnings import list_model_warnings


def _instructions(model: Model, card: Scorecard) -> list[str]:
    unlisted = "adds 0" if card.unseen == "neutral" else "gets its variable's lowest points"
    has_codes = any(bins.special and not bins.column.is_category for bins in card.bins_)
    return [
        f"Start from {whole(card.constant_points_)} points, and add those of each variable. "
        f"Approve at {whole(model.lowest_approved)} or more.",
        f"The scale is {card.scale_} points. A value that is not listed {unlisted}."
        + (" A special code gets the points of the row that names it, not those of a range." if has_codes else "")
        + (" A case with every value missing gets no decision." if model.required_columns else ""),
    ]


def _variable_tables(card: Scorecard, columns: list[str]) -> Grid:
    rows = card.summary()[1:]
    return Grid(
        [
            frame_table(bins[columns], str(name), is_weighted=card.counts_.is_weighted)
            for name, bins in rows.groupby("variable", sort=False)
        ]
    )


def card_page(model: Model, card: Scorecard, result: Evaluation) -> Page:
    """Only what is needed to score a case by hand."""
    grades = card.counts_.grades(card.grade_floors_).reset_index()[["grade", "lowest_points", "probability"]]
    points = _variable_tables(card, ["bin", "points"])
    sections: dict[str, list[Block]] = {
        "Points": [Grid(points.items, narrow=True)],
        "Grades": [Grid([frame_table(grades)], narrow=True)],
    }
    title = f"Scorecard for {target_name(result.task)}"
    return Page(title, result.task.source, _instructions(model, card), list_model_warnings(model), sections)


def card_blocks(model: Model, card: Scorecard) -> list[Block]:
    span = [card.constant_points_ + sum(int(end(points)) for points in card.points_) for end in (np.min, np.max)]
    return [
        " ".join(_instructions(model, card)),
        Facts({"Possible totals": f"{whole(span[0])} to {whole(span[1])}", "To print": "card.html"}),
        *describe_shrinkage(card.bins_),
        _variable_tables(card, ["bin", "share", "event_rate", "woe", "points"]),
    ]


def decision_tables(model: Model, card: Scorecard, result: Evaluation) -> list[Block]:
    """From rows that the card which scored them never saw."""
    tables: list[Block] = []
    for comparison, where in ((result.development, "held-out folds"), (result.test, "the test sample")):
        if comparison is not None:
            scored = comparison.predictions.pooled(model.name)
            # A row that several splits tested is shared among them, in its weight and in its cases alike.
            response = Response(scored.y.astype(np.intp), 2, scored.weight, scored.cases)
            counts = PointCounts.of(np.rint(card.scale_.points(scored.prediction)), response, card.scale_)
            tables += [_grades(counts, card, where), _approvals(counts, model, where)]
    return tables


def _grades(counts: PointCounts, card: Scorecard, where: str) -> Table:
    note = "Probability is the mean forecast, and should be close to the event rate."
    table = counts.grades(card.grade_floors_).reset_index()
    headings = {}
    if counts.is_weighted:
        note += " The weights are scaled to a mean of 1."
        headings = {name: f"{heading(name)} (unweighted)" for name in ("rows", "events")}
        headings |= {name: f"{heading(name)} (weighted)" for name in ("share", "probability", "event_rate")}
    return frame_table(table, f"Rating grades, on {where}", note, headings)


def _approvals(counts: PointCounts, model: Model, where: str) -> Table:
    table = counts.approvals(model.costs or Costs(), [model.lowest_approved])
    headings = {
        "cutoff": "Approve from",
        "probability": "Probability there",
        "bad_rate": "Bad rate, approved",
        "bad_rate_refused": "Bad rate, refused",
        "cost": "Cost per case",
    }
    note = "The marked row is the model's cut-off. One picked from this table will do slightly worse on new rows."
    marked = table["cutoff"].tolist().index(model.lowest_approved)
    return frame_table(table, f"Cut-offs, on {where}", note, headings, marked, is_weighted=counts.is_weighted)

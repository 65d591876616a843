"""Plots of the ranking, of what a model relies on, and of numeric predictions."""

import numpy as np
from matplotlib.axes import Axes

from workbench.core.seeds import stream
from workbench.core.target import KINDS, NUMERIC
from workbench.plots import style
from workbench.plots.view import View, register

MAX_VARIABLES = 15
MAX_POINTS = 1500


@register("Ranking", KINDS)
def ranking(view: View, ax: Axes) -> None:
    """Each model's estimate with its 95% interval. Intervals can overlap where the paired test finds a difference."""
    finding = view.finding
    for row, (name, line) in enumerate(view.lines()):
        found = finding.estimates[name]
        ax.plot([found.low, found.high], [row, row], color=line["color"], linewidth=2, solid_capstyle="round")
        ax.plot(found.estimate, row, "o", color=line["color"], markersize=6)
    ax.axvline(finding.estimates[finding.leader].estimate, **style.GUIDE)
    style.name_rows(ax, view.models)
    style.finish(ax, f"{finding.metric.label} ({finding.metric.better} is better)", "", grid="x")


@register("What {} relies on", KINDS)
def importance(view: View, ax: Axes) -> None:
    """How much worse the model does on held-out rows when one input is shuffled; lines are one standard deviation."""
    table = view.importance().head(MAX_VARIABLES)
    rows = np.arange(len(table))
    ax.barh(rows, table["importance"], color=style.COLOURS[0], height=0.65)
    ax.hlines(rows, table["importance"] - table["std"], table["importance"] + table["std"], style.INK, linewidth=0.9)
    style.name_rows(ax, table.index)
    style.finish(ax, f"Loss in {view.finding.metric.label}", "", grid="x")


@register("Predicted against actual, for {}", NUMERIC)
def predicted(view: View, ax: Axes) -> None:
    """A random sample of the tested rows; the closer they lie to the diagonal, the better."""
    scored = view.predictions.pooled(view.focus)
    chance = None if scored.weight is None else scored.weight / scored.total
    rows = stream(0, "points").choice(len(scored), min(len(scored), MAX_POINTS), replace=False, p=chance)
    x, y = scored.prediction[rows], scored.y[rows]
    ax.plot(x, y, "o", color=style.COLOURS[0], markersize=3, markeredgewidth=0, alpha=0.4)
    ends = [min(x.min(), y.min()), max(x.max(), y.max())]
    ax.plot(ends, ends, **style.GUIDE)
    style.finish(ax, "Predicted", f"Actual {style.plain(view.target.name)}")

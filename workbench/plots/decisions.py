"""Plots of the probabilities and of the forecasts made from them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from workbench.core.target import BINARY, CLASS_KINDS
from workbench.metrics import Scored
from workbench.metrics.curves import calibration_curve, confusion_at
from workbench.metrics.many_classes import notch_shares
from workbench.plots import style
from workbench.plots.view import View, register

HISTOGRAM_BINS = 30
MAX_NUMBERED_CLASSES = 10


def _mark_cutoff(ax: Axes, scored: Scored) -> None:
    if scored.cutoff is not None and np.isfinite(cutoff := np.median(scored.cutoff)):
        ax.axvline(cutoff, **style.GUIDE, **style.named(f"cut-off {cutoff:.3g}"))


@register("Score distributions of {}", BINARY)
def scores(view: View, ax: Axes) -> None:
    """Where each class's scores lie; the less the two overlap, the better."""
    scored = view.predictions.pooled(view.focus)
    table = scored.table
    edges = np.histogram_bin_edges(table.scores[[0, -1]], HISTOGRAM_BINS)
    if len(table.scores) <= HISTOGRAM_BINS and not np.any(table.scores % 1) and np.ptp(table.scores) <= HISTOGRAM_BINS:
        edges = np.arange(table.scores[0] - 0.5, table.scores[-1] + 1)
    events, others = table.flagged_above(np.append(-np.inf, edges[1:]))
    for above, colour, label in zip((others, events), (style.NON_EVENT, style.EVENT), view.class_labels, strict=True):
        shares = -np.diff(above) / above[0]
        ax.stairs(shares, edges, fill=True, color=colour, alpha=0.25)
        ax.step(
            np.append(edges[0], edges), [0, *shares, 0], where="post", color=colour, linewidth=1.3, **style.named(label)
        )
    _mark_cutoff(ax, scored)
    style.finish(ax, view.score_label(view.focus), "Share of the class", percent="y")
    style.legend(ax, "upper right")


@register("Calibration", BINARY)
def calibration(view: View, ax: Axes) -> None:
    """Probabilities can be taken at face value where the points lie on the diagonal."""
    top = 0.0
    for name, line in view.lines(probabilities=True):
        parts, pooled = view.predictions.scored(name), view.predictions.pooled(name)
        # A constant model differs between folds only by which rows were left out, which is no signal.
        constant = all(np.ptp(part.prediction) == 0 for part in parts)
        if not view.can_rank:
            constant = np.ptp(pooled.prediction) < 2 / len(parts)
        curve = calibration_curve(pooled, 1 if constant else 10)
        ax.plot(curve["predicted"], curve["observed"], marker="o", markersize=3.5, **line)
        top = max(top, curve["predicted"].max(), curve["observed"].max())
    top = min(top * 1.08, 1.01)
    ax.plot([0, top], [0, top], **style.GUIDE)
    ax.set(xlim=(0, top), ylim=(0, top))
    style.finish(ax, "Mean probability, by tenth of the cases", "Observed event rate", percent="xy")
    style.legend(ax, "upper left")


@register("Cost against cut-off", BINARY)
def cost(view: View, ax: Axes) -> None:
    """The cost per case if cases above each cut-off were flagged; lower is better."""
    models = [(view.predictions.pooled(name), line) for name, line in view.lines(probabilities=True)]
    first = models[0][0]
    top = min(1.05 * max(first.costs.cutoff, *(scored.table.scores[-1] for scored, _ in models)), 1)
    cutoffs = np.linspace(0, top, 201)
    for scored, line in models:
        ax.plot(cutoffs, confusion_at(scored, cutoffs).cost(scored.costs), **line)
    _mark_cutoff(ax, first)
    ax.set(xlim=(0, top), ylim=(0, None))
    style.finish(ax, "Cut-off", "Cost per case")
    style.legend(ax, "lower right")


@register("Confusion matrix of {}", CLASS_KINDS)
def confusion(view: View, ax: Axes) -> None:
    """Each row is an actual class, shaded by where its cases were forecast; right forecasts lie on the diagonal."""
    matrix = view.predictions.pooled(view.focus).confusion
    shares, size = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300), len(matrix)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=shares.max(), aspect="auto", interpolation="none")
    if size <= MAX_NUMBERED_CLASSES:
        for (row, column), cases in np.ndenumerate(matrix):
            colour = "white" if shares[row, column] > 0.6 * shares.max() else style.INK
            ax.text(
                column,
                row,
                f"{cases:,.0f}",
                ha="center",
                va="center",
                color=colour,
                fontsize=style.FONT_SIZE - size // 5,
            )
    ticks = range(0, size, -(-size // 18))
    labels = [style.plain(view.target.classes[tick]) for tick in ticks]
    ax.set_xticks(ticks, labels, rotation=90 if sum(map(len, labels)) > 34 else 0)
    ax.set_yticks(ticks, labels)
    style.finish(ax, "Forecast", "Actual", grid=None)


@register("Notch differences", ("ordinal",))
def notches(view: View, ax: Axes) -> None:
    """The share of forecasts within so many grades of the truth; higher is better."""
    for name, line in view.lines():
        ax.plot(np.cumsum(notch_shares(view.predictions.pooled(name))), marker="o", markersize=3, **line)
    ax.set_ylim(0, 1.02)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.finish(ax, "Grades from the truth, at most", "Share of forecasts", percent="y")
    style.legend(ax, "lower right")

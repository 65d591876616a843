"""Curves of how well each model ranks. They are read off a fixed grid, so any number of rows draws quickly."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from workbench.core.arrays import Array
from workbench.core.target import BINARY
from workbench.plots import style
from workbench.plots.view import View, register

GRID = np.linspace(0, 1, 401)
# A curve that divides by the cases flagged is mostly noise below this share.
FROM_SHARE = 0.02


def _mean_curve(view: View, name: str, curve: Callable[[Array, Array], Array]) -> Array:
    """`curve` takes the event and non-event weight flagged as the cut-off falls."""
    return np.mean([curve(*part.table.flagged) for part in view.ranked_parts(name)], axis=0)


def _share_at(along: Array, values: Array) -> Array:
    return np.interp(GRID * along[-1], along, values) / values[-1]


def _caught(events: Array, others: Array) -> Array:
    return _share_at(events + others, events)


def _event_rate(view: View) -> float:
    return float(np.mean([part.mean(part.y) for part in view.ranked_parts(view.models[0])]))


@register("ROC curve", BINARY)
def roc(view: View, ax: Axes) -> None:
    """The nearer a curve is to the top left corner, the better; the diagonal is guessing."""
    for name, line in view.lines():
        curve = _mean_curve(view, name, lambda events, others: _share_at(others, events))
        ax.plot(np.append(0, GRID), np.append(0, curve), **line)
    ax.plot([0, 1], [0, 1], **style.GUIDE)
    ax.set(xlim=(-0.005, 1), ylim=(0, 1.005))
    style.finish(ax, "Non-events flagged (1 − specificity)", "Events flagged (sensitivity)", percent="xy")
    style.legend(ax, "lower right")


@register("Cumulative accuracy profile", BINARY)
def cap(view: View, ax: Axes) -> None:
    """Flagging the riskiest cases first, this is the share of events caught; nearer the perfect line is better."""
    for name, line in view.lines():
        ax.plot(GRID, _mean_curve(view, name, _caught), **line)
    ax.plot([0, _event_rate(view), 1], [0, 1, 1], color=style.MUTED, linewidth=0.9, **style.named("perfect"))
    ax.plot([0, 1], [0, 1], **style.GUIDE, **style.named("random"))
    ax.set(xlim=(0, 1), ylim=(0, 1.005))
    style.finish(ax, "Cases flagged, riskiest first", "Events caught", percent="xy")
    style.legend(ax, "lower right")


@register("Lift", BINARY)
def lift(view: View, ax: Axes) -> None:
    """How many times commoner events are among the riskiest cases than overall; 1 is guessing."""
    shown = GRID >= FROM_SHARE
    for name, line in view.lines():
        ax.plot(GRID[shown], _mean_curve(view, name, _caught)[shown] / GRID[shown], **line)
    ax.axhline(1, **style.GUIDE)
    ax.set_xlim(0, 1)
    style.finish(ax, "Cases flagged, riskiest first", "Cumulative lift", percent="x")
    style.legend(ax, "upper right")


@register("Precision and recall", BINARY)
def precision_recall(view: View, ax: Axes) -> None:
    """The share of flagged cases that are events, as more events are caught; higher is better."""
    shown = GRID >= FROM_SHARE

    def precision(events: Array, others: Array) -> Array:
        caught = GRID[shown] * events[-1]
        return caught / (caught + np.interp(caught * (1 - 1e-9), events, others))

    for name, line in view.lines():
        ax.plot(GRID[shown], _mean_curve(view, name, precision), **line)
    ax.axhline(_event_rate(view), **style.GUIDE)
    ax.set(xlim=(0, 1), ylim=(0, 1.005))
    style.finish(ax, "Events caught (recall)", "Precision", percent="xy")
    style.legend(ax, "upper right" if _event_rate(view) < 0.28 else "lower left")


@register("Kolmogorov–Smirnov gap of {}", BINARY)
def ks(view: View, ax: Axes) -> None:
    """Each class's share at or below a score, over all tested rows; the wider the gap, the better."""
    view.ranked_parts(view.focus)
    table = view.predictions.pooled(view.focus).table
    gap, at = table.largest_gap()
    scores = np.unique(np.append(table.cutoffs_for(GRID[:-1]), [table.scores[0], at]))
    events, others = table.flagged_above(scores)
    below = 1 - others / table.non_event_total, 1 - events / table.event_total
    for shares, colour, label in zip(below, (style.NON_EVENT, style.EVENT), view.class_labels, strict=True):
        ax.step(np.append(scores[0], scores), np.append(0, shares), where="post", color=colour, **style.named(label))
    ends = [shares[np.searchsorted(scores, at)] for shares in below]
    ax.plot([at, at], ends, color=style.INK, marker="_", **style.named(f"KS {gap:.3f} at {at:.3g}"))
    ax.set_ylim(0, 1.005)
    style.finish(ax, view.score_label(view.focus), "Cumulative share of the class", percent="y")
    style.legend(ax, "lower right")

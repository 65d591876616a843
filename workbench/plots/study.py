"""Plots of many models over many data sets."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from workbench.core.arrays import Array
from workbench.metrics import Metric
from workbench.plots import style

TEXT: dict[str, Any] = {"fontsize": style.FONT_SIZE, "color": style.INK}


def diagram_size(models: int) -> tuple[float, float]:
    return 8.5, 1.4 + 0.2 * models


def undivided_groups(ranks: Array, critical_difference: float) -> list[tuple[int, int]]:
    """The first and last of each longest run of rising ranks that lie within the critical difference."""
    ends = np.searchsorted(ranks, ranks + critical_difference, side="right") - 1
    return [(i, int(end)) for i, end in enumerate(ends) if end > i and (i == 0 or end > ends[i - 1])]


def critical_difference_chart(ranks: pd.Series, critical_difference: float, ax: Axes | None = None) -> Axes:
    """Average ranks on one line, where a bar joins the models that Nemenyi's test cannot tell apart."""
    ax, ranks, count = ax or style.new_axes(), ranks.sort_values(kind="stable"), len(ranks)
    groups, half, span = undivided_groups(ranks.to_numpy(), critical_difference), (count + 1) // 2, count - 1
    ax.plot([1, count], [0, 0], color=style.INK, linewidth=1)
    for rank in range(1, count + 1):
        ax.plot([rank, rank], [0, 0.2], color=style.INK, linewidth=1)
        ax.text(rank, 0.3, str(rank), ha="center", va="bottom", **TEXT)
    ax.plot([1, 1 + min(critical_difference, span)], [1.6, 1.6], color=style.EVENT, marker="|", linewidth=1.5)
    ax.text(1, 1.85, f"Critical difference: {critical_difference:.2f}", va="bottom", **TEXT)
    first_row = 1 + 0.4 * len(groups)
    for position, (name, rank) in enumerate(ranks.items()):
        side, row = (-1, position) if position < half else (1, count - 1 - position)
        edge, y = (1 + count) / 2 + side * 0.52 * span, -first_row - row
        ax.plot([rank, rank, edge], [0, y, y], color=style.MUTED, linewidth=0.9)
        label = f"{style.plain(name)}  {rank:.2f}" if side < 0 else f"{rank:.2f}  {style.plain(name)}"
        ax.text(edge + side * 0.01 * span, y, label, ha="right" if side < 0 else "left", va="center", **TEXT)
    for row, ends in enumerate(groups):
        reach = ranks.iloc[list(ends)] + np.array([-0.006, 0.006]) * span
        ax.plot(reach, [-0.5 - 0.4 * row] * 2, color=style.COLOURS[0], linewidth=3, solid_capstyle="round")
    room = span * (0.17 + 0.02 * max(len(style.plain(name)) for name in ranks.index))
    ax.set(xlim=(1 - room, count + room), ylim=(-first_row - half + 0.4, 2.8))
    ax.set_axis_off()
    return ax


def time_chart(table: pd.DataFrame, measure: Metric, ax: Axes | None = None) -> Axes:
    """A measure against `seconds`, a row per model, with a line through those that no faster model beats."""
    ax, table = ax or style.new_axes(), table.sort_values("seconds")
    seconds, values = table["seconds"].clip(lower=1e-4).to_numpy(), table[measure.name].to_numpy()
    losses = measure.loss(1.0) * values
    best = losses <= np.minimum.accumulate(losses)
    ax.step(seconds[best], values[best], where="post", **style.GUIDE)
    ax.scatter(seconds, values, 28, np.where(best, style.COLOURS[0], style.MUTED), zorder=3)
    ax.set_xscale("log")
    ax.margins(0.15, 0.1)
    ticks = LogLocator(subs=(1, 2, 5) if seconds[-1] < 1000 * seconds[0] else (1,))
    ax.xaxis.set(major_locator=ticks, minor_locator=NullLocator())
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    style.finish(ax, "Seconds to tune, fit and predict, per split", f"Mean {measure.in_text}")
    _name_points(ax, [style.plain(name) for name in table.index], seconds, values)
    return ax


def _name_points(ax: Axes, names: list[str], x: Array, y: Array) -> None:
    """Each name takes the nearest place beside its point that covers no point and no other name."""
    ax.autoscale_view()
    points = ax.transData.transform(np.column_stack([x, y])) * 72 / ax.figure.dpi
    taken = [(px - 3, px + 3, py) for px, py in points]
    for name, place, (px, py) in zip(names, zip(x, y, strict=True), points, strict=True):
        width = 0.58 * style.FONT_SIZE * len(name)
        for rise, side in [(rise, side) for rise in (0, 10, -10, 20, -20, 30, -30, 40, -40) for side in (1, -1)]:
            left, right = sorted([px + 6 * side, px + (6 + width) * side])
            if not any(left < end and start < right and abs(py + rise - level) < 9.5 for start, end, level in taken):
                break
        taken.append((left, right, py + rise))
        line = {"arrowstyle": "-", "color": style.MUTED, "linewidth": 0.5, "relpos": (side < 0, 0.5), "shrinkA": 0}
        ax.annotate(
            name,
            place,
            (6 * side, rise),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5, "alpha": 0.9},
            arrowprops=line if rise else None,
            **TEXT,
        )

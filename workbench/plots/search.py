"""Plots of a search over settings."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from workbench.metrics.registry import get_metric
from workbench.plots import style
from workbench.plots.coefficients import fitted_part

_SYMBOLS = {"sigma": "σ", "epsilon": "ε", "degree": "Degree"}


def grid_chart(model: Any, ax: Axes | None = None) -> Axes:
    """Each setting's result on the validation rows. Darker is better, and the frame marks the choice."""
    grid, ax = fitted_part(model, "grid_", "a tuned SVM"), ax or style.new_axes()
    *settings, measure, _ = grid.columns
    best, metric = grid[grid["selected"]].iloc[0], get_metric(measure)
    for name in settings[2:]:
        grid = grid[grid[name] == best[name]]
    down, across = settings[0] if len(settings) > 1 else "", settings[:2][-1]
    table = grid.assign(**{"": 0}).pivot(index=down, columns=across, values=measure)
    ranks = (table.stack().map(metric.loss).rank(ascending=False, pct=True)).unstack().reindex_like(table).to_numpy()
    ax.pcolormesh(ranks**2, cmap="Blues", vmin=0, vmax=1.25)
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        text, colour = (
            "–" if np.isnan(value) else f"{value:#.3g}".lstrip("0").rstrip("."),
            "white" if ranks[row, column] > 0.85 else style.INK,
        )
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", fontsize=style.FONT_SIZE - 2, color=colour)
    corner = table.columns.get_loc(best[across]), table.index.get_loc(best[down]) if down else 0
    ax.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=style.EVENT, linewidth=2, clip_on=False, zorder=4))
    ax.set_xticks(np.arange(table.shape[1]) + 0.5, [f"{value:g}" for value in table.columns])
    ax.set_yticks(np.arange(len(table)) + 0.5, [f"{value:g}" * bool(down) for value in table.index])
    style.finish(
        ax, f"{_SYMBOLS.get(across, across)} (the cells show {metric.in_text})", _SYMBOLS.get(down, down), grid=None
    )
    return ax

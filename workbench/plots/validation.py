"""Plots of later rows beside development."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from workbench.plots import style


def shift_chart(bins: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The share of the cases in each bin, in development (grey) and now (blue)."""
    ax, rows = ax or style.new_axes(len(bins)), np.arange(len(bins))
    ax.barh(rows - 0.19, bins["development_share"], 0.36, color="#B8B8B8")
    ax.barh(rows + 0.19, bins["share"], 0.36, color=style.COLOURS[0])
    style.name_rows(ax, bins["bin"])
    style.finish(ax, "Share of the cases", "", percent="x", grid="x")
    return ax


def grade_chart(grades: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Each grade's event rate with its 95% interval. The orange mark is what was forecast."""
    ax, rows = ax or style.new_axes(len(grades)), np.arange(len(grades))
    ax.hlines(rows, grades["event_rate_low"], grades["event_rate_high"], style.COLOURS[0], linewidth=1.8)
    ax.plot(grades["event_rate"], rows, "o", color=style.COLOURS[0], markersize=5)
    if "probability" in grades:
        ax.plot(grades["probability"], rows, "|", color=style.EVENT, markersize=12, markeredgewidth=2)
    style.name_rows(ax, grades.index)
    style.finish(ax, "Event rate", "", percent="x", grid="x")
    return ax

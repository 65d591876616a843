"""Plots of one variable's bins, and of the ranking of variables."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from workbench.plots import style

MAX_VARIABLES = 25


def bin_chart(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A bar per row of a bin table: its WOE, its mean, or its shares of the classes. Dots are the test sample's."""
    ax = ax or style.new_axes()
    rows = np.arange(len(table))
    measure = next((name for name in ("woe", "mean") if name in table), None)
    if measure is None:
        _class_shares(table.filter(regex="^class_"), ax)
    else:
        values = table[measure].to_numpy()
        centre = 0.0 if measure == "woe" else float(np.nansum(values * table["share"]))
        risky = values < centre if measure == "woe" else values > centre
        ax.barh(rows, values - centre, 0.65, centre, color=np.where(risky, style.EVENT, style.NON_EVENT).tolist())
        ax.axvline(centre, color=style.MUTED, linewidth=0.9)
        ax.use_sticky_edges = False
        if f"test_{measure}" in table:
            ax.plot(table[f"test_{measure}"], rows, "o", color=style.INK, markersize=4, markeredgecolor="white")
        label = "WOE (left is riskier)" if measure == "woe" else "Mean, against that of all rows"
        style.finish(ax, label, "", grid="x")
        ax.locator_params(axis="x", nbins=5)
    style.name_rows(ax, table["bin"])
    return ax


def _class_shares(weights: pd.DataFrame, ax: Axes) -> None:
    shares = weights.div(weights.sum(axis=1), axis=0).fillna(0).to_numpy()
    edges = np.hstack([np.zeros((len(shares), 1)), shares.cumsum(axis=1)])
    colours = matplotlib.colormaps["cividis"](np.linspace(0.95, 0.05, shares.shape[1]))
    for row, bounds in enumerate(edges):
        ax.broken_barh(list(zip(bounds[:-1], shares[row], strict=True)), (row - 0.33, 0.66), facecolors=colours)
    first, last = (style.plain(weights.columns[end].removeprefix("class_")) for end in (0, -1))
    ax.set_xlim(0, 1)
    style.finish(ax, f"Classes, from {first} (light) to {last} (dark)", "", percent="x", grid=None)


def strength_chart(strength: pd.Series, selected: pd.Series, threshold: float, ax: Axes | None = None) -> Axes:
    """The strongest variables by one filter. The kept ones are in colour."""
    ax = ax or style.new_axes()
    shown = strength.dropna().abs().head(MAX_VARIABLES)
    colours = np.where(selected[shown.index], style.COLOURS[0], "#BBBBBB").tolist()
    ax.barh(np.arange(len(shown)), shown, 0.65, color=colours)
    if threshold:
        ax.axvline(threshold, **style.GUIDE)
    style.name_rows(ax, shown.index)
    style.finish(ax, str(strength.name), "", grid="x")
    return ax

"""The pictures of the FTA protocol."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

from workbench.core.costs import Costs
from workbench.models.kernel.two_cuts import RATIO_TOLERANCE
from workbench.plots import style

KERNEL = ["kernel", "gamma", "degree"]
# The axis of FN/FP reaches this many times the target, either way.
RATIO_REACH = 8


def kernel_name(kernel: str, gamma: float, degree: int) -> str:
    return f"ANOVA kernel, γ = {gamma:g}, d = {degree}" if kernel == "anova" else f"RBF kernel, γ = {gamma:g}"


def kernel_panel(candidates: pd.DataFrame, kernel: Sequence[object], costs: Costs, ax: Axes | None = None) -> Axes:
    """One kernel's FN/FP and cost-weighted error against ρ, on the same scales as the other kernels'."""
    ax, own = ax or style.new_axes(), candidates[(candidates[KERNEL] == list(kernel)).all(axis=1)]
    target, other = costs.ratio, ax.twinx()
    low, high = target / RATIO_REACH, target * RATIO_REACH
    ratio = (own["fn"] / own["fp"]).clip(low, high)
    ax.axhspan(target * (1 - RATIO_TOLERANCE), target * (1 + RATIO_TOLERANCE), color=style.COLOURS[0], alpha=0.1, lw=0)
    ax.axhline(target, **style.GUIDE)
    for axes, values, colour in ((ax, ratio, style.COLOURS[0]), (other, own["cost"], style.COLOURS[1])):
        axes.plot(own["variance"], values, color=colour, linewidth=1.4)
        axes.scatter(
            own["variance"],
            values,
            16,
            np.where(own["converged"], colour, "white").tolist(),
            edgecolors=colour,
            zorder=3,
        )
    for row in own[own["selected"]].itertuples():
        ax.axvline(row.variance, color=style.INK, linewidth=1)
        side = "right" if row.variance > own["variance"].median() else "left"
        ax.text(
            row.variance, 0.98, " chosen ", transform=ax.get_xaxis_transform(), va="top", size=style.FONT_SIZE, ha=side
        )
    ticks = target * np.array([1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8])
    ax.set(yscale="log", ylim=(low / 1.1, high * 1.3))
    ax.set_yticks(ticks, [f"≤ {ticks[0]:.3g}", *(f"{tick:.3g}" for tick in ticks[1:-1]), f"≥ {ticks[-1]:.3g}"])
    ax.yaxis.set_minor_formatter(NullFormatter())
    ax.tick_params(which="minor", left=False)
    other.set_ylim(candidates["cost"].min() * 0.95, candidates["cost"].max() * 1.05 + 1e-9)
    style.finish(ax, "Share of the kernel's variance, ρ", "FN/FP", grid=None)
    style.finish(other, "", "Cost-weighted error", grid=None)
    other.tick_params(right=False, labelleft=False)
    ax.yaxis.label.set_color(style.COLOURS[0])
    other.yaxis.label.set_color(style.COLOURS[1])
    return ax


def ratio_name(ratio: float) -> str:
    return f"{ratio:.3g}:1" if ratio >= 1 else f"1:{1 / ratio:.3g}"


def sweep_chart(sweep: pd.DataFrame, measure: str, label: str, own_ratio: float, ax: Axes | None = None) -> Axes:
    """A line per model over the cost ratios."""
    ax = ax or style.new_axes()
    for position, (name, rows) in enumerate(sweep.groupby("model", sort=False)):
        line = style.line(position) | style.named(style.plain(name))
        ax.semilogx(rows["cost_ratio"], rows[measure], marker="o", markersize=3, **line)
    ax.axvline(own_ratio, **style.GUIDE)
    ticks = [0.1, 0.2, 0.5, 1, 2, 5, 10]
    ax.set_xticks(ticks, map(ratio_name, ticks))
    ax.minorticks_off()
    style.finish(ax, "Cost of a needless detention : of a missed appearance", label, percent="y")
    style.legend(ax, "best")
    return ax

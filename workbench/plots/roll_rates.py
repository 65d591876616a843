"""The roll-rate chart."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from workbench.plots import style


def roll_rate_chart(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Stacked bars of a `roll_rates` table. Default begins at the state from which few accounts recover."""
    ax = ax or style.new_axes()
    shares, rows = rates.drop(columns="accounts"), np.arange(len(rates))
    starts = shares.cumsum(axis=1) - shares
    for state, shade in zip(shares, np.linspace(0.95, 0.05, shares.shape[1]), strict=True):
        ax.barh(rows, shares[state], left=starts[state], color=matplotlib.colormaps["cividis"](shade), label=state)
    ax.set_yticks(rows, [f"{state} ({size:,})" for state, size in rates["accounts"].items()])
    ax.set(xlim=(0, 1), ylim=(len(rates) - 0.5, -0.5))
    style.finish(
        ax,
        "Share by worst days in arrears afterwards",
        "Worst days in arrears before (accounts)",
        percent="x",
        grid=None,
    )
    ax.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=shares.shape[1], fontsize=style.FONT_SIZE - 1, frameon=False
    )
    return ax

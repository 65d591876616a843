"""Plots of a regression's slopes, and of how it was tuned."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from workbench.core.errors import OptionError
from workbench.harness.model import Model
from workbench.plots import style

MAX_TERMS = 30


def fitted_part(model: Any, attribute: str, what: str) -> Any:
    """An attribute of an estimator, or of a `Model`'s."""
    estimator = model.estimator if isinstance(model, Model) else model
    if not hasattr(estimator, attribute):
        raise OptionError(f"This plot needs {what}.")
    return getattr(estimator, attribute)


def coefficient_chart(model: Any, ax: Axes | None = None) -> Axes:
    """The clearest slopes with their 95% intervals: per standard deviation of a number, and per level."""
    table = fitted_part(model, "effects", "a fitted regression")().query("coefficient != 0")
    clarity = (table["coefficient"].abs() / (table["high"] - table["low"]).fillna(1)).to_numpy()
    table = table.iloc[np.sort(np.argsort(-clarity, kind="stable")[:MAX_TERMS])]
    ax, rows = ax or style.new_axes(len(table)), np.arange(len(table))
    unclear = (table["low"] <= 0) & (table["high"] >= 0)
    colours = np.where(unclear, style.MUTED, np.where(table["coefficient"] > 0, style.EVENT, style.NON_EVENT)).tolist()
    ax.hlines(rows, table["low"], table["high"], colours, linewidth=1.6)
    ax.scatter(table["coefficient"], rows, 22, colours, zorder=3)
    ax.axvline(0, **style.GUIDE)
    style.name_rows(ax, [": ".join(map(str, name)) if isinstance(name, tuple) else name for name in table.index])
    style.finish(ax, "Coefficient, per standard deviation or level", "", grid="x")
    return ax


def penalty_chart(model: Any, ax: Axes | None = None) -> Axes:
    """The validation loss at each penalty; the dashed line is the one chosen."""
    path, ax = fitted_part(model, "path_", "a tuned ridge or lasso"), ax or style.new_axes()
    ax.semilogx(path["penalty"], path["loss"], marker="o", markersize=3, **style.line(0))
    ax.axvline(path["penalty"][path["loss"].idxmin()], **style.GUIDE)
    style.finish(ax, "Penalty", "Validation loss")
    return ax

"""What a model of one or two numeric inputs predicts, everywhere in their range."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, TwoSlopeNorm, to_rgb
from numpy.typing import ArrayLike

from workbench.core.arrays import Array
from workbench.core.errors import DataError, OptionError, listing
from workbench.core.seeds import stream
from workbench.plots import style
from workbench.plots.surface import Surface

STEPS, PADDING = 200, 0.04
MAX_POINTS, MAX_RINGS, MAX_GROUPS, ROWS_PER_GROUP = 1000, 40, 30, 20
MARKERS = "o^sDvPX"
# libsvm stops within 0.001 of the margin.
MARGIN_TOLERANCE = 0.002


def boundary_chart(
    model: Any, X: Any, y: ArrayLike | None = None, ax: Axes | None = None, *, margins: bool = False
) -> Axes:
    """The rows over a map of the forecasts. A line parts the classes, and a deeper shade is further from the cut-off.

    Parameters
    ----------
    model : a `Model` or a fitted scikit-learn estimator, of two numeric inputs and any kind of target.
    X, y : the rows to draw, and their outcomes. A `Model` finds its inputs and its target in `X` by name.
    margins : for an SVM or the linear programme, draw its own line and margins in place of the cut-off, and ring
        the rows on the margin or on its wrong side, if they are at most 40.

    >>> import workbench as wb
    >>> from matplotlib.figure import Figure
    >>> task = wb.datasets.task("german", only=["duration", "age"])
    >>> boundary_chart(wb.fit(task, "logit"), task.table, ax=Figure().add_subplot()).get_xlabel()
    'duration'
    """
    surface = Surface.of(model, X, y, 2)
    mesh = np.meshgrid(*(_steps(column, PADDING) for column in surface.points.T))
    grid = np.column_stack([part.ravel() for part in mesh])
    read = surface.margin if margins else surface.probability if surface.has_probability else surface.forecast
    values, ax = read(grid).reshape(STEPS, STEPS), ax or style.new_axes()
    image: dict[str, Any] = {"extent": (*grid[[0, -1], 0], *grid[[0, -1], 1]), "origin": "lower", "aspect": "auto"}
    shown = np.sort(stream(0, "points").permutation(len(surface.points))[:MAX_POINTS])
    size = float(np.clip(3000 / len(shown), 7, 36))

    def outline(of: Array, level: float, width: float = 1.2, dash: str = "solid") -> None:
        if of.min() <= level < of.max():
            ax.contour(*mesh, of, [level], colors=style.INK, linewidths=width, linestyles=dash)

    if not surface.classes:
        shades = ax.imshow(values, cmap="cividis", **image)
        ax.figure.colorbar(shades, ax=ax).set_label(f"Predicted {style.plain(surface.target)}", size=style.FONT_SIZE)
        actual: Any = "none" if surface.y is None else shades.to_rgba(_numbers(surface.y)[shown])
        _dots(ax, surface.points[shown], s=size, c=actual, edgecolors="white", linewidths=0.4)
    else:
        if margins or surface.has_probability:
            centre = 0.0 if margins else getattr(model, "cutoff", 0.5)
            scale = TwoSlopeNorm(centre, *((-3, 3) if margins else (-1e-9, 1 + 1e-9)))
            colours = LinearSegmentedColormap.from_list("", [_pale(style.NON_EVENT), "white", _pale(style.EVENT)])
            ax.imshow(values, cmap=colours, norm=scale, **image)
            outline(values, centre)
        else:
            regions = ListedColormap([_pale(style.line(code)["color"]) for code in range(len(surface.classes))])
            ax.imshow(values, cmap=regions, vmin=-0.5, vmax=regions.N - 0.5, interpolation="nearest", **image)
            for code in np.unique(values):
                outline(1.0 * (values == code), 0.5)
        for level in (-1, 1) if margins else ():
            outline(values, level, 0.8, "dashed")
        _draw_classes(ax, surface, shown, size, margins)
    style.finish(ax, surface.axis_name(0), surface.axis_name(1), grid=None)
    return ax


def _draw_classes(ax: Axes, surface: Surface, shown: Array, size: float, margins: bool) -> None:
    points = surface.points[shown]
    if surface.y is None:
        _dots(ax, points, s=size, c=style.MUTED, linewidths=0)
        return
    codes = surface.codes(surface.y)
    if (codes < 0).all():
        raise DataError(f"y holds none of the model's classes, which are {listing(surface.classes)}.")
    codes, classes = codes[shown], range(len(surface.classes))
    looks = [{"c": style.line(code)["color"], "marker": MARKERS[code % len(MARKERS)]} for code in classes]
    drawn = [_dots(ax, points[codes == code], s=size, alpha=0.8, linewidths=0, **looks[code]) for code in classes]
    if margins:
        ringed = (codes >= 0) & ((2 * codes - 1) * surface.margin(points) <= 1 + MARGIN_TOLERANCE)
        if ringed.sum() <= MAX_RINGS:
            _dots(ax, points[ringed], s=3.5 * size, c="none", edgecolors=style.INK, linewidths=0.5)
    names = [surface.class_name(code) for code in classes]
    ax.legend(drawn, names, loc="best", fontsize=style.FONT_SIZE - 1, edgecolor="none", markerscale=6 / size**0.5)


def response_chart(model: Any, X: Any, y: ArrayLike | None = None, ax: Axes | None = None) -> Axes:
    """A model's probability or value along its one input. Dots are the mean outcomes of groups of nearby rows.

    Parameters
    ----------
    model : a `Model` or a fitted scikit-learn estimator, of one numeric input; or a dict of several, by name.
    X, y : the rows to draw, and their outcomes. A `Model` finds its input and its target in `X` by name.
    """
    models = model if isinstance(model, Mapping) else {"": model}
    surfaces = {name: Surface.of(one, X, y, 1) for name, one in models.items()}
    if len({(*one.names, None, *one.classes) for one in surfaces.values()}) != 1:
        raise OptionError("This plot needs one model, or several with the same input and the same classes.")
    first = next(iter(surfaces.values()))
    if any(one.classes and not one.has_probability for one in surfaces.values()):
        raise OptionError("This plot needs a model that gives a number, or the probability of one of two classes.")
    ax, along = ax or style.new_axes(), _steps(first.points[:, 0], 0, 3 * STEPS)
    if first.y is not None:
        codes = first.codes(first.y) if first.classes else None
        outcomes = _numbers(first.y) if codes is None else np.where(codes < 0, np.nan, codes)
        rows = pd.DataFrame({"x": first.points[:, 0], "y": outcomes}).dropna()
        count = np.clip(len(rows) // ROWS_PER_GROUP, min(len(rows), ROWS_PER_GROUP), MAX_GROUPS)
        groups = rows.groupby(np.ceil(rows["x"].rank(method="max") * count / max(len(rows), 1)))
        sizes = groups.size() / groups.size().mean()
        ax.scatter(groups["x"].mean(), groups["y"].mean(), 18 * sizes, style.MUTED, alpha=0.6, linewidths=0)
    for position, (name, one) in enumerate(surfaces.items()):
        values = (one.probability if one.classes else one.forecast)(along[:, None])
        ax.plot(along, values, **style.line(position), **style.named(style.plain(name)))
    label = f"Probability of {first.class_name(1)}" if first.classes else style.plain(first.target)
    style.finish(ax, first.axis_name(0), label, percent="y" if first.classes else "")
    if isinstance(model, Mapping):
        style.legend(ax, "best")
    return ax


def _dots(ax: Axes, points: Array, **look: Any) -> Any:
    return ax.scatter(points[:, 0], points[:, 1], **look)


def _numbers(y: pd.Series) -> Array:
    return pd.to_numeric(y, errors="coerce").to_numpy(float, na_value=np.nan)


def _steps(values: Array, padding: float, count: int = STEPS) -> Array:
    room = padding * np.ptp(values) if np.ptp(values) else 0.5
    return np.linspace(values.min() - room, values.max() + room, count)


def _pale(colour: str) -> Any:
    return tuple(1 - 0.35 * (1 - np.array(to_rgb(colour))))

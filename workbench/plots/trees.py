"""Plots of a tree, and of the size and the inputs of any model made of trees."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from workbench.metrics.registry import get_metric
from workbench.models.trees.reading import DecisionTree
from workbench.models.trees.rules import outcome_text
from workbench.plots import style
from workbench.plots.coefficients import fitted_part

MAX_LEAVES, MAX_DEPTH, MAX_VARIABLES = 24, 5, 20
BOX_INCHES, BOX_LETTERS = (1.85, 0.58), 24


def drawn_nodes(model: Any, max_depth: int | None = None) -> pd.DataFrame:
    """The nodes that fit, each with its `row` in the drawing. `end` marks those drawn without children."""
    tree: DecisionTree = fitted_part(model, "tree_", "a fitted tree")
    for depth in [max_depth] if max_depth else range(MAX_DEPTH, 0, -1):
        nodes = tree.nodes(depth)
        nodes["end"] = nodes["leaf"] | (nodes["depth"] == depth)
        if nodes["end"].sum() <= MAX_LEAVES:
            break
    rows = (nodes["end"].cumsum() - 1.0).to_dict()
    for node in nodes.index[~nodes["end"]][::-1]:
        children = tree.tree.children(node)
        rows[node] = (rows[children[0]] + rows[children[-1]]) / 2
    return nodes.assign(row=pd.Series(rows))


def tree_size(nodes: pd.DataFrame) -> tuple[float, float]:
    row_count = max(nodes["row"].max() + 1, 2)  # A figure of one row would be lower than its margins.
    return BOX_INCHES[0] * (nodes["depth"].max() + 1), BOX_INCHES[1] * row_count


def tree_chart(model: Any, ax: Axes | None = None, max_depth: int | None = None) -> Axes:
    """Read from the left. Orange is above the overall outcome and blue below it; "…" means further splits."""
    nodes, labels = drawn_nodes(model, max_depth), fitted_part(model, "tree_", "a fitted tree").labels
    if ax is None:
        ax = style.new_axes()
        ax.figure.set_size_inches(tree_size(nodes))  # type: ignore[union-attr]
    for (node, row), colour in zip(nodes.to_dict("index").items(), _colours(nodes, labels), strict=True):
        x, y = row["depth"], row["row"]
        if node:
            above = nodes.at[row["parent"], "row"]
            ax.plot([x - 0.11, x - 0.05, x - 0.05, x], [above, above, y, y], color=style.MUTED, linewidth=0.8)
        edge: dict[str, Any] = {
            "edgecolor": style.INK if row["leaf"] else style.MUTED,
            "linewidth": 1.0 if row["leaf"] else 0.4,
        }
        ax.bar(x, 0.88, 0.89, y - 0.44, align="edge", color=colour, **edge)
        lines = textwrap.wrap(row["condition"], BOX_LETTERS, max_lines=2, placeholder="…")
        more = " …" * (row["end"] and not row["leaf"])
        text = "\n".join([*lines, textwrap.shorten(outcome_text(row, labels), BOX_LETTERS + 3, placeholder="…") + more])
        ax.text(x + 0.03, y, text, va="center", fontsize=style.FONT_SIZE - 1, color=style.INK, parse_math=False)
    ax.set(xlim=(-0.02, nodes["depth"].max() + 0.92), ylim=(nodes["row"].max() + 0.5, -0.5))
    ax.set_axis_off()
    return ax


def _colours(nodes: pd.DataFrame, labels: tuple[Any, ...]) -> list[Any]:
    if len(labels) > 2:
        hues = [style.COLOURS[labels.index(label) % len(style.COLOURS)] for label in nodes["majority"]]
        depths = nodes["majority_rate"].to_numpy()
    else:
        gaps = (values := nodes["event_rate" if labels else "mean"].to_numpy()) - values[0]
        hues = [style.EVENT if gap > 0 else style.NON_EVENT for gap in gaps]
        depths = np.abs(gaps) / (np.abs(gaps).max() or 1)
    return [1 - (1 - np.array(to_rgb(hue))) * 0.5 * depth for hue, depth in zip(hues, depths, strict=True)]


def size_chart(model: Any, ax: Axes | None = None) -> Axes:
    """How well the model does as it grows or learns; the dashed line is where it stopped."""
    curve, ax = fitted_part(model, "curve_", "a model that tried several sizes"), ax or style.new_axes()
    for position, name in enumerate(curve.columns.drop(["measure", "chosen"])):
        ax.plot(curve.index, curve[name], **style.line(position), **style.named(name.replace("_", " ").capitalize()))
    ax.axvline(curve.index[curve["chosen"]][0], **style.GUIDE)
    if curve.index.name == "leaves" and curve.index.max() > 30:
        ax.set_xscale("log")
        ax.xaxis.set(
            major_locator=LogLocator(subs=(1, 2, 5)),
            major_formatter=StrMethodFormatter("{x:g}"),
            minor_formatter=NullFormatter(),
        )
    style.finish(ax, curve.index.name.replace("_", " ").capitalize(), get_metric(curve["measure"].iloc[0]).label)
    style.legend(ax, "best")
    return ax


def gain_chart(model: Any, ax: Axes | None = None) -> Axes:
    """Each input's share of the fall in impurity on the training rows. It favours inputs with many values."""
    fitted_part(model, "gains_", "a model made of trees")
    shares = fitted_part(model, "importances", "a model made of trees")().head(MAX_VARIABLES).loc[lambda s: s > 0]
    ax = ax or style.new_axes(len(shares))
    ax.barh(range(len(shares)), shares, color=style.COLOURS[0], height=0.65)
    style.name_rows(ax, shares.index)
    style.finish(ax, "Share of the gain", "", percent="x", grid="x")
    return ax

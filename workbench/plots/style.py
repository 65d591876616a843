"""One look for every plot."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

# Okabe and Ito's colour-blind-safe palette, less its yellow. Dashes tell further models apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")
DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)))
NON_EVENT, EVENT = COLOURS[:2]
INK, MUTED, GRID = "#222222", "#767676", "#E6E6E6"
GUIDE: dict[str, Any] = {"color": MUTED, "linewidth": 0.9, "linestyle": (0, (3, 3)), "zorder": 1.5}

SIZE = (4.9, 3.8)
FONT_SIZE = 9
MAX_LABEL = 30
MAX_LEGEND_INSIDE = 9


def new_axes(rows: int = 0) -> Axes:
    """Through pyplot, so that a notebook shows the figure. Reports never need it."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(6.4, max(4.4, 0.8 + 0.22 * rows)), layout="constrained").add_subplot()


def line(position: int) -> dict[str, Any]:
    colour, dash = COLOURS[position % len(COLOURS)], DASHES[position // len(COLOURS) % len(DASHES)]
    return {"color": colour, "linestyle": dash, "linewidth": 1.5, "zorder": 3 - position / 100}


def plain(text: object) -> str:
    """A user's text as a label: short, and with no dollar sign read as mathematics."""
    text = " ".join(str(text).split())
    if len(text) > MAX_LABEL:  # Long names tend to differ at their ends.
        text = f"{text[: MAX_LABEL - 11]}…{text[-10:]}"
    return text.replace("$", r"\$")


def name_rows(ax: Axes, names: Iterable[object]) -> None:
    """Label the rows 0, 1, 2 and so on of a chart, from the top."""
    labels = [plain(name) for name in names]
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(max(len(labels), 1) - 0.5, -0.5)


def finish(ax: Axes, x_label: str, y_label: str, *, percent: str = "", grid: Any = "both") -> None:
    ax.set_xlabel(x_label, fontsize=FONT_SIZE, color=INK)
    ax.set_ylabel(y_label, fontsize=FONT_SIZE, color=INK)
    ax.tick_params(labelsize=FONT_SIZE - 0.5, labelcolor=INK, bottom=False, left=False, pad=1)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.set_axisbelow(True)
    if grid:
        ax.grid(axis=grid, color=GRID, linewidth=0.7)
    for axis in percent:
        getattr(ax, f"{axis}axis").set(major_formatter=FuncFormatter(lambda share, _: f"{round(100 * share, 6):g}%"))


def legend(ax: Axes, where: str) -> None:
    lines = [drawn for drawn in ax.lines if drawn.get_gid()]
    place: dict[str, Any] = {"loc": where}
    if len(lines) > MAX_LEGEND_INSIDE:
        place = {"loc": "center left", "bbox_to_anchor": (1.01, 0.5)}
    labels = [str(drawn.get_label()) for drawn in lines]
    ax.legend(lines, labels, fontsize=FONT_SIZE - 1, edgecolor="none", framealpha=0.85, labelspacing=0.3, **place)


def named(label: str) -> dict[str, Any]:
    """Puts a line in the legend, even if its label starts with an underscore."""
    return {"label": label, "gid": "named"}

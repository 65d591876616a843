"""A plot as an SVG picture inside the page."""

import base64
import io
import re
import warnings
from collections.abc import Callable

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.plots import style
from workbench.report.page import Picture

# Text stays text, so the browser's fonts draw any script. The salt makes the file repeatable.
_SETTINGS = {
    "svg.fonttype": "none",
    "svg.hashsalt": "workbench",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
}
NAME_INCHES = 2.1
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def size_for_rows(rows: int, width: float = style.SIZE[0]) -> tuple[float, float]:
    return width, 0.8 + 0.27 * rows


def picture(
    title: str,
    how_to_read: str,
    draw: Callable[[Axes], object],
    size: tuple[float, float] = style.SIZE,
    *,
    named: bool = False,
) -> Picture:
    """`named` leaves room for a name beside each row, so that many such pictures line up and draw quickly."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(size)
        left = NAME_INCHES / size[0] if named else 0.14
        ax = figure.add_axes((left, 0.5 / size[1], 0.96 - left, 1 - 0.6 / size[1]))
        draw(ax)
        if not ax.axison:
            ax.set_position((0, 0, 1, 1))
        # Fitting the margins draws everything twice, so do it only where names or a legend stick out.
        legend = ax.get_legend()
        crowded = not named and (legend is None or len(legend.get_texts()) > style.MAX_LEGEND_INSIDE)
        svg = io.BytesIO()
        figure.savefig(
            svg,
            format="svg",
            metadata={"Date": None, "Creator": None, "Format": None, "Type": None},
            bbox_inches="tight" if crowded else None,
        )
    return Picture(title, how_to_read, base64.b64encode(_NOT_XML.sub(b"", svg.getvalue())).decode())

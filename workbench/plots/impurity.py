"""The measures of impurity by which a tree chooses its splits."""

import numpy as np
from matplotlib.axes import Axes
from scipy.special import entr

from workbench.plots import style


def impurity_chart(ax: Axes | None = None) -> Axes:
    """A node's entropy, Gini impurity and error against its event rate. A split gains where the curve is bent.

    >>> from matplotlib.figure import Figure
    >>> [float(line.get_ydata().max()) for line in impurity_chart(Figure().add_subplot()).lines]
    [1.0, 0.5, 0.5]
    """
    ax, rate = ax or style.new_axes(), np.linspace(0, 1, 401)
    curves = {
        "Entropy, in bits": (entr(rate) + entr(1 - rate)) / np.log(2),
        "Gini": 2 * rate * (1 - rate),
        "Error of the majority class": np.minimum(rate, 1 - rate),
    }
    for position, (name, impurity) in enumerate(curves.items()):
        ax.plot(rate, impurity, **style.line(position), **style.named(name))
    ax.set(xlim=(0, 1), ylim=(0, 1.03))
    style.finish(ax, "Event rate in the node", "Impurity", percent="x")
    style.legend(ax, "lower center")
    return ax

import numpy as np
import pytest
from matplotlib.figure import Figure

from workbench.plots import impurity_chart


@pytest.mark.parametrize(("rate", "expected"), [(0, [0, 0, 0]), (1 / 3, [0.9183, 4 / 9, 1 / 3]), (1, [0, 0, 0])])
def test_the_curves_are_entropy_gini_and_error(rate, expected):
    ax = Figure().add_subplot()
    assert impurity_chart(ax) is ax
    assert [np.interp(rate, *line.get_data()) for line in ax.lines] == pytest.approx(expected, abs=1e-4)

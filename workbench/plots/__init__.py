"""The plots. `Evaluation.plot(name)` draws any of `PLOTS`, which are those of a comparison."""

# Importing a module registers its plots.
from workbench.plots import curves, decisions, overview
from workbench.plots.bins import bin_chart, strength_chart
from workbench.plots.coefficients import coefficient_chart, penalty_chart
from workbench.plots.forecast_maps import boundary_chart, response_chart
from workbench.plots.impurity import impurity_chart
from workbench.plots.roll_rates import roll_rate_chart
from workbench.plots.search import grid_chart
from workbench.plots.study import critical_difference_chart, time_chart
from workbench.plots.trees import gain_chart, size_chart, tree_chart
from workbench.plots.validation import grade_chart, shift_chart
from workbench.plots.view import PLOTS, Plot, View

__all__ = [
    "PLOTS",
    "Plot",
    "View",
    "bin_chart",
    "boundary_chart",
    "coefficient_chart",
    "critical_difference_chart",
    "curves",
    "decisions",
    "gain_chart",
    "grade_chart",
    "grid_chart",
    "impurity_chart",
    "overview",
    "penalty_chart",
    "response_chart",
    "roll_rate_chart",
    "shift_chart",
    "size_chart",
    "strength_chart",
    "time_chart",
    "tree_chart",
]

"""From a task's outcomes and a model's values to the input of a measure."""

from workbench.core.arrays import Array
from workbench.core.costs import Costs
from workbench.core.sample import Outcomes
from workbench.metrics import Scored


def scored(
    known: Outcomes, values: Array, cutoff: float | None = 0.5, costs: Costs | None = None, is_probability: bool = True
) -> Scored:
    y = known.y == 1 if known.target.kind == "binary" else known.y
    return Scored(y, values, known.weight, known.counts, known.groups, cutoff, costs or Costs(), is_probability)

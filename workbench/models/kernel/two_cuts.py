"""The FTA paper's choice among candidates: the right balance of errors, a low cost, then few components."""

import numpy as np
import pandas as pd

from workbench.core.costs import Costs

RATIO_TOLERANCE, COST_TOLERANCE = 0.25, 0.02


def two_cuts(candidates: pd.DataFrame, costs: Costs) -> pd.DataFrame:
    """Adds `passes_ratio`, `passes_cost` and `selected`. If none has the ratio, the nearest go on."""
    target, (fn, fp, cost) = costs.ratio, candidates[["fn", "fp", "cost"]].to_numpy().T
    passes_ratio = left = (fp > 0) & (np.abs(fn - target * fp) <= RATIO_TOLERANCE * target * fp * (1 + 1e-12))
    if not passes_ratio.any():
        # The tiny amount orders candidates that make no error of one kind by their errors of the other.
        distance = np.abs(np.log((fn + 1e-9) / (fp + 1e-9) / target))
        left = distance <= distance.min() + 1e-9
    passes_cost = left & (cost <= cost[left].min() * (1 + COST_TOLERANCE + 1e-12))
    best = np.lexsort([cost, candidates["components"], ~passes_cost])[0]
    return candidates.assign(passes_ratio=passes_ratio, passes_cost=passes_cost, selected=np.arange(len(cost)) == best)

"""Choosing the number of boosting rounds on held-out rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.metrics.registry import Metric
from workbench.models.losses import size_curve, smallest_good


@dataclass(frozen=True, eq=False)
class Stop:
    rounds: int
    curve: pd.DataFrame


def best_round(trials: Sequence[Iterator[tuple[int, float]]], measure: Metric, patience: int) -> Stop:
    """Each trial yields its rounds so far and their loss. All go on until their mean has long been no better."""
    sizes, means, last = [], [], [(0, np.nan)] * len(trials)
    while True:
        found = [next(trial, None) for trial in trials]
        if not any(found):
            break
        last = [new or old for new, old in zip(found, last, strict=True)]  # A trial that ended keeps its loss.
        sizes.append(max(rounds for rounds, _ in last))
        means.append(np.mean([loss for _, loss in last]))
        if sizes[-1] - sizes[smallest_good(np.array(means))] >= patience:
            break
    best = smallest_good(np.array(means))
    return Stop(sizes[best], size_curve("rounds", sizes, measure, best, validation=means))

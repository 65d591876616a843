"""Training rows as the grower takes them. Every tree of an ensemble, and of its tuning, shares them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.preprocessing.coding import Coder
from workbench.preprocessing.training import Training
from workbench.stats.trees.layout import CASES, SQUARES, TOTAL, WEIGHT, CodedTable, Rules


@dataclass(frozen=True, eq=False)
class CodedRows:
    training: Training
    coder: Coder
    table: CodedTable
    cases: Array
    case_weight: Array
    """Of one case of each row. Its mean is 1."""
    centre: float
    """Taken off a numeric target, which keeps sums of squares accurate."""
    labels: Array

    @classmethod
    def of(cls, training: Training, bins: int, edges: Mapping[str, Sequence[float]] | None = None) -> CodedRows:
        cases, weight = training.whole_cases, training.weight
        centre = 0.0 if training.classes else float(weight @ training.y / weight.sum())
        labels = training.y.astype(np.int32) if training.classes > 2 else np.empty(0, np.int32)
        case_weight = weight / cases * (cases.sum() / weight.sum())
        return cls(training, *Coder.learn(training, int(bins), edges), cases, case_weight, centre, labels)

    def amounts(self, cases: Array, emphasis: Array | None = None) -> Array:
        """Each row's four sums, given how many of its cases count and how much more each weighs."""
        amounts, y = np.empty((len(cases), 4)), self.training.y - self.centre
        weight = cases * self.case_weight if emphasis is None else cases * self.case_weight * emphasis
        amounts[:, CASES], amounts[:, WEIGHT] = cases, weight
        amounts[:, TOTAL] = total = weight * y
        amounts[:, SQUARES] = total * y
        return amounts

    def rules(self, **given: Any) -> Rules:
        return Rules.of(len(self.coder.schema), **given)

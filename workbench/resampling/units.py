"""What a random split deals out: whole groups, the single cases of counted rows, or else rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.arrays import Array, or_ones
from workbench.core.sample import Outcomes
from workbench.core.task import Task
from workbench.resampling.splits import Split

# Beyond this many cases, a counted row is dealt out in bundles.
MAX_UNITS = 5_000_000


def outcomes_of(data: Task | Outcomes) -> Outcomes:
    return data.development.outcomes if isinstance(data, Task) else data


@dataclass(frozen=True, eq=False)
class Units:
    outcomes: Outcomes
    unit_of_row: Array | None = None
    row_of_unit: Array | None = None

    @classmethod
    def of(cls, outcomes: Outcomes) -> Units:
        if outcomes.groups is not None:
            return cls(outcomes, unit_of_row=np.unique(outcomes.groups, return_inverse=True)[1])
        if outcomes.count is None:
            return cls(outcomes)
        # Were a counted row kept whole, training would lack exactly the kinds of case being tested.
        pieces = np.ceil(outcomes.count / np.ceil(outcomes.cases / MAX_UNITS)).astype(np.intp)
        return cls(outcomes, row_of_unit=np.repeat(np.arange(len(outcomes)), pieces))

    def __len__(self) -> int:
        if self.unit_of_row is not None:
            return int(self.unit_of_row.max()) + 1
        return len(self.outcomes if self.row_of_unit is None else self.row_of_unit)

    @property
    def noun(self) -> str:
        return "group" if self.unit_of_row is not None else "row" if self.row_of_unit is None else "case"

    def holding(self, code: int) -> int:
        """How many units hold some of a class."""
        has_class = self.outcomes.y == code
        if self.unit_of_row is not None:
            return len(np.unique(self.unit_of_row[has_class]))
        return int(np.count_nonzero(has_class if self.row_of_unit is None else has_class[self.row_of_unit]))

    def shuffled(self, random: np.random.Generator, stratify: bool) -> Array:
        """A random order in which like units are neighbours, so that dealing along it balances the parts."""
        order = random.permutation(len(self))
        y = self.outcomes.y
        stratify = stratify and self.outcomes.target.kind != "regression"
        if self.unit_of_row is None:
            keys = [y if self.row_of_unit is None else y[self.row_of_unit]] if stratify else []
        else:
            keys = [-np.bincount(self.unit_of_row)]
            if stratify:  # The last key sorts first, and it is the rarest class.
                by_rarity = np.argsort(-np.bincount(y), kind="stable")
                keys += [-np.bincount(self.unit_of_row, y == code) for code in by_rarity]
        return order[np.lexsort([key[order] for key in keys])] if keys else order

    def split(self, repeat: int, fold: int, /, **parts: Array) -> Split:
        """A split from a mark, or a number of draws, per unit for each part."""
        known, rows, counts = self.outcomes, dict[str, Any](), {}
        for name, times in parts.items():
            if self.unit_of_row is not None:
                times = times[self.unit_of_row]
            if self.row_of_unit is not None:
                times = (
                    np.bincount(self.row_of_unit, times)
                    * or_ones(known.count, len(known))
                    / np.bincount(self.row_of_unit)
                )
            elif times.dtype != bool and known.count is not None:
                times = times * known.count
            chosen = np.flatnonzero(times)
            rows[name] = known.rows[chosen]
            if times.dtype != bool:
                counts[name] = times[chosen].astype(float)
        return Split(**rows, counts=counts, repeat=repeat, fold=fold)

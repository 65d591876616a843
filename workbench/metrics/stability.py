"""Whether a population has moved: the stability index, and its test."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from workbench.core.arrays import Array
from workbench.core.column_checks.identifiers import is_identifier
from workbench.core.redaction import REDACTED
from workbench.core.schema import Column
from workbench.core.special_codes import format_special_code
from workbench.core.state import require, require_edges, require_indices, require_shape
from workbench.stats.bin_counts import candidate_edges, interval_labels, short_decimal_between

BINS, MAX_LEVELS, MAX_EDGE_ROWS = 10, 30, 100_000


class Rows(NamedTuple):
    """What rows count for: their weights, the cases observed in each, and the groups that move together."""

    weight: Array
    cases: Array
    groups: Array | None = None

    def take(self, rows: Array) -> Rows:
        return Rows(self.weight[rows], self.cases[rows], None if self.groups is None else self.groups[rows])

    def effective(self, slots: Array, count: int) -> Array:
        """Each slot's weight, and its sum of squared weights over independent units."""
        if self.groups is None:
            squares = np.bincount(slots, self.weight**2 / self.cases, count)
        else:
            pairs, places = np.unique(self.groups.astype(np.int64) * count + slots, return_inverse=True)
            squares = np.bincount(pairs % count, np.bincount(places, self.weight) ** 2, count)
        return np.array([np.bincount(slots, self.weight, count), squares])


def stability_index(old: ArrayLike, new: ArrayLike) -> float:
    """From counts per bin. A bin that is empty on one side gets half a case there.

    >>> round(stability_index([45, 45, 10], [30, 30, 40]), 4), round(stability_index([50, 30, 20], [60, 40, 0]), 4)
    (0.5375, 0.7653)
    """
    counts = np.array([old, new], dtype=float)
    counts = counts[:, counts.any(axis=0)]
    counts[counts == 0] = 0.5
    before, after = counts / counts.sum(axis=1, keepdims=True)
    return float((after - before) @ np.log(after / before))


@dataclass(frozen=True, eq=False)
class Distribution:
    """A number's bins are its development deciles, and a category's its commonest levels.

    Missing has a bin too, and so has each special code of a number.
    """

    column: Column
    keys: Array
    """The edges, or the bin of each level."""
    shares: Array
    cases: float
    """The number of independent cases that would be as informative."""

    @classmethod
    def of(cls, column: Column, values: Array, rows: Rows, edges: Array | None = None) -> Distribution:
        if column.is_category:
            sizes = np.bincount(column.slots(values), rows.weight, len(column.levels) + 2)[:-2]
            own = np.argsort(np.argsort(-sizes, kind="stable")) < MAX_LEVELS
            keys = np.where(own, np.cumsum(own) - 1, MAX_LEVELS)
        elif edges is None:
            some = slice(None, None, -(-len(values) // MAX_EDGE_ROWS))
            amounts = column.mask_special_codes(values[some])
            ordered, below = np.sort(amounts), candidate_edges(amounts, rows.weight[some], BINS)
            keys = short_decimal_between(below, ordered[np.searchsorted(ordered, below, side="right")])
        else:
            keys = edges
        return cls(column, keys, np.empty(0), 0.0).on(values, rows)

    def __len__(self) -> int:
        if self.column.is_category:
            return int(self.keys.max(initial=-1)) + 3
        return len(self.keys) + 2 + len(self.column.special_codes)

    def slots(self, values: Array) -> Array:
        if self.column.is_category:
            return np.append(self.keys, [len(self) - 2, len(self) - 1]).astype(np.intp)[self.column.slots(values)]
        missing_slot = len(self.keys) + 1
        slots = np.where(np.isnan(values), missing_slot, np.searchsorted(self.keys, values))
        for slot, code in enumerate(self.column.special_codes, missing_slot + 1):
            slots[values == code] = slot
        return slots

    def labels(self) -> list[str]:
        if self.column.is_category:
            own = [level for level, key in zip(self.column.levels, self.keys, strict=True) if key < MAX_LEVELS]
            return [*own, *["(rarer levels)"] * (len(own) < len(self.keys)), "(missing)", "(unseen)"]
        edges = [
            f"{edge:.10g}" if self.column.type == "number" else str(edge) for edge in self.column.decode(self.keys)
        ]
        return [*interval_labels(edges), "(missing)", *map(format_special_code, self.column.special_codes)]

    def on(self, values: Array, rows: Rows) -> Distribution:
        """The same bins, filled with other rows."""
        weight, squares = rows.effective(self.slots(values), len(self))
        shares, filled = weight / weight.sum(), weight > 0
        # Rao and Scott's mean design effect. With equal weights it gives the number of cases.
        effects, rest = squares[filled] / weight[filled], 1 - shares[filled]
        effect = effects @ rest / rest.sum() if filled.sum() > 1 else effects[0]
        return replace(self, shares=shares, cases=float(weight.sum() / effect))

    def drift(self, later: Distribution) -> tuple[float, float]:
        """The index, and its p-value: with no drift it is about (1/n + 1/m) times χ²."""
        index = stability_index(self.shares * self.cases, later.shares * later.cases)
        freedom = np.count_nonzero(self.shares + later.shares) - 1
        return index, float(special.chdtrc(freedom, index / (1 / self.cases + 1 / later.cases))) if freedom else 1.0

    def get_report_labels(self) -> list[str]:
        """Return the bins' labels, with those of an identifier replaced by numbers."""
        labels = self.labels()
        if is_identifier(self.column.name, self.column.levels, self.cases):
            level_count = min(len(self.column.levels), MAX_LEVELS)
            labels[:level_count] = [f"({REDACTED} {number})" for number in range(1, level_count + 1)]
        return labels

    def beside(self, later: Distribution) -> pd.DataFrame:
        table = pd.DataFrame({"bin": self.get_report_labels(), "development_share": self.shares, "share": later.shares})
        return table[self.shares + later.shares > 0]

    def validate_state(self) -> None:
        """Raise StateError unless every value of the column has a bin, and every bin a proportion."""
        if self.column.is_category:
            require_shape("a distribution's level bins", self.keys, len(self.column.levels))
            require_indices("a distribution's level bins", self.keys, MAX_LEVELS + 1)
            own_bins = self.keys[self.keys < MAX_LEVELS].tolist()
            expected_count = min(len(self.keys), MAX_LEVELS)
            require(own_bins == list(range(expected_count)), "a distribution's level bins must be consecutive")
        else:
            require_edges("a distribution's edges", self.keys)
        require_shape("a distribution's proportions", self.shares, len(self))
        require(self.shares.min() >= 0 and abs(self.shares.sum() - 1) < 1e-6, "proportions must sum to 1")
        require(0 < self.cases < np.inf, "a distribution's case count must be above 0")

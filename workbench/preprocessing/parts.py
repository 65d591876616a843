"""A variable cut into parts with no look at the outcome. Bins are made by merging such parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array
from workbench.core.schema import Column
from workbench.preprocessing.bins import number_slots
from workbench.preprocessing.integer_bins import LARGE_AMOUNT, find_roundest_integer
from workbench.stats.bin_counts import ROUNDING, Response, Tally, are_apart, candidate_edges, short_decimal_between

# Levels with fewer cases say too little about their own risk, so they are pooled before sorting by it.
MIN_LEVEL_CASES = 10


@dataclass(frozen=True, eq=False)
class Intervals:
    """A number's parts. The tally has the slots of `number_slots`."""

    below: Array
    above: Array
    """Each cut lies from its entry in `below` up to its entry here. A cut that was given has both the same."""
    tally: Tally

    @classmethod
    def of_equal_size(
        cls, values: Array, response: Response, most: int, special: tuple[float, ...], *, strict: bool = False
    ) -> Intervals:
        """Unless `strict`, a very common value is a part of its own, beyond the `most`."""
        edges = candidate_edges(mask_codes(values, special), response.weight, most, isolate=not strict)
        slots, least = number_slots(values, edges, special)
        above = least[1 : len(edges) + 1]
        real = np.flatnonzero(are_apart(edges, above))
        return cls(edges, above, response.tally(slots, len(edges) + 2 + len(special))).keeping(real + 1)

    @classmethod
    def of_equal_width(cls, values: Array, response: Response, most: int, special: tuple[float, ...]) -> Intervals:
        ordinary = mask_codes(values, special)
        low, high = np.fmin.reduce(ordinary), np.fmax.reduce(ordinary)
        edges = np.empty(0)
        if low < high:
            digits = 3 - int(np.floor(np.log10((high - low) / most)))
            edges = np.unique([round(edge, digits) for edge in np.linspace(low, high, most + 1)[1:-1].tolist()])
        return cls.at(edges, values, response, special)

    @classmethod
    def at(cls, edges: Array, values: Array, response: Response, special: tuple[float, ...]) -> Intervals:
        """An edge moves up by a hair where a value would pass it only by rounding, as 0.1 + 0.2 passes 0.3."""
        slots, least = number_slots(values, edges, special)
        above = least[1 : len(edges) + 1]
        with np.errstate(over="ignore"):
            twins = np.maximum(edges.astype(np.float32), edges + 4 * np.abs(np.spacing(edges)))
        passed = (edges % 1 != 0) & ((above == twins) | (above - edges <= 4 * np.abs(np.spacing(edges))))
        if passed.any():
            edges = np.sort(np.where(passed, short_decimal_between(twins, twins + ROUNDING * np.abs(edges)), edges))
            slots = number_slots(values, edges, special)[0]
        return cls(edges, edges, response.tally(slots, len(edges) + 2 + len(special)))

    def __len__(self) -> int:
        return len(self.below) + 1

    def keeping(self, cuts: Array) -> Intervals:
        """Only the cuts before the parts at these positions."""
        if len(cuts) == len(self.below):
            return self
        tally = self.tally.cut_at(np.append(cuts, np.arange(len(self), len(self.tally))))
        return Intervals(self.below[cuts - 1], self.above[cuts - 1], tally)

    def choose_edges(self, preferred_edges: Sequence[float], *, is_integer: bool) -> Array:
        """Return an edge for each cut: one of `preferred_edges`, a round integer, or else a short decimal."""
        edges = short_decimal_between(self.below, self.above)
        for index, (low, high) in enumerate(zip(self.below.tolist(), self.above.tolist(), strict=True)):
            if matches := [edge for edge in preferred_edges if low <= edge < high]:
                edges[index] = matches[0]
            elif low < high < np.inf and np.ceil(low) < high and (is_integer or abs(low) >= LARGE_AMOUNT):
                edges[index] = find_roundest_integer(low, high)
        return edges


def mask_codes(values: Array, special: tuple[float, ...]) -> Array:
    """Return `values` with NaN for the codes in `special`."""
    return np.where(np.isin(values, special), np.nan, values) if special else values


@dataclass(frozen=True, eq=False)
class Levels:
    """A category's parts. The tally has the slots of `Column.slots`."""

    tally: Tally
    ordinary: Array
    """Marks the slots of the levels that occur and are not special."""

    @classmethod
    def of(cls, column: Column, values: Array, response: Response, special: tuple[float, ...]) -> Levels:
        tally = response.tally(column.slots(values), len(column.levels) + 2)
        ordinary = tally.size > 0
        ordinary[[*map(int, special), -2, -1]] = False
        return cls(tally, ordinary)

    def pools(self, least_cases: float) -> Array:
        """A number for each ordinary slot, which those with fewer cases share."""
        rare = self.ordinary & (self.tally.size < least_cases)
        return np.unique(np.where(rare, len(rare), np.arange(len(rare)))[self.ordinary], return_inverse=True)[1]

    def bin_of_slot(self, bin_of_ordinary: Array) -> Array:
        """Every other slot gets a bin of its own, after these."""
        bins = bin_of_ordinary.max(initial=-1) + 1 + np.arange(len(self.tally))
        bins[self.ordinary] = bin_of_ordinary
        return bins

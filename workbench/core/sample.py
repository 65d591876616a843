"""Rows that are ready for fitting or measuring."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.core.arrays import Array, or_ones, rows_of
from workbench.core.errors import OptionError
from workbench.core.schema import Features
from workbench.core.target import Target


@dataclass(frozen=True, eq=False)
class Outcomes:
    """All that is known about some rows, except their inputs."""

    target: Target
    rows: Array
    """Row numbers in the user's table, rising."""
    y: Array
    """Class codes, or numbers for a regression."""
    count: Array | None = None
    sampling_weight: Array | None = None
    groups: Array | None = None
    time: Array | None = None
    scores: dict[str, Array] = field(default_factory=dict)
    """Rivals' scores, in their own units."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def weight(self) -> Array | None:
        """Each row's count times its sampling weight."""
        if self.sampling_weight is None or self.count is None:
            return self.count if self.sampling_weight is None else self.sampling_weight
        return self.count * self.sampling_weight

    def with_sampling_weight(self, weight: Array) -> Outcomes:
        """Sampling weights are rescaled to mean 1, so that their unit cannot matter."""
        return replace(self, sampling_weight=weight / np.average(weight, weights=self.count))

    @property
    def is_weighted(self) -> bool:
        """Whether sampling weights make rates differ from the ratios of the observed counts."""
        return self.sampling_weight is not None

    @property
    def counts(self) -> Array | None:
        """How many observed cases each row stands for, where that is not simply its weight."""
        return None if self.sampling_weight is None else or_ones(self.count, len(self))

    @property
    def cases(self) -> float:
        return len(self) if self.count is None else float(self.count.sum())

    @property
    def fully_scored(self) -> Array:
        """Marks the rows that every rival scores."""
        return ~np.isnan(sum(self.scores.values(), np.zeros(len(self))))

    @property
    def groups_or_rows(self) -> Array:
        """Groups that also keep copies of one row together."""
        return self.rows if self.groups is None else self.groups

    def positions(self, rows: Array) -> Array:
        if self.rows[-1] == len(self) - 1 and (len(rows) == 0 or 0 <= rows[0] <= rows[-1] < len(self)):
            return rows
        positions = np.minimum(np.searchsorted(self.rows, rows), len(self) - 1)
        if np.any(absent := self.rows[positions] != rows):
            raise OptionError(f"Row {rows[absent][0]} is not among the task's development rows.")
        return positions

    def varies_in(self, rows: Array) -> bool:
        """Whether these rows have more than one outcome, as a fit needs."""
        y = self.y[self.positions(rows)]
        return bool(np.any(y != y[:1]))

    def select(self, rows: Array, count: Array | None = None) -> Outcomes:
        """The given table rows, with new counts where a split took only some of a row's cases."""
        at = self.positions(rows)
        return Outcomes(
            self.target,
            rows,
            self.y[at],
            rows_of(self.count, at) if count is None else count,
            rows_of(self.sampling_weight, at),
            rows_of(self.groups, at),
            rows_of(self.time, at),
            {name: values[at] for name, values in self.scores.items()},
        )


@dataclass(frozen=True, eq=False)
class Sample:
    features: Features
    outcomes: Outcomes

    def __len__(self) -> int:
        return len(self.outcomes)

    def select(self, rows: Array, count: Array | None = None) -> Sample:
        return Sample(self.features.take(self.outcomes.positions(rows)), self.outcomes.select(rows, count))

"""The sorted score table: each distinct score with its event and non-event weight."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.jit import compiled


@dataclass(frozen=True, eq=False)
class ScoreTable:
    scores: Array
    """Rising."""
    events: Array
    non_events: Array

    @cached_property
    def _sweep(self) -> tuple[float, float, float]:
        return count_pairs(self.events, self.non_events)

    @property
    def event_total(self) -> float:
        return self._sweep[0]

    @property
    def non_event_total(self) -> float:
        return self._sweep[1]

    @property
    def auc(self) -> float:
        events, non_events, pairs_in_order = self._sweep
        return pairs_in_order / (events * non_events)

    def largest_gap(self) -> tuple[float, float]:
        """The Kolmogorov-Smirnov distance between the classes, and the score at which it falls."""
        gap, position = _largest_gap(self.events, self.non_events, self.event_total, self.non_event_total)
        return gap, float(self.scores[position])

    def average_precision(self) -> float:
        return _sum_precisions(self.events, self.non_events) / self.event_total

    def events_in_riskiest(self, share: float) -> float:
        """The event weight in that share of all weight. A tie across the boundary counts in proportion."""
        return _events_in_top(self.events, self.non_events, share * (self.event_total + self.non_event_total))

    @cached_property
    def flagged(self) -> tuple[Array, Array]:
        """Event and non-event weight flagged as the cut-off falls past each score, starting from none."""
        events, non_events = np.zeros((2, len(self.scores) + 1))
        np.cumsum(self.events[::-1], dtype=float, out=events[1:])
        np.cumsum(self.non_events[::-1], dtype=float, out=non_events[1:])
        return events, non_events

    def flagged_above(self, cutoffs: Array) -> tuple[Array, Array]:
        steps = len(self.scores) - np.searchsorted(self.scores, cutoffs, side="right")
        return self.flagged[0][steps], self.flagged[1][steps]

    def cutoffs_for(self, shares: Array) -> Array:
        """The lowest scores above which at most these shares of the weight lie."""
        total = self.flagged[0] + self.flagged[1]
        steps = np.searchsorted(total, shares * total[-1] * (1 + 1e-12), side="right") - 1
        return np.append(self.scores[::-1], -np.inf)[steps]

    def placements(self) -> tuple[Array, Array]:
        """Per score: the share of events above it, and the share of non-events below it. Ties count half."""
        above = 1 - (np.cumsum(self.events, dtype=float) - self.events / 2) / self.event_total
        below = (np.cumsum(self.non_events, dtype=float) - self.non_events / 2) / self.non_event_total
        return above, below


@compiled
def count_pairs(events: Array, non_events: Array) -> tuple[float, float, float]:
    # A zero of the table's own type: whole numbers add exactly, and several times faster than floats.
    seen_events = seen_non_events = doubled = events[0] - events[0]
    for i in range(len(events)):
        doubled += events[i] * (seen_non_events + seen_non_events + non_events[i])
        seen_events += events[i]
        seen_non_events += non_events[i]
    return float(seen_events), float(seen_non_events), doubled / 2


@compiled
def _largest_gap(events: Array, non_events: Array, all_events: float, all_others: float) -> tuple[float, int]:
    seen_events = seen_others = largest = 0.0
    position = 0
    for i in range(len(events)):
        seen_events += events[i]
        seen_others += non_events[i]
        gap = abs(seen_events * all_others - seen_others * all_events)
        if gap > largest:
            largest, position = gap, i
    return largest / (all_events * all_others), position


@compiled
def _events_in_top(events: Array, non_events: Array, wanted: float) -> float:
    caught = 0.0
    for i in range(len(events) - 1, -1, -1):
        weight = 1.0 * events[i] + non_events[i]
        if weight >= wanted and weight > 0:
            return caught + events[i] * wanted / weight
        caught += events[i]
        wanted -= weight
    return caught


@compiled
def _sum_precisions(events: Array, non_events: Array) -> float:
    caught = flagged = total = 0.0
    for i in range(len(events) - 1, -1, -1):
        caught += events[i]
        flagged += 1.0 * events[i] + non_events[i]
        total += events[i] * caught / max(flagged, 1e-300)
    return total

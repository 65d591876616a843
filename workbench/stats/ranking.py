"""Rows in order of score, so that new weights need no new sort."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.jit import compiled
from workbench.stats.score_table import ScoreTable
from workbench.stats.threads import map_blocks, thread_map

# From this many rows, sorting values with the row number packed in beats an argsort.
PACK_FROM_ROWS = 5000
BLOCK_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Ranking:
    scores: Array
    """Distinct and rising."""
    order: Array
    ranks: Array
    """For the rows in `order`, their places among `scores`."""

    @classmethod
    def of(cls, score: Array) -> Ranking:
        order = score.argsort() if len(score) < PACK_FROM_ROWS else _nearly_in_order(score)
        ordered = np.empty(len(score))
        map_blocks(lambda rows: score.take(order[rows], out=ordered[rows], mode="clip"), len(score), BLOCK_ROWS)
        if len(score) >= PACK_FROM_ROWS and len(unsettled := _unsettled(ordered, _row_mask(score))):
            settled = unsettled[ordered[unsettled].argsort()]
            order[unsettled], ordered[unsettled] = order[settled], ordered[settled]
        ranks = _drop_ties(ordered)
        return cls(ordered[: ranks[-1] + 1], order, ranks)

    @cached_property
    def places(self) -> Array:
        """Each row's place among `scores`."""
        places = np.empty_like(self.ranks)
        places[self.order] = self.ranks
        return places

    def table(self, is_event: Array, weight: Array) -> ScoreTable:
        totals = np.zeros((2, len(self.scores)))

        def add(places: slice) -> None:
            rows = slice(*self.ranks.searchsorted(np.array([places.start, places.stop], self.ranks.dtype)))
            _add_up(self.order[rows], self.ranks[rows], is_event, weight, totals)

        map_blocks(add, len(self.scores), BLOCK_ROWS)
        return ScoreTable(self.scores, totals[1], totals[0])

    def wins(self, y: Array, weight: Array, code: int, classes: int) -> Array:
        """Per class, the weight of the pairs in which class `code` outscores it. A tie counts half."""
        y, weight = y[self.order], weight[self.order]
        own = np.bincount(self.ranks, weight * (y == code))
        above = own.sum() - np.cumsum(own) + own / 2
        return np.bincount(y, weight * above[self.ranks], classes)


def _row_mask(score: Array) -> int:
    return (1 << len(score).bit_length()) - 1


def _nearly_in_order(score: Array) -> Array:
    """The order by each score's leading bits. Its last bits make way for the row number."""
    keys, mask = np.empty(len(score), np.int64), _row_mask(score)
    map_blocks(lambda rows: _pack(score[rows], rows.start, mask, keys[rows]), len(score), BLOCK_ROWS)
    halves = [keys.view(float)]
    if len(score) >= 4 * BLOCK_ROWS:
        halves[0].partition(len(score) // 2)
        halves = np.split(halves[0], [len(score) // 2])
    thread_map(np.ndarray.sort, halves)
    return np.bitwise_and(keys, mask, out=keys)


@compiled
def _pack(score: Array, first_row: int, mask: int, keys: Array) -> None:
    for i in range(len(score)):
        keys[i] = (np.float64(score[i] + 0.0).view(np.int64) & ~mask) | (first_row + i)  # -0.0 + 0.0 is 0.0.


@compiled
def _unsettled(scores: Array, mask: int) -> Array:
    """The positions in those runs of equal leading bits that came out of order."""

    def leading(position: int) -> np.int64:
        return np.float64(scores[position] + 0.0).view(np.int64) & ~mask

    found, size, position = np.empty(len(scores), np.int64), 0, 1
    while position < len(scores):
        if scores[position] < scores[position - 1]:
            bits = leading(position)
            while position > 0 and leading(position - 1) == bits:
                position -= 1
            while position < len(scores) and leading(position) == bits:
                found[size] = position
                size += 1
                position += 1
        position += 1
    return found[:size]


@compiled
def _drop_ties(scores: Array) -> Array:
    """Moves the distinct scores to the front, and returns each position's place among them."""
    ranks, size, last = np.empty(len(scores), np.int32), 0, np.nan
    for position in range(len(scores)):
        size += scores[position] != last
        last = scores[size - 1] = scores[position]
        ranks[position] = size - 1
    return ranks


@compiled
def _add_up(order: Array, ranks: Array, is_event: Array, weight: Array, totals: Array) -> None:
    for position in range(len(order)):
        row = order[position]
        as_event = weight[row] * is_event[row]
        totals[0, ranks[position]] += weight[row] - as_event
        totals[1, ranks[position]] += as_event

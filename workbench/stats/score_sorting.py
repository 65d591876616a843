"""The score table of unweighted rows, by the quickest route."""

import sys
from itertools import pairwise

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.jit import compiled
from workbench.stats.score_table import ScoreTable
from workbench.stats.threads import free_threads, thread_map

ROWS_WORTH_DIVIDING = 200_000
LARGEST = sys.float_info.max


def score_table(is_event: Array, score: Array) -> ScoreTable:
    """The table of unweighted rows with finite scores.

    Sorting values is several times quicker than sorting row numbers, so each class is sorted
    on its own and the two are merged. Each thread takes one range of scores.
    """
    rows = len(score)
    columns = np.empty(rows), np.empty(rows, np.uint32), np.empty(rows, np.uint32)
    if rows < ROWS_WORTH_DIVIDING:
        size = _merge(*_sorted_classes(is_event, score, -np.inf, LARGEST), *columns)
        return ScoreTable(columns[0][:size], columns[1][:size], columns[2][:size])

    shares = np.arange(1, free_threads()) / free_threads()
    bounds = [-np.inf, *np.quantile(score[:: rows // 5000], shares, method="lower"), LARGEST]
    ranges = thread_map(lambda limits: _sorted_classes(is_event, score, *limits), pairwise(bounds))
    starts = np.cumsum([0, *(len(events) + len(non_events) - 2 for events, non_events in ranges)])
    sizes = thread_map(lambda i: _merge(*ranges[i], *[column[starts[i] :] for column in columns]), range(len(ranges)))
    end = 0
    for start, size in zip(starts, sizes, strict=False):
        if start > end:  # Ties left a gap.
            for column in columns:
                column[end : end + size] = column[start : start + size]
        end += size
    return ScoreTable(*[column[:end] for column in columns])


def _sorted_classes(is_event: Array, score: Array, low: float, high: float) -> tuple[Array, Array]:
    """The events' and the non-events' scores in (low, high]. Each ends in an infinity, which stops the merge."""
    buffer = np.empty(len(score) + 4)
    front, back = _split_classes(is_event, score, low, high, buffer)
    events, non_events = buffer[: front + 1], buffer[back:]
    events[-1] = non_events[0] = np.inf
    events.sort()
    non_events.sort()
    return events, non_events


@compiled
def _split_classes(is_event: Array, score: Array, low: float, high: float, out: Array) -> tuple[int, int]:
    # Always writing, and moving on only when the row belongs, avoids unpredictable branches.
    front, back = np.uint64(0), np.uint64(len(out) - 1)
    for row in range(len(score)):
        value = score[row]
        inside = (value > low) & (value <= high)
        out[front] = out[back] = value
        front += np.uint64(inside & is_event[row])
        back -= np.uint64(inside & ~is_event[row])
    return np.int64(front), np.int64(back)  # type: ignore[return-value]


@compiled
def _merge(first: Array, second: Array, scores: Array, from_first: Array, from_second: Array) -> int:
    i = j = size = run_first = run_second = np.uint64(0)
    one = np.uint64(1)
    last = np.nan
    for _ in range(len(first) + len(second) - 2):
        a, b = first[i], second[j]
        take = np.uint64(a <= b)
        value = min(a, b)
        tied = np.uint64(value == last)
        size += one - tied
        run_first = run_first * tied + take
        run_second = run_second * tied + (one - take)
        scores[size - one], from_first[size - one], from_second[size - one] = value, run_first, run_second
        i += take
        j += one - take
        last = value
    return np.int64(size)  # type: ignore[return-value]

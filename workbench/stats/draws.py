"""Bootstrap draws, as the number of times that each unit is picked."""

import numpy as np

from workbench.core.arrays import Array, has_fractions
from workbench.core.seeds import stream
from workbench.stats.jit import compiled
from workbench.stats.score_table import ScoreTable, count_pairs
from workbench.stats.threads import thread_map


def replicate_seeds(seed: int | None, replicates: int) -> Array:
    """An independent stream per replicate, so that results do not depend on which thread ran it."""
    return stream(seed, "replicates").integers(2**64, size=replicates, dtype=np.uint64)


def draw(units: int, seed: np.uint64, counts: Array | None = None, share: float = 1.0) -> Array:
    """Draw as many cases as there are, or that share, with replacement. A unit with a count is that many cases."""
    total = units if counts is None else counts.sum()
    size, cases = max(round(total * min(share, 1)), 1), np.arange(units, dtype=np.uint32)
    if counts is None:
        return _draw_into(cases, units, size, seed).astype(float)
    if total < 8 * units and not has_fractions(counts):
        return _draw_into(np.repeat(cases, counts.astype(np.intp)), units, size, seed).astype(float)
    return np.random.default_rng(seed).multinomial(size, counts / total).astype(float)


@compiled
def _draw_into(cell_of_unit: Array, cells: int, size: int, state: np.uint64) -> Array:
    """A draw of the units, added up by each unit's cell."""
    picks = np.zeros(cells, np.uint32)
    units, half = np.uint64(len(cell_of_unit)), np.uint64(32)
    for drawn in range(0, size, 2):
        # SplitMix64, inlined, is several times quicker than a call into a generator per draw.
        state += np.uint64(0x9E3779B97F4A7C15)
        bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        bits ^= bits >> np.uint64(31)
        picks[cell_of_unit[((bits >> half) * units) >> half]] += 1
        picks[cell_of_unit[((bits & np.uint64(0xFFFFFFFF)) * units) >> half]] += drawn + 1 < size
    return picks


def redrawn_aucs(table: ScoreTable, places: Array, is_event: Array, seeds: Array) -> Array:
    """The AUC of each seed's `draw` of unweighted rows, given their places in the table."""
    # Neighbouring scores that hold the same single class can merge, and the smaller table stays in the cache.
    holds = (table.events > 0) + 2 * (table.non_events > 0)
    run = np.cumsum(np.append(False, (holds[1:] != holds[:-1]) | (holds[1:] == 3)))
    size = int(run[-1]) + 1
    cells = (run[places] + size * is_event).astype(np.uint16 if 2 * size <= 2**16 else np.uint32)
    parts = np.array_split(seeds, 8)
    return np.concatenate(thread_map(lambda some: _aucs(cells, size, some), parts, rows=len(places)))


@compiled
def _aucs(cell_of_row: Array, size: int, seeds: Array) -> Array:
    aucs = np.empty(len(seeds))
    for replicate in range(len(seeds)):
        picks = _draw_into(cell_of_row, 2 * size, len(cell_of_row), seeds[replicate])
        events, non_events, pairs_in_order = count_pairs(picks[size:], picks[:size])
        aucs[replicate] = pairs_in_order / (events * non_events)
    return aucs

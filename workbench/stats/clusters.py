"""k-means and the self-organising map, as one batch algorithm with and without neighbours."""

import math

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.likelihood import weighted_gram

MAP_EPOCHS = 15
MAX_STEPS = 50


def nearest(rows: Array, centres: Array) -> Array:
    return (rows @ centres.T - (centres**2).sum(axis=1) / 2).round(9).argmax(axis=1)


def map_grid(units: int) -> Array:
    """The places of the units on a grid that is as square as their number allows."""
    height = max(size for size in range(1, math.isqrt(units) + 1) if units % size == 0)
    return np.array([(column, row) for column in range(units // height) for row in range(height)], dtype=float)


def cluster_centres(rows: Array, weight: Array, count: int, *, as_map: bool) -> Array:
    """Centres for centred rows. They start along the two main axes, so no seed is needed.

    On a map, each unit is also drawn towards the rows of its neighbours, over a radius that shrinks.
    """
    grid = map_grid(count)
    variances, axes = np.linalg.eigh(weighted_gram(rows, weight) / weight.sum())
    axes = (axes * np.sqrt(np.maximum(variances, 0))).T[::-1][:2]
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).round(9).argmax(axis=1)])[:, None]
    spread = (grid - grid.mean(axis=0)) / np.maximum(grid.std(axis=0), 1e-9)
    centres = spread[:, : len(axes)] @ axes

    apart = ((grid[:, None] - grid) ** 2).sum(axis=2)
    radii = np.geomspace(max(grid.max() / 2, 1), 0.4, MAP_EPOCHS)
    for step in range(MAP_EPOCHS if as_map else MAX_STEPS):
        members = (nearest(rows, centres) == np.arange(count)[:, None]) * weight
        pull = np.exp(-apart / (2 * radii[step] ** 2)) if as_map else np.eye(count)
        size = (pull @ members.sum(axis=1))[:, None]
        before, centres = centres, np.where(size > 0, pull @ (members @ rows) / np.maximum(size, 1e-300), centres)
        if not as_map and np.abs(centres - before).max() < 1e-3:
            break
    return centres

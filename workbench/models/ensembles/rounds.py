"""AdaBoost's rounds."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from workbench.core.arrays import Array
from workbench.models.ensembles.members import Members

# A perfect round gets the α of this error. No case's weight falls below the second, so that none is lost to rounding.
LEAST_ERROR, LEAST_WEIGHT = 1e-10, 1e-100


class Round(NamedTuple):
    member: Any
    error: float
    alpha: float


def boost(members: Members, cases: Array, variant: str, rate: float, seeds: Array) -> Iterator[Round]:
    """Until a round makes no error, or is no better than chance. The first round always counts."""
    training, rows = members.training, np.flatnonzero(cases)
    read, y = members.reader(rows), training.y[rows]
    base = (training.weight / training.whole_cases * cases)[rows]
    base, emphasis = base / base.sum(), np.zeros(len(cases))
    # M2 weighs each pair of a row and a wrong class.
    weights = (
        (y[:, None] != np.arange(members.width)) * 1.0
        if variant == "m2" and members.width > 1
        else np.ones((len(y), 1))
    )
    for number, seed in enumerate(seeds.tolist()):
        weights /= (base @ weights).sum()
        emphasis[rows] = np.maximum(weights.sum(axis=1) if weights.shape[1] > 1 else weights[:, 0], LEAST_WEIGHT)
        member = members.fit(cases, seed, emphasis)
        member = members.voting(member) if variant == "m1" else member
        losses = _losses(read(member), y, variant)
        error = float((base @ (weights * losses)).sum())
        if error >= 0.5 - 1e-12:
            yield from [Round(member, error, LEAST_ERROR)] * (number == 0)
            return
        alpha = rate * math.log((1 - error) / max(error, LEAST_ERROR)) / 2
        yield Round(member, error, alpha)
        if error <= LEAST_ERROR:
            return
        weights *= np.exp(2 * alpha * (losses - 1))


def _losses(values: Array, y: Array, variant: str) -> Array:
    """From 0 for right to 1 for wrong."""
    if variant == "r2":
        misses = np.abs(values - y[:, None])
        return misses / misses.max() if misses.max() > 1e-12 * np.abs(y).max() else 0 * misses
    if values.shape[1] == 1:
        return np.abs(values - y[:, None])
    own = np.take_along_axis(values, y[:, None], axis=1)
    return 1 - own if variant == "m1" else (1 - own + values) / 2


def weighted_median(values: Array, weights: Array) -> Array:
    """Of each row's values."""
    order = np.argsort(values, axis=1)
    middle = np.argmax(np.cumsum(weights[order], axis=1) >= weights.sum() * (0.5 - 1e-12), axis=1)
    rows = np.arange(len(values))
    return values[rows, order[rows, middle]]

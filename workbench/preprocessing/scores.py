"""Inputs for models that go by distances or by sums of inputs, which one long tail would dominate."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Array
from workbench.core.schema import Features, Schema
from workbench.core.state import require_indices, require_shape
from workbench.preprocessing.design import BLOCK_ROWS, Design
from workbench.preprocessing.training import Training
from workbench.stats.threads import map_blocks

# A number has a long tail when a value lies this many standard deviations out.
LONG_TAIL = 4.5
MAX_ROWS_TO_MEASURE = 20_000


@dataclass(frozen=True, eq=False)
class Scores:
    """z-scores. When tamed, a long-tailed number first goes through asinh, and a category counts about once."""

    design: Design
    tails: Array
    """The terms that go through asinh((z − middle) / width)."""
    middle: Array
    width: Array
    shift: Array
    factor: Array

    @classmethod
    def of(cls, training: Training, *, tame: bool) -> Scores:
        design = Design.of(training.features, training.weight, drop_first=False)
        shift, factor, numbers = np.zeros(len(design)), np.ones(len(design)), len(design.numbers)
        if not tame:
            return cls(design, np.empty(0, np.intp), np.empty(0), np.empty(0), shift, factor)
        some = training.thinned(MAX_ROWS_TO_MEASURE)
        z, share = design.matrix(some.features)[:, :numbers], some.weight / some.weight.sum()
        # Where an outlier is not among these rows, it shows as a spread far below 1.
        tails = np.flatnonzero((np.abs(z).max(axis=0, initial=0) > LONG_TAIL) | (share @ z**2 < 0.5))
        middle, width = np.reshape([_middle_and_width(z[:, term], share) for term in tails], (-1, 2)).T
        tamed = np.arcsinh((z[:, tails] - middle) / width)
        shift[tails] = share @ tamed
        spread = np.sqrt(share @ (tamed - shift[tails]) ** 2)
        factor[tails], factor[numbers:] = 1 / np.maximum(spread, 0.3), design.scale[numbers:]
        return cls(design, tails, middle, width, shift, factor)

    def __len__(self) -> int:
        return len(self.design)

    def __call__(self, features: Features, dtype: type = np.float64) -> Array:
        matrix: Array = np.empty((len(features), len(self)), dtype)

        def fill(rows: slice) -> None:
            block = self.design.matrix(features.part(rows))
            block[:, self.tails] = np.arcsinh((block[:, self.tails] - self.middle) / self.width)
            block -= self.shift
            np.multiply(block, self.factor, out=matrix[rows], casting="same_kind")

        map_blocks(fill, len(features), BLOCK_ROWS)
        return matrix

    def validate_state(self, schema: Schema) -> None:
        """Raise StateError unless there is a transform for each term of a design on `schema`."""
        self.design.validate_state(schema)
        require_indices("the asinh terms", self.tails, len(self))
        require_shape("the asinh centers", self.middle, len(self.tails))
        require_shape("the asinh scales", self.width, len(self.tails))
        require_shape("the terms' shifts", self.shift, len(self))
        require_shape("the terms' factors", self.factor, len(self))


def _middle_and_width(values: Array, share: Array) -> tuple[float, float]:
    """The median, and the median distance from it of the values that differ."""

    def median(some: Array, weight: Array) -> float:
        order = np.argsort(some)
        return float(some[order[np.searchsorted(np.cumsum(weight[order]), weight.sum() * (0.5 - 1e-9))]])

    middle = median(values, share)
    apart = values != middle
    return middle, median(np.abs(values[apart] - middle), share[apart]) if apart.any() else 1.0

"""Per-bin counts: where values fall, and what the outcomes add up to there."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from workbench.core.arrays import Array, has_fractions, or_ones
from workbench.core.state import require, require_shape
from workbench.stats.jit import compiled

# Values closer than this, relative to their size, differ only by rounding.
ROUNDING = 2e-7


@dataclass(frozen=True, eq=False)
class Tally:
    """Sums with bins along the first axes. For a class target the last axis runs over the classes."""

    sums: Array
    """The weight of each class or, for a numeric target, Σw, Σwy and Σwy²."""
    cases: Array
    """The observed cases of each class, which sampling weights do not inflate."""
    squares: Array
    """Σw² over the observed cases of each class."""

    @property
    def is_numeric(self) -> bool:
        return self.sums.shape[-1] != self.cases.shape[-1]

    @cached_property
    def weight(self) -> Array:
        return self.sums[..., 0] if self.is_numeric else add_classes(self.sums)

    @cached_property
    def size(self) -> Array:
        return add_classes(self.cases)

    @cached_property
    def mean(self) -> Array:
        """The event rate, the mean class code or the mean outcome; 0 in an empty bin."""
        total = self.sums[..., 1] if self.is_numeric else self.sums @ np.arange(float(self.sums.shape[-1]))
        return total / np.maximum(self.weight, 1e-300)

    def __len__(self) -> int:
        return len(self.sums)

    def __getitem__(self, bins: Array | slice) -> Tally:
        return Tally(self.sums[bins], self.cases[bins], self.squares[bins])

    def merged(self, into: Array, bins: int) -> Tally:
        """Add each bin to the new bin that `into` gives it."""

        def added(part: Array) -> Array:
            totals = np.zeros((bins, part.shape[1]))
            np.add.at(totals, into, part)
            return totals

        return Tally(added(self.sums), added(self.cases), added(self.squares))

    def cut_at(self, cuts: Array) -> Tally:
        """Add up runs of neighbours. A new run starts at each of these positions."""
        starts = np.append(0, cuts).astype(np.intp)
        return Tally(*(np.add.reduceat(part, starts) for part in (self.sums, self.cases, self.squares)))

    def risk(self) -> Array:
        """A value to sort bins by. With many classes it is the main axis along which their shares differ."""
        if self.is_numeric or self.sums.shape[1] == 2 or len(self) < 2:
            return self.mean
        centred = self.sums / np.maximum(self.weight, 1e-300)[:, None] - self.sums.sum(axis=0) / self.weight.sum()
        return centred @ np.linalg.eigh((centred.T * self.weight) @ centred)[1][:, -1]

    def total(self) -> Tally:
        return Tally(self.sums.sum(axis=0), self.cases.sum(axis=0), self.squares.sum(axis=0))

    def validate_state(self, bin_count: int, class_count: int) -> None:
        """Raise StateError unless the sums are those of `bin_count` bins and `class_count` classes (0 for a number)."""
        require_shape("the bins' sums", self.sums, bin_count, class_count or 3)
        require_shape("the bins' case counts", self.cases, bin_count, class_count or 1)
        require_shape("the bins' squared weights", self.squares, bin_count, class_count or 1)
        require(np.isfinite(self.sums).all() and np.isfinite(self.cases).all(), "the bins' sums must be finite")


def add_classes(values: Array) -> Array:
    return values @ np.ones(values.shape[-1])  # Much quicker than a sum along a short last axis.


@dataclass(frozen=True, eq=False)
class Response:
    """The outcomes to tally. `classes` is 0 for a numeric target."""

    y: Array
    classes: int
    weight: Array | None = None
    counts: Array | None = None
    centre: float = 0.0
    """What was taken off a numeric target, so that its sums of squares keep their digits."""

    @classmethod
    def of(cls, y: Array, classes: int, weight: Array | None = None, counts: Array | None = None) -> Response:
        if counts is None and has_fractions(weight):
            counts = np.ones(len(y))  # Fractions cannot be counts, so each row is one observed case.
        centre = 0.0 if classes else float(np.average(y, weights=weight))
        return cls(y if classes else y - centre, classes, weight, counts, centre)

    @cached_property
    def cases(self) -> float:
        return float(or_ones(self.weight if self.counts is None else self.counts, len(self.y)).sum())

    def tally(self, slots: Array, bins: int) -> Tally:
        width = max(self.classes, 1)
        cells = slots * width + self.y if self.classes else slots

        def add(amounts: Array | None) -> Array:
            return np.bincount(cells, amounts, bins * width).reshape(bins, width).astype(float)

        sums = cases = squares = add(self.weight)
        if self.counts is not None:
            cases, squares = add(self.counts), add(or_ones(self.weight, len(slots)) ** 2 / self.counts)
        if not self.classes:
            weighted = self.y if self.weight is None else self.weight * self.y
            sums = np.hstack([sums, add(weighted), add(weighted * self.y)])
        return Tally(sums, cases, squares)


def candidate_edges(values: Array, weight: Array | None, most: int, *, isolate: bool = True) -> Array:
    """Observed values that cut the rest into about `most` equal parts. A bin ends at its edge.

    With `isolate`, a value common enough to be a quantile is cut off on both sides, so that zero gets its
    own part in a mostly-zero column, and a rare flag keeps its cut.
    """
    if weight is None:
        return edges_of_sorted(np.sort(values), None, most, isolate=isolate)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    return edges_of_sorted(values[order], np.cumsum(weight[order]), most, isolate=isolate)


def edges_of_sorted(ordered: Array, cumulative: Array | None, most: int, *, isolate: bool = True) -> Array:
    ordered = ordered[: np.searchsorted(ordered, np.inf)]  # NaN sorts last.
    changes = ordered[1:] != ordered[:-1]
    if np.count_nonzero(changes) < most:
        return ordered[:-1][changes]
    shares = np.arange(most + 1) / most * (1 - 1e-12)
    ranks = shares * len(ordered) if cumulative is None else np.searchsorted(cumulative, shares * cumulative[-1])
    quantiles = ordered[ranks.astype(np.intp)]
    common = quantiles[1:][quantiles[1:] == quantiles[:-1]]
    # The highest value has no cut after it, so it is always cut off before.
    before_common = ordered[np.searchsorted(ordered, common if isolate else common[common == ordered[-1]]) - 1]
    edges = np.unique(np.concatenate([quantiles[1:-1], before_common]))
    return edges[edges < ordered[-1]]


def locate(values: Array, edges: Array) -> tuple[Array, Array]:
    """Each value's bin, with missing values after the last bin; and the least value in each bin."""
    padded = np.full(1 << len(edges).bit_length(), np.inf)
    padded[: len(edges)] = edges
    return _locate(np.require(values, requirements=["C", "W"]), padded, len(edges) + 1)


@compiled
def _locate(values: Array, padded_edges: Array, bins: int) -> tuple[Array, Array]:
    slots, least = np.zeros(len(values), np.int64), np.empty(bins + 1)
    for slot in range(bins + 1):
        least[slot] = np.inf
    for start in range(0, len(values), 256):
        part, found = values[start : start + 256], slots[start : start + 256]
        # A binary search that takes each step for many rows at once, so that none waits on another.
        step = len(padded_edges) >> 1
        while step:
            for row in range(len(part)):
                found[row] += step * (part[row] > padded_edges[np.uint64(found[row] + step - 1)])
            step >>= 1
        for row in range(len(part)):
            if part[row] != part[row]:
                found[row] = bins
            elif part[row] < least[found[row]]:
                least[found[row]] = part[row]
    return slots, least


def short_decimal_between(low: Array, high: Array) -> Array:
    """Numbers with few digits, well clear of both ends, so that rounding cannot move a value across them.

    >>> short_decimal_between(np.array([0.3, 1180]), np.array([0.4, 1260])).tolist()
    [0.35, 1200.0]
    """
    found, middle, gap = np.array(low, dtype=float), low / 2 + high / 2, high - low
    with np.errstate(all="ignore"):
        coarsest = -np.floor(np.log10(gap)) - 1
        for digits in (coarsest + extra for extra in (3, 2, 1, 0)):
            unit = 10.0 ** np.abs(digits)
            edge = np.where(digits > 0, np.rint(middle * unit) / unit, np.rint(middle / unit) * unit)
            found = np.where((low + gap / 10 < edge) & (edge < high - gap / 10), edge + 0.0, found)
    return found


def are_apart(below: Array, above: Array) -> Array:
    """Marks the neighbouring values that differ by more than rounding, and so may be cut apart."""
    return ((below % 1 == 0) & (above % 1 == 0)) | (above - below > ROUNDING * np.abs(below))


def interval_labels(edges: list[str]) -> list[str]:
    """The names of the bins around these edges. A bin ends at its edge."""
    if not edges:
        return ["any value"]
    return [f"≤ {edges[0]}", *(f"({low}, {high}]" for low, high in pairwise(edges)), f"> {edges[-1]}"]

"""Outcomes beside predictions: the one input of every measure."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.costs import Costs
from workbench.core.errors import UndefinedMeasureError
from workbench.stats.moments import PairMoments, pair_moments
from workbench.stats.ranking import Ranking
from workbench.stats.score_sorting import score_table
from workbench.stats.score_table import ScoreTable


@dataclass(frozen=True, eq=False)
class Scored:
    """Outcomes beside their scores and weights, as a measure receives them."""

    y: Array
    """True for an event, a class code, or a number."""
    prediction: Array
    """A score that rises with the event's chance, a column of probabilities per class, or a number."""
    weight: Array | None = None
    counts: Array | None = None
    """The observed cases per row, where `weight` is a sampling weight."""
    groups: Array | None = None
    cutoff: float | Array | None = 0.5
    costs: Costs = field(default_factory=Costs)
    is_probability: bool = True
    _memo: dict[Any, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def is_binary(self) -> bool:
        return self.y.dtype == bool

    @property
    def classes(self) -> int:
        """0 for a numeric outcome."""
        return 2 if self.is_binary else self.prediction.shape[1] if self.prediction.ndim == 2 else 0

    @property
    def varies(self) -> bool:
        """Whether the rows have more than one outcome."""
        return bool(np.any(self.y != self.y[0]))

    @property
    def cases(self) -> Array | None:
        """The observed cases per row, or None for one each."""
        return self.weight if self.counts is None else self.counts

    def per_row[Value](self, function: Callable[[Scored], Value]) -> Value:
        """`function` of these rows, computed once. It must ignore weights: reweighted copies share it."""
        if function not in self._memo:
            self._memo[function] = function(self)
        return self._memo[function]

    def compute_once[Value](self, function: Callable[[Scored], Value]) -> Value:
        """Return `function` of these rows and weights, cached."""
        if function not in self._weighted_cache:
            self._weighted_cache[function] = function(self)
        return self._weighted_cache[function]

    @cached_property
    def _weighted_cache(self) -> dict[Any, Any]:
        return {}

    def reweighted(self, weight: Array) -> Scored:
        return Scored(
            self.y, self.prediction, weight, None, None, self.cutoff, self.costs, self.is_probability, self._memo
        )

    def take(self, rows: Array) -> Scored:
        arrays = {name: value[rows] for name, value in vars(self).items() if name in _ROW_FIELDS and np.ndim(value)}
        return replace(self, **arrays, _memo={})

    @cached_property
    def total(self) -> float:
        return float(len(self) if self.weight is None else self.weight.sum())

    def mean(self, values: Array) -> float:
        return float(values.mean() if self.weight is None else values @ self.weight / self.total)

    def compute_mean_influence(self, values: Array) -> Array:
        """Compute each row's influence on the weighted mean of `values`."""
        return (values - self.mean(values)) / self.total

    def compute_cell_influence(self, numerator: Array, denominator: Array | float = 1.0) -> Array:
        """Compute each row's influence on a ratio of two weighted sums of the flattened confusion matrix."""
        cells = self.confusion.ravel()
        denominator_total = np.sum(cells * denominator)
        ratio = cells @ numerator / denominator_total
        return ((numerator - ratio * denominator) / denominator_total)[self.per_row(_cells)]

    @property
    def ranking(self) -> Ranking:
        return self.per_row(_ranking)

    @cached_property
    def table(self) -> ScoreTable:
        """The sorted score table. It needs both classes."""
        table = score_table(self.y, self.prediction) if self.weight is None else self.ranking.table(self.y, self.weight)
        if not (table.event_total and table.non_event_total):
            absent = "non-events" if table.event_total else "events"
            raise UndefinedMeasureError(f"There is only one class: the rows have no {absent}.")
        return table

    @property
    def forecast(self) -> Array:
        return self.per_row(_forecast)

    @cached_property
    def confusion(self) -> Array:
        """The weight of each actual class (rows) by forecast class (columns)."""
        size = self.classes
        if self.is_binary and self.weight is None:
            events, flagged, caught = map(np.count_nonzero, (self.y, self.forecast, self.y & self.forecast))
            return np.array(
                [[len(self) - events - flagged + caught, flagged - caught], [events - caught, caught]], float
            )
        return np.bincount(self.per_row(_cells), self.weight, size * size).reshape(size, size).astype(float)

    @cached_property
    def moments(self) -> PairMoments:
        return pair_moments(self.y, self.prediction, self.weight)

    def probabilities(self) -> Array:
        if not self.is_probability:
            raise UndefinedMeasureError("The score is not a probability.")
        return self.prediction


_ROW_FIELDS = ("y", "prediction", "weight", "counts", "groups", "cutoff")


def joined(parts: list[Scored]) -> Scored:
    """Several folds as one set of rows, each row with its own fold's cut-off."""
    first = parts[0]
    if len(parts) == 1:
        return first
    arrays: dict[str, Any] = {
        name: np.concatenate(
            [np.broadcast_to(getattr(p, name), (len(p), *np.shape(getattr(p, name))[1:])) for p in parts]
        )
        for name in _ROW_FIELDS
        if getattr(first, name) is not None
    }
    return replace(first, **arrays, _memo={})


def _ranking(scored: Scored) -> Ranking:
    return Ranking.of(scored.prediction)


def _forecast(scored: Scored) -> Array:
    if not scored.is_binary:
        return scored.prediction.argmax(axis=1)
    if scored.cutoff is None:
        raise UndefinedMeasureError(
            "The score is not a probability, so it needs a cut-off (cutoff= or --score-cutoff)."
        )
    return scored.prediction > scored.cutoff


def _cells(scored: Scored) -> Array:
    cells = scored.y.astype(np.intp) * scored.classes + scored.forecast
    return cells.astype(np.min_scalar_type(scored.classes**2))

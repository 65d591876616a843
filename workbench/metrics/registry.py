"""The one list of measures, which feeds tuning, tables and tests."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from workbench.core.arrays import Array
from workbench.core.errors import OptionError, listing, unknown
from workbench.core.target import Kind
from workbench.metrics.scored import Scored

Measure = Callable[[Scored], float]

SHARE, NOT_NEGATIVE = (0.0, 1.0), (0.0, math.inf)

RANKED_BY = {"binary": "auc", "multiclass": "log_loss", "ordinal": "log_loss", "regression": "rmse"}
TUNED_BY = RANKED_BY | {"binary": "log_loss"}


@dataclass(frozen=True)
class Metric:
    """A registered measure: its function, its direction, and the kinds of task that it serves."""

    name: str
    label: str
    function: Measure
    better: Literal["higher", "lower"] | None
    """None where neither direction is better, so that it cannot rank models."""
    kinds: tuple[Kind, ...]
    bounds: tuple[float, float] = (-math.inf, math.inf)
    headline: bool = False
    """Whether the ranked table shows it."""
    across_rows: bool = False
    """Whether it sets rows' predictions against each other, so that they must come from one fit."""
    optimistic: bool = False
    """Whether it profits from chance, and so runs high on few rows."""
    influence: Callable[[Scored], Array] | None = None
    """Each row's effect on the value per unit of weight. Without it, the variance comes from a bootstrap."""
    score_interval: Callable[[float, Array, bool], tuple[float, float] | None] | None = None
    """The confidence limits for small samples, with the signature of `compute_auc_interval`."""
    redrawn: Callable[[Scored, Array], Array] | None = None
    """Its value on each seed's bootstrap draw of unweighted rows, where that is much quicker all at once."""
    trials: Measure | None = None
    """For a proportion, the weight that it is a share of."""

    def __call__(self, scored: Scored) -> float:
        return float(self.function(scored))

    @property
    def in_text(self) -> str:
        """The label as it stands inside a sentence."""
        first = self.label.split()[0]
        return self.label if first in ("Brier", "Mahalanobis") or not first[1:].islower() else self.label.lower()

    @property
    def meaning(self) -> str:
        return (self.function.__doc__ or "").strip().partition("\n")[0]

    def loss(self, value: float) -> float:
        """The value, turned so that lower is better."""
        if self.better is None:
            raise OptionError(f"{self.name!r} is neither better high nor better low, so it cannot rank models.")
        return -value if self.better == "higher" else value


METRICS: dict[str, Metric] = {}


def register(
    label: str, better: Literal["higher", "lower"] | None, kinds: tuple[Kind, ...], **details: Any
) -> Callable[[Measure], Measure]:
    """Add a measure under its function's name. Its docstring's first line explains it in reports."""

    def add(function: Measure) -> Measure:
        METRICS[function.__name__] = Metric(function.__name__, label, function, better, kinds, **details)
        return function

    return add


def metrics_for(kind: Kind) -> list[Metric]:
    return [metric for metric in METRICS.values() if kind in metric.kinds]


def get_metric(name: str, kind: Kind | None = None) -> Metric:
    if name not in METRICS:
        raise unknown("measure", name, METRICS if kind is None else [m.name for m in metrics_for(kind)])
    if kind is not None and kind not in METRICS[name].kinds:
        choices = listing(metric.name for metric in metrics_for(kind))
        raise OptionError(f"The measure {name!r} does not serve a {kind} task; the choices are {choices}.")
    return METRICS[name]

"""Every measure and curve as a plain function of arrays.

`y` is 0/1, true/false or yes/no, and a higher score means that the event is likelier. For many
classes, `y` holds the codes 0 to K−1 and the score has a column of probabilities per class.
"""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.costs import Costs
from workbench.core.errors import DataError, OptionError
from workbench.core.target import NUMERIC
from workbench.metrics import ranking
from workbench.metrics.inputs import checked_scores
from workbench.metrics.registry import get_metric
from workbench.metrics.scored import Scored


class OfArrays[Result](Protocol):
    def __call__(
        self,
        y: ArrayLike,
        score: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        cutoff: float | None = None,
        costs: Costs | None = None,
        **options: Any,
    ) -> Result: ...


def of_arrays[Result](function: Callable[..., Result], kinds: tuple[str, ...] = ("binary",)) -> OfArrays[Result]:
    """`function`, taking arrays. Without `cutoff`, a probability is cut where `costs` imply."""

    def call(
        y: ArrayLike,
        score: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        cutoff: float | None = None,
        costs: Costs | None = None,
        **options: Any,
    ) -> Result:
        scored = checked_scores(y, score, sample_weight, numeric=kinds == NUMERIC, cutoff=cutoff, costs=costs)
        if kinds != NUMERIC and ("binary" if scored.is_binary else "ordinal") not in kinds:
            wanted = "a column of probabilities per class" if scored.is_binary else "one score per row"
            raise DataError(f"{call.__name__} needs {wanted}, but the score has shape {np.shape(score)}.")
        return function(scored, **options)

    call.__name__ = call.__qualname__ = function.__name__
    call.__doc__ = function.__doc__
    return call


def measure(name: str) -> OfArrays[float]:
    """The registered measure of that name, as a function of arrays."""
    metric = get_metric(name)

    def value(scored: Scored) -> float:
        return metric(scored)

    value.__name__, value.__doc__ = name, metric.function.__doc__
    return of_arrays(value, metric.kinds)


def lift(y: ArrayLike, score: ArrayLike, share: float = 0.1, *, sample_weight: ArrayLike | None = None) -> float:
    """The event rate in the riskiest `share` of cases, divided by the overall rate."""
    if not 0 < share <= 1:
        raise OptionError(f"share must be above 0 and at most 1, not {share}.")
    return of_arrays(ranking.lift_at)(y, score, sample_weight=sample_weight, share=share)


def ks_score(scored: Scored) -> float:
    """The score at which the KS gap falls: flagging all above it parts the classes most."""
    return scored.table.largest_gap()[1]


def confusion_matrix(scored: Scored) -> Any:
    """The weight of each actual class (rows) by forecast class (columns). The event comes last."""
    return scored.confusion

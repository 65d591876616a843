"""Measures of the forecasts, from the confusion matrix."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from workbench.core.arrays import Array
from workbench.core.costs import Costs
from workbench.core.errors import UndefinedMeasureError
from workbench.core.target import BINARY, CLASS_KINDS
from workbench.metrics.registry import NOT_NEGATIVE, SHARE, register
from workbench.metrics.scored import Scored


class Confusion(NamedTuple):
    """The four cells, as numbers or as arrays over cut-offs."""

    tn: Any
    fp: Any
    fn: Any
    tp: Any

    def cost(self, costs: Costs) -> Any:
        return (self.fn * costs.false_negative + self.fp * costs.false_positive) / sum(self)


RATES: dict[str, Callable[[Confusion], tuple[Any, Any]]] = {}
"""Each binary rate as its numerator and denominator, for one cut-off or a table of them."""


# Each field is the indicator of its own cell, so a linear function of this gives its coefficient per cell.
_CELL_INDICATORS = Confusion(*np.eye(4))


def _cells(scored: Scored) -> Confusion:
    return Confusion(*scored.confusion.ravel().tolist())


def _rate(
    label: str, better: Literal["higher", "lower"] | None, lacking: str, *, proportion: bool = True
) -> Callable[[Callable[[Confusion], tuple[Any, Any]]], None]:
    def add(parts: Callable[[Confusion], tuple[Any, Any]]) -> None:
        def measure(scored: Scored) -> float:
            numerator, denominator = parts(_cells(scored))
            if not denominator:
                raise UndefinedMeasureError(f"There are no {lacking}.")
            return numerator / denominator

        def compute_influence(scored: Scored) -> Array:
            return scored.compute_cell_influence(*parts(_CELL_INDICATORS))

        RATES[parts.__name__], measure.__name__, measure.__doc__ = parts, parts.__name__, parts.__doc__
        trials = (lambda scored: parts(_cells(scored))[1]) if proportion else None
        bounds = SHARE if proportion else NOT_NEGATIVE
        register(label, better, BINARY, bounds=bounds, trials=trials, influence=compute_influence)(measure)

    return add


def _compute_cost_influence(scored: Scored) -> Array:
    return scored.compute_cell_influence(_CELL_INDICATORS.cost(scored.costs))


def _compute_accuracy_influence(scored: Scored) -> Array:
    return scored.compute_cell_influence(np.eye(scored.classes).ravel())


@register("Cost per case", "lower", BINARY, bounds=NOT_NEGATIVE, headline=True, influence=_compute_cost_influence)
def cost(scored: Scored) -> float:
    """The cost of all wrong forecasts, divided by the number of cases."""
    return _cells(scored).cost(scored.costs)


@register(
    "Accuracy",
    "higher",
    CLASS_KINDS,
    bounds=SHARE,
    headline=True,
    trials=lambda scored: scored.total,
    influence=_compute_accuracy_influence,
)
def accuracy(scored: Scored) -> float:
    """The share of forecasts that are right."""
    return np.trace(scored.confusion) / scored.confusion.sum()


@register(
    "Error rate",
    "lower",
    CLASS_KINDS,
    bounds=SHARE,
    trials=lambda scored: scored.total,
    influence=lambda scored: -_compute_accuracy_influence(scored),
)
def error(scored: Scored) -> float:
    """The share of forecasts that are wrong."""
    return 1 - accuracy(scored)


@_rate("Share flagged", None, "rows")
def flagged(c: Confusion) -> tuple[Any, Any]:
    """The share of cases forecast to be events."""
    return c.tp + c.fp, sum(c)


@_rate("Sensitivity", "higher", "events")
def sensitivity(c: Confusion) -> tuple[Any, Any]:
    """The share of events that are flagged (recall)."""
    return c.tp, c.tp + c.fn


@_rate("Specificity", "higher", "non-events")
def specificity(c: Confusion) -> tuple[Any, Any]:
    """The share of non-events that are not flagged."""
    return c.tn, c.tn + c.fp


@_rate("Precision", "higher", "flagged cases")
def precision(c: Confusion) -> tuple[Any, Any]:
    """The share of flagged cases that are events."""
    return c.tp, c.tp + c.fp


@_rate("False negative rate", "lower", "events")
def false_negative_rate(c: Confusion) -> tuple[Any, Any]:
    """The error among actual events."""
    return c.fn, c.tp + c.fn


@_rate("False positive rate", "lower", "non-events")
def false_positive_rate(c: Confusion) -> tuple[Any, Any]:
    """The error among actual non-events."""
    return c.fp, c.tn + c.fp


@_rate("False discovery rate", "lower", "flagged cases")
def false_discovery_rate(c: Confusion) -> tuple[Any, Any]:
    """The error among flagged cases."""
    return c.fp, c.tp + c.fp


@_rate("False omission rate", "lower", "cases left unflagged")
def false_omission_rate(c: Confusion) -> tuple[Any, Any]:
    """The error among cases that are not flagged."""
    return c.fn, c.tn + c.fn


@_rate("FN/FP", None, "false positives", proportion=False)
def fn_fp_ratio(c: Confusion) -> tuple[Any, Any]:
    """False negatives per false positive."""
    return c.fn, c.fp

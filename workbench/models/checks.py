"""Checks of an estimator's parameters, and the limits that they set."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any

from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError, unknown
from workbench.preprocessing.training import Training


def check_range(
    estimator: Any, *names: str, low: float = 0, high: float = math.inf, whole: bool = False, above: bool = False
) -> None:
    """Each value of these parameters must be a finite number in the range. `above` leaves out `low` itself."""
    for name, value in [(key, one) for key in names for one in as_tuple(getattr(estimator, key))]:
        number = float(value) if isinstance(value, Real) else math.nan
        if not (low <= number <= high and math.isfinite(number)) or (above and number == low) or (whole and number % 1):
            start = f"above {low:g}" if above else f"of at least {low:g}"
            end = f" and at most {high:,g}" * math.isfinite(high)
            raise OptionError(f"{name} must be a {'whole ' * whole}number {start}{end}, not {value!r}.")


def check_choice(estimator: Any, name: str, choices: Collection[str]) -> None:
    if (value := getattr(estimator, name)) is not None and not (isinstance(value, str) and value in choices):
        raise unknown(name.replace("_", " "), value, choices)


def within_max_rows(estimator: Any, training: Training) -> Training:
    """For a model of a few hundred coefficients, whose memory grows with the rows long after its accuracy stops."""
    check_range(estimator, "max_rows", low=100, whole=True)
    if len(training) > estimator.max_rows:
        estimator.notes_.append(f"It was fitted on an even sample of {estimator.max_rows:,} of the rows (max_rows).")
    return training.thinned_by_class(int(estimator.max_rows))

"""A value with its uncertainty."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import special

LEVEL = 0.95
NORMAL_QUANTILE = float(special.ndtri((1 + LEVEL) / 2))


@dataclass(frozen=True)
class Estimate:
    """A measure, or a difference of two, with a 95% interval. `reason` says why any part is NaN."""

    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    std_error: float = math.nan
    p_value: float = math.nan
    """For a difference: the two-sided test that it is zero."""
    reason: str = ""
    freedom: float = field(default=math.inf, repr=False)
    """The degrees of freedom of `std_error`."""

    @classmethod
    def around(
        cls,
        value: float,
        std_error: float,
        bounds: tuple[float, float] = (-math.inf, math.inf),
        freedom: float = math.inf,
    ) -> Estimate:
        """A normal or t interval, cut off at the measure's range."""
        margin = float(special.stdtrit(freedom, (1 + LEVEL) / 2)) * std_error
        p_value = 2 * float(special.stdtr(freedom, -abs(z_score(value, std_error))))
        return cls(
            value, max(value - margin, bounds[0]), min(value + margin, bounds[1]), std_error, p_value, "", freedom
        )


def z_score(difference: float, std_error: float) -> float:
    # Two models that agree up to rounding do not differ, however steady that rounding is.
    if abs(difference) < 1e-12:
        return 0.0
    return difference / std_error if std_error else math.copysign(math.inf, difference)


def wilson(share: Any, trials: Any) -> tuple[Any, Any]:
    """A proportion's interval, which unlike the normal one keeps its width near 0 and 1. It takes arrays too."""
    square = NORMAL_QUANTILE**2 / trials
    centre = (share + square / 2) / (1 + square)
    margin = np.sqrt(np.maximum(square * share * (1 - share), 0) + square**2 / 4) / (1 + square)
    return np.clip(centre - margin, 0, share), np.clip(centre + margin, share, 1)


def with_wilson_interval(estimate: Estimate, trials: float) -> Estimate:
    low, high = wilson(estimate.estimate, trials)
    return replace(estimate, low=float(low), high=float(high))

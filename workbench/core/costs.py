"""What errors cost, and where a probability turns into a forecast."""

import math
import re
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from workbench.core.errors import OptionError


@dataclass(frozen=True)
class Costs:
    """The cost of missing an event, and of flagging a non-event.

    >>> Costs(false_negative=3, false_positive=1).cutoff
    0.25
    """

    false_negative: float = 1.0
    false_positive: float = 1.0

    def __post_init__(self) -> None:
        for name, cost in vars(self).items():
            if not (isinstance(cost, Real) and 0 < float(cost) < math.inf):
                raise OptionError(f"The cost of a {name.replace('_', ' ')} must be above 0, not {cost!r}.")

    @property
    def ratio(self) -> float:
        """How many false negatives cost as much as one false positive."""
        return self.false_positive / self.false_negative

    @property
    def cutoff(self) -> float:
        """The probability above which forecasting the event is the cheaper choice."""
        return self.false_positive / (self.false_positive + self.false_negative)


@dataclass(frozen=True)
class Cutoff:
    """A cut-off as a probability, as the share of cases to flag, or as the lowest points to accept.

    >>> Cutoff.parse("20%")
    Cutoff(value=0.2, unit='share')
    >>> Cutoff.parse("560 points")
    Cutoff(value=560.0, unit='points')
    """

    value: float
    unit: Literal["probability", "share", "points"] = "probability"

    @classmethod
    def parse(cls, given: Cutoff | float | str) -> Cutoff:
        if isinstance(given, Cutoff):
            return given
        match = re.fullmatch(r"\s*(\d*\.?\d+(?:e-?\d+)?)\s*(%|points)?\s*", str(given))
        if match:
            value, unit = float(match[1]), match[2]
            if unit == "points":
                return cls(value, "points")
            if unit == "%" and value <= 100:
                return cls(value / 100, "share")
            if value <= 1:
                return cls(value)
        raise OptionError(
            f"The cut-off {str(given)!r} is not understood; give a probability (0.2), "
            "a share of cases to flag (20%) or points (560points)."
        )

    def __str__(self) -> str:
        if self.unit == "share":
            return f"the riskiest {self.value * 100:.4g}% of cases"
        if self.unit == "points":
            return f"fewer than {self.value:g} points"
        return f"a probability above {self.value:.3g}"

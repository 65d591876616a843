"""The scale between scorecard points and probabilities."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.arrays import Array
from workbench.core.errors import OptionError
from workbench.core.state import require

MAX_POINTS = 1e15


@dataclass(frozen=True)
class PointScale:
    """points = offset + factor · ln(non-event odds), where `pdo` points double the odds.

    >>> float(PointScale(base_points=600, base_odds=20, pdo=20).probability(620).round(6)) == round(1 / 41, 6)
    True
    """

    base_points: float = 600
    base_odds: float = 20
    pdo: float = 20

    def __post_init__(self) -> None:
        if not (self.base_odds > 0 and self.pdo > 0):
            raise OptionError(f"base_odds and pdo must be above 0, not {self.base_odds} and {self.pdo}.")

    def __str__(self) -> str:
        return f"{self.base_points:g} points at odds of {self.base_odds:g} to 1, doubling every {self.pdo:g}"

    @property
    def factor(self) -> float:
        return self.pdo / math.log(2)

    @property
    def offset(self) -> float:
        return self.base_points - self.factor * math.log(self.base_odds)

    def points(self, probability: ArrayLike) -> Array:
        chance = np.clip(probability, 1e-300, 1 - 1e-16)
        return self.offset + self.factor * np.log((1 - chance) / chance)

    def probability(self, points: ArrayLike) -> Array:
        doublings = np.clip((np.asarray(points) - self.base_points) / self.pdo, -900, 900)
        return 1 / (1 + self.base_odds * np.exp2(doublings))

    def validate_state(self) -> None:
        """Raise StateError unless `base_odds` and `pdo` are above 0, and all points fit a 64-bit integer."""
        is_valid = self.base_odds > 0 and self.pdo > 0 and abs(self.offset) + self.factor < MAX_POINTS
        require(is_valid, "the point scale is out of range")

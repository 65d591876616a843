"""Scores made elsewhere, which are compared with the models and are never their inputs."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import DataError, OptionError, listing
from workbench.core.score_levels import ScoreLevels


@dataclass(frozen=True)
class Rival:
    name: str
    higher_is_safer: bool = False
    is_probability: bool = False
    cutoff: float | None = None
    """In the score's own units. Cases strictly on its riskier side are flagged."""
    levels: ScoreLevels | None = None
    """For a score of ordered levels, whose values are their ranks."""

    @classmethod
    def of(
        cls, name: str, values: Array, higher_is_safer: bool, cutoff: Any, levels: ScoreLevels | None = None
    ) -> Rival:
        present = values[~np.isnan(values)]
        if len(present) == 0:
            raise DataError(f"The score column {name!r} is empty.")
        if levels is not None:
            if cutoff is None and len(levels.column.levels) == 2:  # As for a 0/1 flag.
                cutoff = levels.column.levels[higher_is_safer]
            return cls(name, higher_is_safer, False, None if cutoff is None else levels.get_rank(cutoff), levels)
        if cutoff is not None and not (isinstance(cutoff, Real) and np.isfinite(float(cutoff))):
            raise OptionError(f"--score-cutoff takes a number, not {cutoff!r}, since {name!r} is numeric.")
        cutoff = None if cutoff is None else float(cutoff)
        is_flag = bool(np.all((present == 0) | (present == 1)))
        is_probability = not is_flag and 0 <= present.min() <= present.max() <= 1
        return cls(name, higher_is_safer, bool(is_probability), 0.5 if is_flag and cutoff is None else cutoff)

    def turned(self, values: Array) -> Array:
        """Between the score's own units and a score that rises with risk, in either direction."""
        if not self.higher_is_safer:
            return values
        return 1 - values if self.is_probability else -values

    def check(self, values: Array) -> None:
        """Other rows must be on the scale that the development rows showed."""
        if self.is_probability and (outside := (values < 0) | (values > 1)).any():
            raise DataError(
                f"Score {self.name!r} is a probability in the development rows, but {values[outside][0]:g} "
                "in the test sample; put both on one scale."
            )

    def format_value(self, value: float, digits: int = 4) -> str:
        """Return a value of the score as text: the name of its level, or else the number."""
        if self.levels is not None and value in range(1, len(self.levels.column.levels) + 1):
            return self.levels.column.levels[int(value) - 1]
        return f"{value:.{digits}g}"

    def describe(self) -> str:
        direction = "safer" if self.higher_is_safer else "riskier"
        if self.levels is not None:
            note = f"{self.levels.describe()} They score 1 to {len(self.levels.column.levels)}; higher is {direction}."
            if self.cutoff is None:
                return note
            labels = self.levels.column.levels
            positive = labels[: int(self.cutoff) - 1] if self.higher_is_safer else labels[int(self.cutoff) :]
            return f"{note} The cut-off predicts the event for {listing(positive) or 'no level'}."
        if self.is_probability:
            return f"Score {self.name!r} lies between 0 and 1, so it was read as a probability; higher is {direction}."
        return f"Score {self.name!r} is not a probability, so it gets no probability measures; higher is {direction}."

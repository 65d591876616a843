"""Outcomes by scorecard points: rating grades, and what each cut-off would approve."""

import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.costs import Costs
from workbench.core.errors import OptionError, listing
from workbench.core.points import PointScale
from workbench.core.state import require
from workbench.metrics.confusion import Confusion
from workbench.stats.bin_counts import Response, Tally
from workbench.stats.bin_search import MOST_PARTS, BinRules, best_cuts

GRADE_NAMES = string.ascii_uppercase
MIN_GRADE_SHARE = 0.03
GRADES_DIFFER_AT = 0.1
# No master scale has only floors whose probabilities lie closer than this to 0 or 1.
MIN_FLOOR_PROBABILITY = 1e-4
APPROVAL_SHARES = np.append(np.arange(0.1, 0.95, 0.1), [0.95, 1.0])


def grade_codes(points: Array, floors: Sequence[float]) -> Array:
    """0 for the best grade. `floors` are the lowest points of each grade but the worst, falling."""
    return np.searchsorted(-np.asarray(floors, dtype=float), -points, side="left")


@dataclass(frozen=True, eq=False)
class PointCounts:
    points: Array
    """Whole numbers that occur, rising."""
    tally: Tally
    scale: PointScale

    @classmethod
    def of(cls, points: Array, response: Response, scale: PointScale) -> PointCounts:
        codes, distinct = pd.factorize(points, sort=True)
        return cls(distinct, response.tally(codes, len(distinct)), scale)

    @property
    def is_weighted(self) -> bool:
        """Whether sampling weights make the weighted totals differ from the observed counts."""
        return not np.allclose(self.tally.sums, self.tally.cases)

    def grade_floors(self, grades: int, given: Sequence[float] = ()) -> list[float]:
        """The given floors in order, or else those of at most so many grades whose event rates rise significantly."""
        if not (1 <= grades <= len(GRADE_NAMES) and len(given) < len(GRADE_NAMES)):
            raise OptionError(f"There can be 1 to {len(GRADE_NAMES)} grades, not {max(grades, len(given) + 1)}.")
        if len(given):
            self._validate_floors(given)
            return sorted(set(given), reverse=True)
        weight = self.tally.weight
        part = ((np.cumsum(weight) - weight / 2) / weight.sum() * MOST_PARTS / 2).round(9).astype(int)
        starts = np.flatnonzero(np.diff(part)) + 1
        rules = BinRules(int(grades), MIN_GRADE_SHARE, 0, GRADES_DIFFER_AT, "falling", criterion="likelihood")
        cuts = best_cuts(self.tally.cut_at(starts), self.tally.total(), rules)
        return self.points[starts[cuts - 1]][::-1].tolist()

    def _validate_floors(self, floors: Sequence[float]) -> None:
        """Raise OptionError if `floors` are probabilities, percentages or otherwise not on the scale of the points."""
        values = np.asarray(floors, dtype=float)
        if np.isnan(values).any():
            raise OptionError("grade_floors must be numbers of points, not NaN.")
        observed_range = f"The training rows have {self.points[0]:,} to {self.points[-1]:,} points"
        if ((values >= 0) & (values <= 1)).all() and ((values > 0) & (values < 1)).any():
            equivalent = np.rint(self.scale.points(values[(values > 0) & (values < 1)])).astype(int)
            raise OptionError(
                f"grade_floors takes points, not probabilities. {observed_range}, and these probabilities "
                f"correspond to {listing(equivalent, quote=False)} points."
            )
        is_observed = (values >= self.points[0]) & (values <= self.points[-1])
        is_plausible = np.abs(self.scale.probability(values) - 0.5) < 0.5 - MIN_FLOOR_PROBABILITY
        if not (is_observed | is_plausible).any():
            raise OptionError(
                f"grade_floors takes points, and no case can be graded by {listing(floors, quote=False)}. "
                f"{observed_range}."
            )

    def grades(self, floors: Sequence[float]) -> pd.DataFrame:
        """A row per grade, best first, with its mean probability and its observed event rate.

        `rows` and `events` are observed counts, and the other figures are weighted. Under sampling weights,
        `weighted_rows` and `weighted_events` give the totals behind `event_rate`.
        """
        codes, count = grade_codes(self.points, floors), len(floors) + 1
        tally = self.tally.merged(codes, count)
        weight = np.where(tally.weight > 0, tally.weight, np.nan)
        columns = {
            "lowest_points": [*floors, -np.inf],
            "rows": tally.size,
            "share": tally.weight / tally.weight.sum(),
            "events": tally.cases[:, 1],
        }
        if self.is_weighted:
            columns |= {"weighted_rows": tally.weight, "weighted_events": tally.sums[:, 1]}
        columns |= {
            "probability": np.bincount(codes, self.tally.weight * self.scale.probability(self.points), count) / weight,
            "event_rate": tally.sums[:, 1] / weight,
        }
        return pd.DataFrame(columns, index=pd.Index(list(GRADE_NAMES[:count]), name="grade"))

    def approvals(self, costs: Costs, also: Sequence[float] = ()) -> pd.DataFrame:
        """A row per cut-off, which is the lowest points approved: from a tenth of the cases to all, and `also`."""
        approved = np.vstack([np.cumsum(self.tally.sums[::-1], axis=0)[::-1], [0, 0]])
        share = approved.sum(axis=1) / approved[0].sum()
        nearest = np.abs(share[:-1, None] - APPROVAL_SHARES).argmin(axis=0)
        cutoffs = np.unique(np.append(self.points[nearest], np.ceil(also)))[::-1].astype(np.int64)
        at = np.searchsorted(self.points, cutoffs)
        (goods, bads), (refused_goods, refused_bads) = approved[at].T, (approved[0] - approved[at]).T
        with np.errstate(invalid="ignore"):
            columns = {
                "cutoff": cutoffs,
                "probability": self.scale.probability(cutoffs),
                "approval_rate": share[at],
                "bad_rate": bads / (goods + bads),
                "bad_rate_refused": refused_bads / (refused_goods + refused_bads),
                "bads_refused": refused_bads / approved[0, 1],
                "cost": Confusion(goods, refused_goods, bads, refused_bads).cost(costs),
            }
        return pd.DataFrame(columns)

    def validate_state(self) -> None:
        """Raise StateError unless each of the ascending point totals has its outcomes."""
        require(len(self.points) and (self.points[:-1] < self.points[1:]).all(), "point totals must be ascending")
        self.tally.validate_state(len(self.points), 2)
        self.scale.validate_state()

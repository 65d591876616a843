"""The credit scorecard: supervised bins, a logit on their weight of evidence, and whole-number points."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.points import PointScale
from workbench.core.schema import Features
from workbench.core.state import require, require_edges, require_shape
from workbench.metrics.grades import GRADE_NAMES, PointCounts, grade_codes
from workbench.models.base import BinaryClassifier
from workbench.models.checks import check_choice
from workbench.models.linear.admission import (
    FALSE_DISCOVERY_RATE,
    admit_variables,
    find_screened_out_variables,
    find_weak_variables,
)
from workbench.models.linear.card_regression import CardRegression
from workbench.models.linear.reasons import compute_average_shortfalls, compute_shortfalls, rank_shortfalls
from workbench.preprocessing.binner import BLOCK_ROWS, Binning, looked_up
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.strength import MIN_IV
from workbench.preprocessing.training import Training
from workbench.stats.threads import map_blocks
from workbench.stats.top import add_and_rank

REASONS = 4
# The outputs that are empty in a row with no `predicted`.
DECISION_COLUMNS = ("grade", *(f"reason_{number}" for number in range(1, REASONS + 1)))
UNSEEN_POLICIES = ("neutral", "riskiest")


@dataclass(eq=False, repr=False)
class Scorecard(Binning, BinaryClassifier):
    """A card whose points rise as risk falls. The printed points decide the probability.

    Parameters
    ----------
    min_iv, false_discovery_rate : a variable enters with this much information value and at most this q-value; None
        turns that test off. It leaves if its coefficient has the wrong sign, or its points round to 0.
        `dropped_` gives each reason.
    use_screen : instead, variables enter if they pass the default filters of `VariableSelector`.
    keep : variables that enter anyway. If a stronger variable gives one the wrong sign, `fit` raises OptionError.
    shrinkage : how hard the slopes are pulled towards their mean. WOE puts all variables on one scale, so
        equal slopes are the natural guess. 0 is plain maximum likelihood.
    base_points, base_odds, pdo : so many points stand for these non-event odds to 1, and `pdo` more double them.
    grades : the most rating grades. Each has a significantly higher event rate than the one before.
    grade_floors : instead, the lowest points of each grade but the worst.
    unseen : the points of a value that training never had. "neutral" gives 0, and "riskiest" the variable's lowest.

    `Binning` lists the other parameters. `woe_coef_` has the slope on the WOE of each of `bins_`.
    """

    is_stable = True
    selects_columns = True

    min_iv: float = MIN_IV
    keep: Sequence[str] = ()
    shrinkage: float = 20.0
    base_points: float = PointScale.base_points
    base_odds: float = PointScale.base_odds
    pdo: float = PointScale.pdo
    grades: int = 7
    grade_floors: Sequence[float] = ()
    unseen: str = "neutral"
    false_discovery_rate: float | None = FALSE_DISCOVERY_RATE
    use_screen: bool = False

    def _fit(self, training: Training) -> None:
        check_choice(self, "unseen", UNSEEN_POLICIES)
        self.__dict__.pop("_slot_tables", None)
        self.reasons_follow_cutoff_ = True
        self.scale_ = PointScale(self.base_points, self.base_odds, self.pdo)
        variables, rejection_reasons, notes = self._admit_variables(training)
        self.notes_ += notes
        regression = CardRegression(self.bin_rules(), as_tuple(self.keep), self.shrinkage, self.scale_.factor)
        self.bins_, coefficients, drop_reasons = regression.fit(variables, training)
        self.dropped_ = drop_reasons | rejection_reasons
        self.woe_intercept_, self.woe_coef_ = float(coefficients[0]), coefficients[1:]

        exact = [-self.scale_.factor * slope * bins.woe for slope, bins in zip(self.woe_coef_, self.bins_, strict=True)]
        self.points_ = [np.rint(points).astype(np.int64) for points in exact]
        # The constant absorbs the average rounding error, so that the card stays calibrated.
        lost = sum(
            np.average(points - np.rint(points), weights=bins.tally.weight)
            for points, bins in zip(exact, self.bins_, strict=True)
        )
        self.constant_points_ = round(self.scale_.offset - self.scale_.factor * self.woe_intercept_ + lost)
        if self.unseen == "riskiest":
            for points in self.points_:
                points[-1] = points[:-1].min()
        self.counts_ = PointCounts.of(self.points(training.features), training.response, self.scale_)
        self.grade_floors_ = self.counts_.grade_floors(self.grades, as_tuple(self.grade_floors))

    def _admit_variables(self, training: Training) -> tuple[list[Bins], dict[str, str], list[str]]:
        candidates = self.find_bins(training)
        keep = as_tuple(self.keep)
        if self.use_screen:
            reasons = find_screened_out_variables(candidates, training, keep)
        else:
            reasons = find_weak_variables(candidates, training, self.min_iv, self.false_discovery_rate)
        return admit_variables(candidates, keep, reasons)

    def points(self, X: Any) -> Array:
        """Each row's total points."""
        return self._points_by_variable(X).sum(axis=1) + self.constant_points_

    def points_by_variable(self, X: Any) -> pd.DataFrame:
        """What each row's total is made of: the constant, and a column per variable."""
        table = pd.DataFrame(self._points_by_variable(X), columns=[bins.name for bins in self.bins_])
        table.insert(0, "(constant)", self.constant_points_, allow_duplicates=True)
        return table

    def grade(self, X: Any) -> pd.Categorical:
        """Each row's rating grade, from A for the safest."""
        return pd.Categorical.from_codes(
            grade_codes(self.points(X), self.grade_floors_), self.grade_names, ordered=True
        )

    @property
    def grade_names(self) -> list[str]:
        return list(GRADE_NAMES[: len(self.grade_floors_) + 1])

    def reasons(self, X: Any, lowest_approved: int | None = None) -> pd.DataFrame:
        """Per row, up to four variables that lie furthest, and at least a point, below their reference points.

        The reference is the average applicant or, if `lowest_approved` is higher, the average applicant at it.
        """
        return pd.DataFrame(self.scores(self._features(X), lowest_approved)).drop(columns="points")

    def get_reason_priorities(self, lowest_approved: int | None) -> list[Array]:
        """Return, per variable and bin, its priority as a reason under this cut-off; see `rank_shortfalls`."""
        weights = [bins.tally.weight for bins in self.bins_]
        if not self.reasons_follow_cutoff_:
            return rank_shortfalls(compute_average_shortfalls(self.points_, weights))
        required_total = None if lowest_approved is None else lowest_approved - self.constant_points_
        return rank_shortfalls(compute_shortfalls(self.points_, weights, required_total))

    @cached_property
    def _slot_tables(self) -> dict[int | None, tuple[list[Array], pd.CategoricalDtype]]:
        """By cut-off: the points and the priority of each variable's slots, and the dtype of the reasons."""
        return {}

    def scores(self, features: Features, lowest_approved: int | None = None) -> dict[str, Any]:
        """The columns `points` and `reason_1` to `reason_4`."""
        if lowest_approved not in self._slot_tables:
            rows_by_variable = zip(self.bins_, self.points_, self.get_reason_priorities(lowest_approved), strict=True)
            self._slot_tables[lowest_approved] = (
                [np.array(table_rows)[:, bins.bin_of_slot].copy() for bins, *table_rows in rows_by_variable],
                pd.CategoricalDtype(["", *(bins.name for bins in self.bins_)]),
            )
        tables, names = self._slot_tables[lowest_approved]
        points, worst = np.full(len(features), self.constant_points_), np.zeros((len(features), REASONS), np.int64)

        def fill(rows: slice) -> None:
            for bins, table in zip(self.bins_, tables, strict=True):
                add_and_rank(bins.slots(features.column(bins.name)[rows]), table, points[rows], worst[rows])
            worst[rows] %= len(tables) + 1

        map_blocks(fill, len(features), BLOCK_ROWS)
        reasons = (pd.Categorical.from_codes(codes, dtype=names, validate=False) for codes in worst.T)
        return {"points": points} | {f"reason_{number}": reason for number, reason in enumerate(reasons, 1)}

    def _points_by_variable(self, X: Any) -> Array:
        features = self._features(X)
        table = np.empty((len(features), len(self.bins_)), dtype=np.int64, order="F")
        return looked_up(list(zip(self.bins_, self.points_, strict=True)), features, out=table)

    def _predict(self, features: Features) -> Array:
        return self.scale_.probability(self.points(features))

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """The card: the constant, then a row per bin. A value in no bin gets 0 points, unless a row says otherwise."""
        tables = [pd.DataFrame({"variable": ["(constant)"], "bin": [""], "points": [self.constant_points_]})]
        for bins, points in zip(self.bins_, self.points_, strict=True):
            tables.append(bins.table().assign(variable=bins.name, points=points[:-1]))
            if points[-1] or bins.list_unseen_codes():
                tables.append(pd.DataFrame({"variable": [bins.name], "bin": bins.labels()[-1:], "points": points[-1:]}))
        return pd.concat(tables, ignore_index=True)

    @property
    def feature_importances_(self) -> Array:
        """Per input column, the standard deviation of its points in the training rows, scaled to sum to 1."""
        stds = np.zeros(len(self.schema_))
        for bins, points in zip(self.bins_, self.points_, strict=True):
            stds[self.schema_.positions[bins.name]] = np.sqrt(np.cov(points, aweights=bins.tally.weight, ddof=0))
        return stds / (stds.sum() or 1)

    def get_bins(self) -> list[Bins]:
        return self.bins_

    def get_used_columns(self) -> set[str]:
        return {bins.name for bins in self.bins_}

    def get_drop_reasons(self) -> dict[str, str]:
        return self.dropped_

    def validate_state(self) -> None:
        super().validate_state()
        self.scale_.validate_state()
        self.counts_.validate_state()
        require(len(self.points_) == len(self.bins_) == len(self.woe_coef_), "each variable must have its points")
        for bins, points in zip(self.bins_, self.points_, strict=True):
            bins.validate_state(self.schema_, 2)
            require_shape("a variable's points", points, len(bins.tally))
            require(bins.tally.weight.min() >= 0 and bins.tally.weight.any(), "a variable's bins must have weight")
        require(len(self.grade_floors_) < len(GRADE_NAMES), "a scorecard has too many grades")
        require_edges("the negated grade floors", -np.array(self.grade_floors_, dtype=float))

"""Bagging (Breiman, 1996): the average of one learner's fits to bootstrap samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import UndefinedMeasureError
from workbench.core.schema import Features
from workbench.metrics.registry import RANKED_BY
from workbench.models.base import Classifier, Regressor
from workbench.models.checks import check_choice, check_range
from workbench.models.ensembles.base import EnsembleEstimator
from workbench.models.ensembles.members import Members, members_of
from workbench.models.losses import CaseLoss, flat, size_curve, smallest_good
from workbench.models.trees.estimators import TreeClassifier, TreeRegressor
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.draws import draw, replicate_seeds
from workbench.stats.threads import blocks, thread_map

MAX_MEMBERS = 100_000
# The members still see every row between them, and their size stops growing with the table.
MAX_SAMPLES = 200_000
# The out-of-bag loss is measured after each batch of members.
BATCH = 10
# With `early_stopping`, the fewest members win whose loss is within this share of the lowest.
TOLERANCE = 0.002


class Bagged(EnsembleEstimator):
    n_estimators: int
    max_samples: int
    early_stopping: bool
    random_state: int | None

    def _members(self, training: Training) -> Members:
        raise NotImplementedError

    def _member(self, members: Members, cases: Array, seed: int) -> Any:
        return members.fit(cases, seed)

    def _fit(self, training: Training) -> None:
        self._bag(training.canonical())

    def _bag(self, training: Training) -> tuple[Array, CaseLoss] | None:
        """Fit the members. Returns the out-of-bag values and their rows, if there are any."""
        check_range(self, "n_estimators", low=1, high=MAX_MEMBERS, whole=True)
        check_range(self, "max_samples", low=100, whole=True)
        if (drawn := self.max_samples / len(training)) < 1:
            self.notes_.append(f"Each member drew about {self.max_samples:,} of the rows (max_samples).")
        members, judge = self._members(training), CaseLoss.of(training, training.whole_cases)

        def fit(seed: np.uint64) -> tuple[Any, Array | None, Array, Array, Array]:
            cases, left_out = _bootstrap(training, seed, drawn)
            member, unseen = self._member(members, cases, int(seed) % 2**32), np.flatnonzero(left_out[judge.rows])
            values = members.reader(judge.rows[unseen])(member) if len(unseen) else np.empty((0, members.width))
            return members.lean(member), members.gains(member), unseen, left_out[judge.rows[unseen]], values

        seeds = replicate_seeds(self.random_state, int(self.n_estimators))
        fitted, gains, stages = list[Any](), list[Array | None](), {}
        totals, shares = np.zeros((len(judge.rows), members.width)), np.zeros(len(judge.rows))
        for batch in blocks(len(seeds), max(BATCH, len(seeds) // 20)):
            for member, gain, unseen, share, values in thread_map(fit, seeds[batch], rows=5 * len(training)):
                fitted.append(member)
                gains.append(gain)
                totals[unseen] += share[:, None] * values
                shares[unseen] += share
            if (covered := shares > 1e-9).any():
                stages[batch.stop] = totals[covered] / shares[covered, None], judge.only(covered)
        size = len(fitted)
        if stages:
            losses = np.array([loss(values) for values, loss in stages.values()])
            best = smallest_good(losses, TOLERANCE) if self.early_stopping else len(losses) - 1
            self.curve_, size = (
                size_curve("members", list(stages), judge.measure, best, out_of_bag=losses),
                list(stages)[best],
            )
            self.oob_score_ = _ranking_measure(training, *stages[size])
        self.tuned_ = {"n_estimators": size} if self.early_stopping else {}
        self.committee_ = members.committee(fitted[:size], np.full(size, 1 / size))
        if known := [gain for gain in gains[:size] if gain is not None]:
            self.gains_ = np.sum(known, axis=0)
        return stages.get(size)

    def _predict(self, features: Features) -> Array:
        values = flat(self.committee_.total(features))
        return np.clip(values.round(14), 0, 1) if self.labels_ else values

    def std_error(self, X: Any) -> Array:
        """The standard deviation of the members' predictions: the bootstrap standard error of one fit's."""
        features, count = self._features(X), len(self.committee_)
        mean = self.committee_.total(features)
        squares = sum((values - mean) ** 2 for values in self.committee_.each(features))
        return flat(np.sqrt(squares / (count - 1 or np.nan)))

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """The importances, or where the members have none the out-of-bag loss by size."""
        return self.importances().to_frame() if hasattr(self, "gains_") else getattr(self, "curve_", pd.DataFrame())


def _bootstrap(training: Training, seed: np.uint64, share: float) -> tuple[Array, Array]:
    """How many cases each row gives, and the share of its own cases that are left out. A group is drawn whole."""
    cases, counts = training.whole_cases, training.sample.outcomes.count
    if training.groups is not None:
        group = np.unique(training.groups, return_inverse=True)[1]
        picks = draw(int(group.max()) + 1, seed, None, share)[group]
        return picks * cases, 1.0 * (picks == 0)
    picks = draw(len(training), seed, counts, share)
    return picks, 1.0 * (picks == 0) if counts is None else (1 - 1 / cases) ** picks


def _ranking_measure(training: Training, values: Array, loss: CaseLoss) -> float:
    try:
        return loss.value(values, RANKED_BY[training.sample.outcomes.target.kind])
    except UndefinedMeasureError:
        return np.nan


@dataclass(eq=False, repr=False)
class _Bagging(Bagged):
    """
    Parameters
    ----------
    estimator : any estimator; by default an unpruned tree.
    n_estimators : the bootstrap samples. With `early_stopping`, the most; the out-of-bag loss then chooses.
    max_samples : above this many distinct rows, each sample is only about so large.

    `oob_score_` is the out-of-bag AUC, log loss or RMSE, and `curve_` the loss by size.
    """

    estimator: Any = None
    n_estimators: int = 30
    early_stopping: bool = False
    max_samples: int = MAX_SAMPLES
    random_state: int | None = 0

    def _members(self, training: Training) -> Members:
        tree = TreeClassifier if training.classes else TreeRegressor
        return members_of(
            tree(pruning="none", min_samples_leaf=5) if self.estimator is None else self.estimator, training
        )


@dataclass(eq=False, repr=False)
class BaggingClassifier(_Bagging, Classifier):
    """`combine` is "average" for the mean probability, or "vote" for the share of members that forecast each class."""

    combine: str = "average"

    def _member(self, members: Members, cases: Array, seed: int) -> Any:
        check_choice(self, "combine", ("average", "vote"))
        member = members.fit(cases, seed)
        return members.voting(member) if self.combine == "vote" else member


class BaggingRegressor(_Bagging, Regressor):
    """The mean of the members' predictions."""

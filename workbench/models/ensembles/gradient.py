"""Stochastic gradient boosting (Friedman, 2002), with Newton steps in the leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError, unknown
from workbench.core.schema import Features
from workbench.core.seeds import stream
from workbench.core.state import require_shape
from workbench.models.base import Classifier, Regressor
from workbench.models.calibration import probabilities
from workbench.models.checks import check_range
from workbench.models.ensembles.bagging import MAX_MEMBERS
from workbench.models.ensembles.base import EnsembleEstimator
from workbench.models.ensembles.committee import Committee
from workbench.models.ensembles.stopping import best_round
from workbench.models.losses import TOO_FEW_TO_TUNE, CaseLoss
from workbench.models.trees.coded import CodedRows
from workbench.preprocessing.coding import MOST_BINS
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.threads import thread_map
from workbench.stats.trees.gradients import fill_gradients
from workbench.stats.trees.growing import Grower
from workbench.stats.trees.layout import TOTAL, WEIGHT, Rules
from workbench.stats.trees.tree import Tree

# Two trees that start from the same predictions take twice the step, which is safe only for short steps.
MAX_PAIRED_RATE = 0.2
CHECK_EVERY, PATIENCE, UNTUNED_ROUNDS = 4, 20, 100
LEVEL_RIDGE, LEAST_COLUMNS = 10.0, 8


@dataclass(eq=False, repr=False)
class _GradientBoosting(EnsembleEstimator):
    """
    Parameters
    ----------
    n_estimators : the rounds, each a tree or with many classes one per class. With `early_stopping`, the most:
        held-out rows choose how many, and the model is then fitted to all rows.
    subsample : the share of the cases that a round sees. At 0.5 or less, two rounds take different cases at once.
    max_features : the share of the inputs that a round sees, or at least 8.
    max_leaf_nodes : by default it grows with the cases, from 4 to 31.
    l2_regularization : added to a leaf's curvature, which shrinks the steps of small leaves.
    increasing, decreasing : the inputs with which the prediction must never fall, or never rise.
    max_bins : the cuts tried per number; by default one per 16 cases, from 32 to 254.
    """

    n_estimators: int = 1000
    learning_rate: float = 0.1
    subsample: float = 0.5
    max_features: float = 0.5
    max_leaf_nodes: int | None = None
    max_depth: int | None = None
    min_samples_leaf: int = 10
    l2_regularization: float = 1.0
    increasing: Sequence[str] = ()
    decreasing: Sequence[str] = ()
    early_stopping: bool = True
    max_bins: int | None = None
    random_state: int | None = 0

    def _fit(self, training: Training) -> None:
        check_range(self, "n_estimators", low=1, high=MAX_MEMBERS, whole=True)
        check_range(self, "max_leaf_nodes", "max_depth", "min_samples_leaf", low=1, whole=True)
        check_range(self, "learning_rate", "subsample", "max_features", high=1, above=True)
        check_range(self, "max_bins", low=2, high=MOST_BINS, whole=True)
        check_range(self, "l2_regularization")
        training = training.canonical()
        coded = CodedRows.of(training, self.max_bins or np.clip(training.whole_cases.sum() / 16, 32, MOST_BINS))
        rules = coded.rules(
            signs=self._signs(training),
            max_leaves=self.max_leaf_nodes
            or (None if self.max_depth else np.clip(coded.cases.sum() ** 0.5 / 8, 4, 31)),
            max_depth=self.max_depth,
            min_cases=self.min_samples_leaf,
            ridge=self.l2_regularization,
            level_ridge=LEVEL_RIDGE,
        )
        rounds = self._tuned_rounds(coded, rules) if self.early_stopping else int(self.n_estimators)
        run = _Run(self, coded, rules, coded.cases)
        trees = [tree for step in run.steps(rounds) for tree in step]
        self.start_, self.committee_ = (
            run.start,
            Committee([t.bare() for t in trees], np.ones(len(trees)), len(run.start), coded.coder),
        )
        self.gains_ = sum((tree.gain_by_column(len(self.schema_)) for tree in trees), np.zeros(len(self.schema_)))

    def _signs(self, training: Training) -> Array:
        signs, schema = np.zeros(len(self.schema_), np.int64), self.schema_
        for sign, name in [
            (s, n) for s, names in ((1, self.increasing), (-1, self.decreasing)) for n in as_tuple(names)
        ]:
            if name not in schema.positions:
                raise unknown("input", name, schema.names, "increasing" if sign > 0 else "decreasing")
            if training.classes > 2 or schema.columns[schema.positions[name]].is_category:
                raise OptionError(
                    f"A direction for {name!r} needs a numeric input, and a number or two classes to predict."
                )
            if signs[schema.positions[name]] == -sign:
                raise OptionError(f"{name!r} cannot be both increasing and decreasing.")
            signs[schema.positions[name]] = sign
        return signs

    def _tuned_rounds(self, coded: CodedRows, rules: Rules) -> int:
        training = coded.training
        if not (splits := training.splits(self.random_state, several=training.classes <= 5)):
            self.notes_.append(TOO_FEW_TO_TUNE)
            return min(int(self.n_estimators), UNTUNED_ROUNDS)

        def losses(train: Array, judge: CaseLoss) -> Iterator[tuple[int, float]]:
            run, rounds = _Run(self, coded, rules, train), 0
            for step in run.steps(int(self.n_estimators)):
                rounds += len(step) // len(run.start)
                if rounds % CHECK_EVERY == 0 or rounds == self.n_estimators:
                    yield rounds, judge(run.means[:, judge.rows].T)

        trials = [(train, CaseLoss.of(training, test)) for train, test in map(training.case_parts, splits)]
        stop = best_round([losses(*trial) for trial in trials], trials[0][1].measure, PATIENCE)
        self.curve_, self.tuned_ = stop.curve, {"n_estimators": stop.rounds}
        return stop.rounds

    def _predict(self, features: Features) -> Array:
        totals = self.committee_.total(features) + self.start_
        return probabilities(totals) if self.labels_ else totals[:, 0]

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        return self.importances().to_frame()

    def validate_state(self) -> None:
        super().validate_state()
        require_shape("the intercepts", self.start_, self.committee_.width)


class _Run:
    """Boosting on some cases of each row. It keeps the predictions of all rows, a row of `means` per output."""

    def __init__(self, settings: _GradientBoosting, coded: CodedRows, rules: Rules, cases: Array) -> None:
        self.settings, self.coded, self.rules, self.cases = settings, coded, rules, cases
        y, classes, weight = coded.training.y, coded.training.classes, cases * coded.case_weight
        self.targets = (y == np.arange(classes)[:, None] if classes > 2 else y[None]).astype(float)
        shares = (self.targets @ weight + 1e-9 * bool(classes)) / weight.sum()
        self.start = (
            np.log(shares) if classes > 2 else special.logit(np.minimum(shares, 1 - 1e-9)) if classes else shares
        )
        self.together = 2 if settings.subsample <= 0.5 and settings.learning_rate <= MAX_PAIRED_RATE else 1
        self.growers = [(Grower(coded.table, rules), np.empty((len(y), 4))) for _ in range(self.together)]
        self.random, self.totals = stream(settings.random_state, "boosting"), np.repeat(self.start[:, None], len(y), 1)
        self._whole = bool(cases.max() <= 1)
        self._update_means()

    def _update_means(self) -> None:
        classes, totals = self.coded.training.classes, self.totals
        if classes == 2:
            with np.errstate(over="ignore"):
                self.means = 1 / (1 + np.exp(-totals))
        else:
            self.means = special.softmax(totals, axis=0) if classes else totals.copy()

    def steps(self, rounds: int) -> Iterator[list[Tree]]:
        for done in range(0, rounds, self.together):
            count = min(self.together, rounds - done)
            jobs = zip(self.growers, self._samples(count), self._banned(count), strict=False)
            found = thread_map(lambda job: self._round(*job[0], *job[1:]), jobs, rows=len(self.cases))
            for _, change in found:
                self.totals += change
            self._update_means()
            yield [tree for trees, _ in found for tree in trees]

    def _samples(self, count: int) -> list[Array]:
        share = self.settings.subsample
        if self._whole:
            turn = (self.random.random(len(self.cases), np.float32) / np.float32(share)).astype(np.int32)
            return [self.cases * (turn == number) for number in range(count)]
        first = self.random.binomial(self.cases.astype(np.int64), share)
        if count == 1:
            return [1.0 * first]
        return [1.0 * first, 1.0 * self.random.binomial((self.cases - first).astype(np.int64), share / (1 - share))]

    def _banned(self, count: int) -> list[Array]:
        columns = len(self.rules.banned)
        kept = max(round(self.settings.max_features * columns), LEAST_COLUMNS)
        return [
            1 * (self.random.permutation(columns) >= kept) if kept < columns else self.rules.banned
            for _ in range(count)
        ]

    def _round(self, grower: Grower, amounts: Array, cases: Array, banned: Array) -> tuple[list[Tree], Array]:
        coded, rows, classes = self.coded, np.flatnonzero(cases > 0), self.coded.training.classes
        rate = self.settings.learning_rate * (1 - 1 / classes if classes > 2 else 1)
        trees, change = [], np.zeros_like(self.totals)
        for targets, means, own in zip(self.targets, self.means, change, strict=True):
            fill_gradients(rows, cases, coded.case_weight, targets, means, classes > 0, amounts)
            tree = grower(rows, amounts, coded.labels, banned=banned)
            tree = replace(
                tree, values=rate * tree.sums[:, TOTAL, None] / (tree.sums[:, WEIGHT, None] + self.rules.ridge + 1e-300)
            )
            trees.append(tree.in_order(self.rules.signs) if self.rules.signs.any() else tree)
            trees[-1].add_to(own[:, None], coded.table.by_row)
        return trees, change


@dataclass(eq=False, repr=False)
class GradientBoostingClassifier(_GradientBoosting, Classifier):
    """Boosted trees under log loss."""


class GradientBoostingRegressor(_GradientBoosting, Regressor):
    """Boosted trees under squared error."""

"""Many classes from a learner that knows only two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.core.state import require
from workbench.models.base import Classifier
from workbench.models.checks import check_choice
from workbench.models.fitted import Fitted
from workbench.models.linear.logit import Logit
from workbench.models.predict_function import Predicts, collect_used_columns, count_outputs
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.threads import thread_map

LEAST_PROBABILITY = 1e-12


@dataclass(eq=False, repr=False)
class _Contests(Classifier):
    estimator: Any = None
    random_state: int | None = 0

    def _contest(self, training: Training, rows: Array | None, code: int, against: str) -> Fitted:
        own = training if rows is None else training.take(rows)
        own = own.predicting(1 * (own.y == code), (against, self.labels_[code]))
        estimator = Logit() if self.estimator is None else clone(self.estimator)
        return Fitted.of(estimator, replace(own, costs=None), self.random_state)

    def _keep(self, names: list[str], members: list[Fitted]) -> None:
        self.members_ = dict(zip(names, members, strict=True))
        self.notes_ += list(dict.fromkeys(note for member in members for note in member.notes))

    def _chances(self, features: Features) -> Array:
        found = np.column_stack([member(features) for member in self.members_.values()])
        return np.clip(found, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """Each member's own table, or just their names."""
        inner = {name: member.inner for name, member in self.members_.items()}
        tables = {
            name: one.summary() if hasattr(one, "summary") else pd.DataFrame(index=[0]) for name, one in inner.items()
        }
        table = pd.concat(tables, names=["contest"])
        return table.droplevel(1) if table.index.names[1] is None else table

    def get_members(self) -> Sequence[Predicts]:
        return list(self.members_.values())

    def get_used_columns(self) -> set[str]:
        return collect_used_columns(self.get_members())

    def _count_members(self) -> int:
        return count_outputs(len(self.labels_))

    def validate_state(self) -> None:
        super().validate_state()
        require(len(self.members_) == self._count_members(), "the number of members differs from that of the classes")
        for member in self.get_members():
            member.validate_state(self.schema_, 2)


class OneVersusAll(_Contests):
    """`estimator`, by default a logit, for each class against the rest. The probabilities are scaled to sum to 1."""

    def _fit(self, training: Training) -> None:
        codes = range(training.classes == 2, training.classes)
        members = thread_map(lambda code: self._contest(training, None, code, "the rest"), codes, rows=len(training))
        self._keep([f"{self.labels_[code]} against the rest" for code in codes], members)

    def _predict(self, features: Features) -> Array:
        chances = self._chances(features)
        return chances[:, 0] if chances.shape[1] == 1 else chances / chances.sum(axis=1, keepdims=True)


@dataclass(eq=False, repr=False)
class OneVersusOne(_Contests):
    """`estimator`, by default a logit, for each pair of classes.

    A "weighted" `vote` couples the pairs' probabilities (Price and colleagues, 1995). A "plain" one gives each class's
    share of the wins, and the weighted vote only breaks ties.
    """

    vote: str = "weighted"

    def _fit(self, training: Training) -> None:
        check_choice(self, "vote", ("weighted", "plain"))
        pairs = list(combinations(range(training.classes), 2))

        def fit(pair: tuple[int, int]) -> Fitted:
            return self._contest(training, np.flatnonzero(np.isin(training.y, pair)), pair[1], self.labels_[pair[0]])

        names = [f"{self.labels_[second]} against {self.labels_[first]}" for first, second in pairs]
        self._keep(names, thread_map(fit, pairs, rows=len(training)))

    def _predict(self, features: Features) -> Array:
        chances, classes = self._chances(features), len(self.labels_)
        first, second = (np.eye(classes)[list(side)] for side in zip(*combinations(range(classes), 2), strict=True))
        odds = chances / (1 - chances)
        shares = 1 / (1 + odds @ first + (1 / odds) @ second)
        if self.vote == "plain":
            shares = (chances > 0.5) @ second + (chances <= 0.5) @ first + shares / 2
        return shares / shares.sum(axis=1, keepdims=True)

    def _count_members(self) -> int:
        return math.comb(len(self.labels_), 2)

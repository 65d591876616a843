"""Fitting one base learner many times to the same rows, under other counts and weights."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from workbench.core.arrays import Array
from workbench.core.schema import Features, Schema
from workbench.core.state import require_shape
from workbench.models.ensembles.committee import Committee
from workbench.models.fitted import Fitted
from workbench.models.outside import takes_weights
from workbench.models.predict_function import Predicts, count_outputs
from workbench.models.trees.growth import Growth, coded_rows
from workbench.models.trees.settings import TreeSettings
from workbench.models.trees.sizing import needs_tuning, pruned_by_rule
from workbench.preprocessing.training import Training
from workbench.stats.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class Constant(Predicts):
    """Stands in where a sample has only one outcome."""

    values: Array

    def __call__(self, features: Features) -> Array:
        return np.tile(self.values, (len(features), 1))

    def validate_state(self, schema: Schema, class_count: int) -> None:
        require_shape("a constant's values", self.values, count_outputs(class_count))


@dataclass(frozen=True, eq=False)
class Vote(Predicts):
    member: Predicts

    def __call__(self, features: Features) -> Array:
        return votes(self.member(features).reshape(len(features), -1))

    def get_members(self) -> Sequence[Predicts]:
        return [self.member]


def votes(values: Array) -> Array:
    """1 for the likeliest class, and 0 for the others."""
    values = values.round(12)
    return 1.0 * (values > 0.5) if values.shape[1] == 1 else np.eye(values.shape[1])[values.argmax(axis=1)]


class Members:
    """Any estimator. `emphasis` multiplies the weight of each case."""

    def __init__(self, estimator: Any, training: Training) -> None:
        self.estimator, self.training = estimator, training
        self.width = training.classes if training.classes > 2 else 1

    def fit(self, cases: Array, seed: int, emphasis: Array | None = None) -> Any:
        training, known = self.training, self.training.sample.outcomes
        weight: Array = training.weight / training.whole_cases * cases
        if emphasis is not None:
            weight = weight * emphasis
            if not takes_weights(self.estimator, known):
                weight = cases = (
                    np.random.default_rng(seed).multinomial(round(cases.sum()), weight / weight.sum()) * 1.0
                )
        weight = weight * (cases.sum() / weight.sum())
        # Tuning must not train on one copy of a redrawn row and validate on another.
        groups = known.groups_or_rows if np.any(cases > training.whole_cases) else training.groups
        counts = None if np.allclose(weight, cases) else cases
        rows = replace(
            training, sample_weight=cases if counts is None else weight, counts=counts, groups=groups, validation=None
        )
        rows = rows.take(np.flatnonzero(weight))
        if not rows.varies:
            return Constant(np.eye(self.width)[rows.y[0]] if self.width > 1 else rows.y[:1].astype(float))
        estimator = clone(self.estimator)
        seeds = [name for name in estimator.get_params() if name.endswith("random_state")]
        return Fitted.of(estimator.set_params(**dict.fromkeys(seeds, seed % 2**32)), rows, seed % 2**32)

    def reader(self, rows: Array) -> Callable[[Any], Array]:
        """Gives any member's values for these training rows."""
        features = self.training.features.take(rows)
        return lambda member: member(features).reshape(len(rows), self.width)

    def voting(self, member: Any) -> Any:
        return Vote(member)

    def gains(self, member: Any) -> Array | None:
        return getattr(getattr(getattr(member, "member", member), "estimator", None), "gains_", None)

    def lean(self, member: Any) -> Any:
        """Only what predicting needs."""
        return member

    def committee(self, members: list[Any], weights: Array) -> Committee:
        return Committee(members, weights, self.width)


class TreeMembers(Members):
    """A built-in tree that does not tune itself. The table is coded once for all."""

    def __init__(self, estimator: Any, training: Training) -> None:
        super().__init__(estimator, training)
        self.coded, self._local = coded_rows(training, estimator), threading.local()

    def fit(self, cases: Array, seed: int, emphasis: Array | None = None) -> Tree:
        if not hasattr(self._local, "growth"):
            self._local.growth = Growth(self.coded, self.estimator)
        return pruned_by_rule(self._local.growth(self.coded.amounts(cases, emphasis), seed), self._local.growth)

    def reader(self, rows: Array) -> Callable[[Tree], Array]:
        codes = self.coded.table.by_row.take(rows, axis=0)
        return lambda tree: tree.values.take(tree.leaves(codes), axis=0)

    def voting(self, member: Tree) -> Tree:
        return replace(member, values=votes(member.values))

    def gains(self, member: Tree) -> Array:
        return member.gain_by_column(len(self.coded.coder.schema))

    def lean(self, member: Tree) -> Tree:
        return member.bare()

    def committee(self, members: list[Tree], weights: Array) -> Committee:
        return Committee(members, weights, self.width, self.coded.coder)


def members_of(estimator: Any, training: Training) -> Members:
    shares = isinstance(estimator, TreeSettings) and getattr(estimator, "leaf", "mean") == "mean"
    return (TreeMembers if shares and not needs_tuning(estimator, training.classes) else Members)(estimator, training)

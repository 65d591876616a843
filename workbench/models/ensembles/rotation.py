"""Rotation forests (Rodríguez, Kuncheva and Alonso, 2006)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from workbench.core.arrays import Array
from workbench.core.schema import Column, Features, Schema
from workbench.core.state import require, require_shape
from workbench.models.base import Classifier, Regressor
from workbench.models.checks import check_range
from workbench.models.ensembles.committee import Committee
from workbench.models.ensembles.forest import Forest
from workbench.models.ensembles.members import Members, TreeMembers
from workbench.models.predict_function import Predicts
from workbench.models.trees.estimators import TreeClassifier, TreeRegressor
from workbench.preprocessing.design import Design
from workbench.preprocessing.training import Training
from workbench.stats.threads import map_blocks

PCA_SHARE, MAX_PCA_ROWS = 0.75, 2000
# Unclipped, one long tail would set the direction of its whole group.
MAX_Z = 5.0
BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Rotation:
    design: Design
    axes: Array
    schema: Schema

    @cached_property
    def _blocks(self) -> sparse.csr_array:
        """Each axis mixes only its own few terms."""
        return sparse.csr_array(self.axes.T)

    def of_scores(self, scores: Array) -> Features:
        # Rounding keeps equal rows equal, in whatever order a product adds up.
        rotated = self._blocks @ scores.T
        return Features(rotated.round(9, out=rotated).T, self.schema)


@dataclass(frozen=True, eq=False)
class RotatedTree(Predicts):
    """A tree on rotated inputs. It has no column names, so its forest reports the used columns."""

    rotation: Rotation
    tree: Committee

    def __call__(self, features: Features) -> Array:
        def block(rows: slice) -> Array:
            scores = _scores(self.rotation.design, features.part(rows))
            return self.tree.total(self.rotation.of_scores(scores))

        return np.vstack([np.empty((0, self.tree.width)), *map_blocks(block, len(features), BLOCK_ROWS)])

    def validate_state(self, schema: Schema, class_count: int) -> None:
        rotation = self.rotation
        term_count = len(rotation.design)
        rotation.design.validate_state(schema)
        require_shape("a rotation's axes", rotation.axes, term_count, term_count)
        require(len(rotation.schema) == term_count, "a rotation must have a column for each axis")
        require(not any(column.is_category for column in rotation.schema), "a rotation's axes must be numbers")
        self.tree.validate_state(rotation.schema, class_count)


def _scores(design: Design, features: Features) -> Array:
    scores = design.matrix(features)
    return np.clip(scores, -MAX_Z, MAX_Z, out=scores)


class RotatedMembers(Members):
    def __init__(self, tree: Any, training: Training, group_size: int) -> None:
        super().__init__(tree, training)
        self.design, self.group_size = Design.of(training.features, training.weight, drop_first=False), group_size
        self.schema = Schema(tuple(Column(f"axis {number}") for number in range(len(self.design))))

    def fit(self, cases: Array, seed: int, emphasis: Array | None = None) -> RotatedTree:
        random, terms = np.random.default_rng(seed), len(self.design)
        drawn, cases = self.training.take(np.flatnonzero(cases)), cases[cases > 0]
        weight, scores = drawn.weight / drawn.whole_cases * cases, _scores(self.design, drawn.features)
        rows = random.choice(len(cases), min(int(PCA_SHARE * cases.sum()) + 2, MAX_PCA_ROWS), p=weight / weight.sum())
        axes, sample = np.zeros((terms, terms)), scores[rows] - scores[rows].mean(axis=0)
        for group in np.array_split(random.permutation(terms), max(round(terms / self.group_size), 1)):
            axes[np.ix_(group, group)] = np.linalg.eigh((sample[:, group].T @ sample[:, group]).round(6))[1]
        rotation = Rotation(self.design, axes, self.schema)
        grower = TreeMembers(self.estimator, replace(drawn, features=rotation.of_scores(scores)))
        return RotatedTree(rotation, grower.committee([grower.fit(cases, seed).bare()], np.ones(1)))


@dataclass(eq=False, repr=False)
class _RotationForest(Forest):
    """
    Parameters
    ----------
    n_estimators : the trees. With `early_stopping`, the most; the out-of-bag loss then chooses.
    group_size : the z-scored terms in each principal component analysis.
    max_samples : above this many distinct rows, each tree's sample is only about so large.
    min_samples_leaf, smoothing : as for one tree.
    """

    n_estimators: int = 30
    group_size: int = 3
    min_samples_leaf: float | None = 5
    smoothing: float | None = 20.0
    early_stopping: bool = False
    max_samples: int = 50_000
    n_jobs: int | None = None
    random_state: int | None = 0

    def _members(self, training: Training) -> Members:
        check_range(self, "group_size", low=1, whole=True)
        kind = TreeClassifier if training.classes else TreeRegressor
        tree = kind(pruning="none", min_samples_leaf=self.min_samples_leaf, smoothing=self.smoothing, max_bins=64)
        return RotatedMembers(tree, training, self.group_size)

    def get_used_columns(self) -> set[str]:
        """Return the names of all columns, which the rotations mix."""
        return set(self.schema_.names)


@dataclass(eq=False, repr=False)
class RotationForestClassifier(_RotationForest, Classifier):
    """Each tree grows on its own bootstrap sample, and on the principal components of random groups of inputs."""


class RotationForestRegressor(_RotationForest, Regressor):
    """Each tree grows on its own bootstrap sample, and on the principal components of random groups of inputs."""

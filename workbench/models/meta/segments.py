"""Ways to divide rows into segments. Each gives a row its segment's number, or one past the last for none."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import unknown
from workbench.core.schema import Features, Schema
from workbench.core.state import require, require_shape
from workbench.models.trees.estimators import TreeClassifier, TreeRegressor
from workbench.models.trees.rules import RuleSet
from workbench.preprocessing.bin_choices import BinChoice
from workbench.preprocessing.binning import fit_bins
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.design import Design
from workbench.preprocessing.training import Training
from workbench.stats.bin_search import BinRules
from workbench.stats.clusters import cluster_centres, nearest

# Unclipped, a long tail or a rare level would take a whole cluster for a handful of rows.
MAX_Z = 3.0
MAX_CLUSTER_ROWS = 50_000


class Segments(Protocol):
    def labels(self) -> list[str]: ...

    def __call__(self, features: Features) -> Array: ...

    def get_used_columns(self, schema: Schema) -> set[str]: ...

    def validate_state(self, schema: Schema, class_count: int) -> None: ...


@dataclass(frozen=True, eq=False)
class ColumnSegments:
    """A category's levels, or a number's quantiles or given edges."""

    bins: Bins

    @classmethod
    def of(cls, training: Training, name: str, count: int, choice: BinChoice) -> ColumnSegments:
        schema = training.features.schema
        if name not in schema.positions:
            raise unknown("input", name, schema.names, "the column to segment by")
        column, rules = schema.columns[schema.positions[name]], BinRules(count, 0, method="quantile")
        return cls(fit_bins(column, training.features.column(name), training.response, rules, choice))

    def labels(self) -> list[str]:
        return [f"{self.bins.name}: {label}" for label in self.bins.labels()[:-1]]

    def __call__(self, features: Features) -> Array:
        return self.bins.look_up(np.arange(self.bins.count + 1), features.column(self.bins.name))

    def get_used_columns(self, schema: Schema) -> set[str]:
        return {self.bins.name}

    def validate_state(self, schema: Schema, class_count: int) -> None:
        self.bins.validate_state(schema, class_count)


@dataclass(frozen=True, eq=False)
class TreeSegments:
    """The leaves of a small tree."""

    rules: RuleSet

    @classmethod
    def of(cls, training: Training, count: int, least: int) -> TreeSegments:
        tree = TreeClassifier if training.classes else TreeRegressor
        return cls(
            tree(pruning="none", max_leaf_nodes=count, min_samples_leaf=max(least, 1)).fit_rows(training).rules()
        )

    def labels(self) -> list[str]:
        return self.rules.texts()

    def __call__(self, features: Features) -> Array:
        return self.rules.matches(features)

    def get_used_columns(self, schema: Schema) -> set[str]:
        return self.rules.get_used_columns()

    def validate_state(self, schema: Schema, class_count: int) -> None:
        self.rules.validate_state(schema, class_count)


@dataclass(frozen=True, eq=False)
class ClusterSegments:
    design: Design
    centres: Array

    @classmethod
    def of(cls, training: Training, count: int, *, as_map: bool) -> ClusterSegments:
        design = Design.of(training.features, training.weight, drop_first=False)
        if len(design) == 0:
            return cls(design, np.empty((1, 0)))
        training = training.thinned(MAX_CLUSTER_ROWS)
        return cls(design, cluster_centres(_scores(design, training.features), training.weight, count, as_map=as_map))

    def labels(self) -> list[str]:
        """Each cluster by the three terms in which it stands out most."""
        names, labels = self.design.names, []
        for number, centre in enumerate(self.centres, 1):
            terms = np.argsort(-np.abs(centre).round(9), kind="stable")[:3]
            labels.append(f"{number}: " + ", ".join(f"{'high' if centre[t] > 0 else 'low'} {names[t]}" for t in terms))
        return labels

    def __call__(self, features: Features) -> Array:
        return nearest(_scores(self.design, features), self.centres)

    def get_used_columns(self, schema: Schema) -> set[str]:
        return set(schema.names)

    def validate_state(self, schema: Schema, class_count: int) -> None:
        self.design.validate_state(schema)
        require(len(self.centres), "there must be a cluster")
        require_shape("the cluster centers", self.centres, len(self.centres), len(self.design))


def _scores(design: Design, features: Features) -> Array:
    """z-scores, except that an indicator keeps its own small spread, so that a category counts about once."""
    matrix = design.matrix(features)
    matrix[:, len(design.numbers) :] *= design.scale[len(design.numbers) :]
    return np.clip(matrix, -MAX_Z, MAX_Z, out=matrix)

"""CART, C4.5 and CHAID."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import counted
from workbench.core.schema import Features
from workbench.core.seeds import stream
from workbench.models.base import Classifier, Predictor, Regressor
from workbench.models.checks import check_choice
from workbench.models.trees.growth import Growth, coded_rows
from workbench.models.trees.importance import GainImportance
from workbench.models.trees.reading import DecisionTree
from workbench.models.trees.rules import RuleSet
from workbench.models.trees.settings import TreeSettings
from workbench.models.trees.sizing import sized_tree
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training


class _Tree(TreeSettings, GainImportance, Predictor):
    selects_columns = True

    def _fit(self, training: Training) -> None:
        growth = Growth(coded_rows(training.canonical(), self), self)
        sized = sized_tree(growth, int(stream(self.random_state, "tree").integers(2**31)))
        self.tree_ = DecisionTree.of(sized.tree, growth.coded, sized.cases, medians=self._has_medians())
        self.gains_ = sized.tree.gain_by_column(len(self.schema_), growth.method.entropy)
        self.n_leaves_ = int(sized.tree.is_leaf.sum())
        self.notes_ += [sized.note] * bool(sized.note)
        if sized.curve is not None:
            self.curve_, self.tuned_ = sized.curve, {"leaves": self.n_leaves_}
        if by_hand := sum(split is not None for split in (self.splits or {}).values()):
            self.notes_.append(
                f"{counted(by_hand, 'split')} set by hand may flatter its figures on the rows that were seen."
            )

    def _has_medians(self) -> bool:
        return False

    def _predict(self, features: Features) -> Array:
        return self.tree_(features)

    def apply(self, X: Any) -> Array:
        """Each row's leaf, by its number in `text`."""
        return self.tree_.leaves(self._features(X))

    def text(self, max_depth: float = math.inf) -> str:
        return self.tree_.text(max_depth)

    def rules(self) -> RuleSet:
        return self.tree_.rules()

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """A row per leaf: its conditions, cases and outcomes."""
        return self.rules().table().drop(columns="predicted")

    def get_used_columns(self) -> set[str]:
        return self.tree_.coder.get_used_columns([self.tree_.tree])

    def validate_state(self) -> None:
        super().validate_state()
        self.tree_.validate_state(self.schema_, len(self.labels_))
        self._validate_gains()


@dataclass(eq=False, repr=False)
class TreeClassifier(_Tree, Classifier):
    """A classification tree. Its parameters are those of `TreeSettings`.

    >>> tree = TreeClassifier(min_samples_leaf=1, pruning="none").fit([[1], [2], [3], [4]], ["no", "no", "yes", "yes"])
    >>> print(tree.text())
    0) all: 4 cases, 50.0% yes
       1) x0 ≤ 2.5: 2 cases, 0.0% yes *
       2) x0 > 2.5: 2 cases, 100.0% yes *
    """


@dataclass(eq=False, repr=False)
class TreeRegressor(_Tree, Regressor):
    """A regression tree. Its parameters are those of `TreeSettings`, and `leaf`: "mean" or "median"."""

    leaf: str = "mean"

    def _has_medians(self) -> bool:
        check_choice(self, "leaf", ("mean", "median"))
        return self.leaf == "median"

"""A fitted tree in the user's own names."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.escaping import escape_control_characters
from workbench.core.schema import Features, Schema
from workbench.core.state import require, require_shape
from workbench.models.losses import flat
from workbench.models.predict_function import count_outputs
from workbench.models.trees.coded import CodedRows
from workbench.models.trees.conditions import Condition
from workbench.models.trees.outcomes import median_table, outcome_table, validate_outcome_table
from workbench.models.trees.rules import Rule, RuleSet, outcome_text
from workbench.preprocessing.coding import Coder
from workbench.stats.trees.layout import WEIGHT
from workbench.stats.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class DecisionTree:
    coder: Coder
    tree: Tree
    facts: pd.DataFrame
    """A row per node."""
    labels: tuple[Any, ...]

    @classmethod
    def of(cls, tree: Tree, coded: CodedRows, cases: Array, *, medians: bool = False) -> DecisionTree:
        leaves, labels = tree.leaves(coded.table.by_row), coded.training.labels
        effective = tree.sums[:, WEIGHT] ** 2 / tree.added_up(
            np.bincount(leaves, cases * coded.case_weight**2, len(tree))
        )
        facts = outcome_table(tree.sums, effective, tree.sums[0, WEIGHT], labels, coded.centre)
        if len(labels) == 2:
            facts["probability"] = tree.values[:, 0]
        if medians:
            own = cases > 0
            facts = facts.join(
                median_table(leaves[own], coded.training.y[own], (cases * coded.case_weight)[own], effective)
            )
            tree = replace(tree, values=np.where(tree.is_leaf[:, None], facts[["median"]].to_numpy(), tree.values))
        return cls(coded.coder, tree, facts, labels)

    def leaves(self, features: Features) -> Array:
        return self.coder.leaves(self.tree, features)

    def __call__(self, features: Features) -> Array:
        return flat(self.tree.values)[self.leaves(features)]

    def walk(self, max_depth: float = np.inf) -> Iterator[tuple[int, Rule]]:
        """Each node in reading order, with the condition of each step from the root."""
        waiting: list[tuple[int, Rule]] = [(0, ())]
        while waiting:
            node, path = waiting.pop()
            yield node, path
            if len(path) < max_depth:
                waiting += [(child, (*path, step)) for child, step in branches(self.coder, self.tree, node)][::-1]

    def nodes(self, max_depth: float = np.inf) -> pd.DataFrame:
        """A row per node, in reading order."""
        numbers, paths = zip(*self.walk(max_depth), strict=True)
        columns = {
            "parent": self.tree.nodes["parent"][list(numbers)],
            "depth": list(map(len, paths)),
            "leaf": self.tree.is_leaf[list(numbers)],
            "condition": [_last_step(path).text() if path else "all" for path in paths],
        }
        return pd.DataFrame(columns, pd.Index(numbers, name="node")).join(self.facts)

    def text(self, max_depth: float = np.inf) -> str:
        """Each line starts with the node's number. A star marks a leaf."""
        return "\n".join(
            f"{'   ' * row['depth']}{node}) {row['condition']}: {outcome_text(row, self.labels)}{' *' * row['leaf']}"
            for node, row in self.nodes(max_depth).to_dict("index").items()
        )

    def rules(self, cutoff: float = 0.5) -> RuleSet:
        leaves = {node: merged(path) for node, path in self.walk() if self.tree.is_leaf[node]}
        facts = self.facts.loc[list(leaves)].reset_index(drop=True)
        return RuleSet(
            self.coder.schema, [*leaves.values()], self.tree.values[list(leaves)], facts, self.labels, cutoff
        )

    def __repr__(self) -> str:
        return escape_control_characters(self.text())

    def validate_state(self, schema: Schema, class_count: int) -> None:
        """Raise StateError unless the tree predicts `class_count` classes (0 for a number) from `schema`."""
        self.coder.validate_state(schema)
        self.tree.validate_state(self.coder.widths)
        require(len(self.labels) == class_count, "the class counts disagree")
        require_shape("a tree's values", self.tree.values, len(self.tree), count_outputs(class_count))
        validate_outcome_table(self.facts, len(self.tree), class_count)


def branches(coder: Coder, tree: Tree, node: int) -> list[tuple[int, Condition]]:
    if tree.is_leaf[node]:
        return []
    column = int(tree.nodes["column"][node])
    route = tree.route(node, coder.widths[column])
    return [(child, Condition.of(coder, column, route == branch)) for branch, child in enumerate(tree.children(node))]


def merged(conditions: Rule) -> Rule:
    """One condition per column."""
    by_name: dict[str, Condition] = {}
    for condition in conditions:
        by_name[condition.column.name] = by_name.get(condition.column.name, condition) & condition
    return tuple(by_name.values())


def _last_step(path: Rule) -> Condition:
    """Without the levels that an earlier step ruled out."""
    step = path[-1]
    return merged(tuple(one for one in path if one.column is step.column))[0] if step.column.is_category else step

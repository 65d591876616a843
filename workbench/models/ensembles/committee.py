"""Fitted members, and their weighted total."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.schema import Features, Schema
from workbench.core.state import require, require_shape
from workbench.models.predict_function import Predicts, collect_used_columns, count_outputs
from workbench.preprocessing.coding import Coder
from workbench.stats.threads import map_blocks
from workbench.stats.trees.tree import Tree

# A block's codes stay in the cache while every tree reads them.
BLOCK_ROWS = 8192


@dataclass(frozen=True, eq=False)
class Committee:
    members: list[Any]
    """Flat trees where there is a coder, and otherwise functions of the features."""
    weights: Array
    width: int
    """The columns of the total. Trees that have one value each take turns at them."""
    coder: Coder | None = None

    def __len__(self) -> int:
        return len(self.members)

    def first(self, count: int) -> Committee:
        return replace(self, members=self.members[:count], weights=self.weights[:count])

    @cached_property
    def _columns(self) -> Array:
        return np.flatnonzero(np.bincount(np.concatenate([[0], *(tree.nodes["column"] for tree in self.members)])))

    def each(self, features: Features) -> Iterator[Array]:
        """Every member's values, a row per row."""
        if self.coder is None:
            return (member(features).reshape(len(features), -1) for member in self.members)
        codes = self.coder(features)
        return (tree.values.take(tree.leaves(codes), axis=0) for tree in self.members)

    def total(self, features: Features) -> Array:
        totals, coder = np.zeros((len(features), self.width)), self.coder
        if coder is None:
            return sum((w * values for w, values in zip(self.weights, self.each(features), strict=True)), totals)
        columns = self._columns[: len(coder.schema)]

        def add(rows: slice) -> None:
            codes, part = np.zeros((rows.stop - rows.start, len(coder.schema)), np.uint8), totals[rows]
            coder.fill(codes, features.values[rows], columns)
            for number, (tree, weight) in enumerate(zip(self.members, self.weights.tolist(), strict=True)):
                tree.add_to(part, codes, weight, self.first_column(number))

        map_blocks(add, len(features), BLOCK_ROWS)
        return totals

    def first_column(self, number: int) -> int:
        return number * self.members[number].values.shape[1] % self.width

    def get_members(self) -> Sequence[Predicts]:
        """Return the members that are not flat trees."""
        return self.members if self.coder is None else ()

    def get_used_columns(self) -> set[str]:
        """Return the names of the columns that any member uses."""
        return collect_used_columns(self.members) if self.coder is None else self.coder.get_used_columns(self.members)

    def validate_state(self, schema: Schema, class_count: int) -> None:
        """Raise StateError unless each member predicts `class_count` classes (0 for a number) from `schema`."""
        require(self.members, "an ensemble must have members")
        require_shape("the members' weights", self.weights, len(self))
        require(self.width == count_outputs(class_count), "an ensemble has the wrong number of outputs")
        require(isinstance(self.members[0], Tree) == (self.coder is not None), "only flat trees have a bin mapper")
        if self.coder is None:
            for member in self.members:
                member.validate_state(schema, class_count)
            return
        self.coder.validate_state(schema)
        output_counts = {tree.values.shape[1] for tree in self.members}
        require(output_counts in ({1}, {self.width}), "a tree has the wrong number of outputs")
        for tree in self.members:
            tree.validate_state(self.coder.widths)

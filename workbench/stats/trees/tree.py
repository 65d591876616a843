"""A tree as flat arrays."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.state import require, require_indices
from workbench.stats.jit import compiled, compiled_in_place, compiled_part
from workbench.stats.trees.layout import CASES, CODES, FIRST_BIN, FIRST_CLASS, NODE, TOTAL, WEIGHT, class_weights

# Rows walk down together, so that none waits on memory for another.
ABREAST = 256


@dataclass(frozen=True, eq=False)
class Tree:
    nodes: Array
    routes: Array
    sums: Array
    values: Array = field(default_factory=lambda: np.empty((0, 1)))
    """What each node predicts: one number, or a probability for each of many classes."""

    @classmethod
    def stump(cls, column: int, route: Array, sums: Array) -> Tree:
        """One split, from the branch of each code and the sums of each branch. With no route, one leaf."""
        nodes = np.zeros(len(sums) + 1 if len(route) else 1, NODE)
        nodes["child"], nodes["route"], nodes["cut"] = np.arange(len(nodes)), -1, CODES - 1
        if len(route):
            nodes["child"][0], nodes["route"][0], nodes["column"][0] = 1, 0, column
        return cls(nodes, route.astype(np.uint8), np.vstack([sums.sum(axis=0), sums])[: len(nodes)])

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def is_leaf(self) -> Array:
        return self.nodes["child"] == np.arange(len(self))

    @cached_property
    def branches(self) -> Array:
        return np.bincount(self.nodes["parent"][1:], minlength=len(self))

    def children(self, node: int) -> range:
        return range(first := int(self.nodes["child"][node]), first + int(self.branches[node]))

    def route(self, node: int, width: int) -> Array:
        """The branch of each of its column's codes."""
        record = self.nodes[node]
        if record["route"] >= 0:
            return self.routes[record["route"] :][:width]
        return np.append(record["missing"], np.arange(1, width) > record["cut"]).astype(np.uint8)

    def leaves(self, codes: Array) -> Array:
        """The leaf of each row of codes."""
        found = np.empty(len(codes), np.int32)
        _walk(self.nodes, self.routes, codes, found)
        return found

    def add_to(self, totals: Array, codes: Array, weight: float = 1.0, first: int = 0) -> None:
        """Add each row's values to its totals, from the column `first` on."""
        _add(self.nodes, self.routes, self.values, codes, weight, totals, first)

    def homes(self, closed: Array) -> Array:
        """For each node, the highest of the `closed` above it, or else itself."""
        return _homes(self.nodes, closed)

    def collapsed(self, closed: Array) -> Tree:
        """With these nodes as leaves."""
        nodes, kept = _collapse(self.nodes, closed)
        return Tree(
            nodes, self.routes, self.sums.take(kept, axis=0), self.values[kept if len(self.values) else kept[:0]]
        )

    def grafted(self, parts: dict[int, Tree]) -> Tree:
        """With other trees in the place of some leaves. The nodes so far keep their numbers."""
        nodes, routes, sums = [self.nodes.copy()], [self.routes], [self.sums]
        count, used = len(self), len(self.routes)
        for leaf, part in parts.items():
            number, added = np.append(leaf, count + np.arange(len(part) - 1)), part.nodes.copy()
            added["child"], added["parent"] = number[added["child"]], number[added["parent"]]
            added["route"] += used * (added["route"] >= 0)
            added["parent"][0] = self.nodes["parent"][leaf]
            nodes[0][leaf] = added[0]
            nodes, routes, sums = [*nodes, added[1:]], [*routes, part.routes], [*sums, part.sums[1:]]
            count, used = count + len(part) - 1, used + len(part.routes)
        return Tree(np.concatenate(nodes), np.concatenate(routes), np.concatenate(sums))

    def with_means(self, smoothing: float = 0.0) -> Tree:
        """Each node predicts its mean or its class shares, after `smoothing` more cases like its parent's."""
        own = self.sums[:, FIRST_CLASS:] if self.sums.shape[1] > FIRST_CLASS else self.sums[:, TOTAL, None]
        values = own / np.maximum(self.sums[:, WEIGHT, None], 1e-300)
        if smoothing:
            _smooth(self.nodes, values, smoothing / (self.sums[:, CASES] + smoothing))
        return replace(self, values=values)

    def in_order(self, signs: Array) -> Tree:
        """With values moved as little as needed for the prediction to follow each column's sign."""
        values = self.values.copy()
        _keep_order(self.nodes, signs, values, np.full((len(self), 2), [-np.inf, np.inf]))
        return replace(self, values=values)

    def gains(self, entropy: bool = False) -> Array:
        """The fall in weight times impurity at each node: squared error, Gini for many classes, or entropy."""
        weight = np.maximum(self.sums[:, WEIGHT], 1e-300)
        if entropy:
            parts = class_weights(self.sums)
            merits = (parts * np.log2(parts / weight[:, None] + 1e-300)).sum(axis=1)
        elif self.sums.shape[1] > FIRST_CLASS:
            merits = (self.sums[:, FIRST_CLASS:] ** 2).sum(axis=1) / weight
        else:
            merits = self.sums[:, TOTAL] ** 2 / weight
        below = np.bincount(self.nodes["parent"][1:], merits[1:], len(self))
        return np.where(self.is_leaf, 0, np.maximum(below - merits, 0))

    def added_up(self, per_leaf: Array) -> Array:
        """For each node, the total of its leaves."""
        totals = per_leaf.astype(float)
        _add_up(self.nodes, totals)
        return totals

    def gain_by_column(self, columns: int, entropy: bool = False) -> Array:
        return np.bincount(self.nodes["column"], self.gains(entropy), columns)[:columns]

    def bare(self) -> Tree:
        """Only what predicting needs."""
        return Tree(self.nodes, self.routes, self.sums[:0].copy(), self.values)

    def validate_state(self, code_counts: Array) -> None:
        """Raise StateError unless the nodes form a tree that every row of valid codes leaves through a leaf.

        Parameters
        ----------
        code_counts : ndarray of shape (column_count,)
            The number of codes that each column has.
        """
        nodes = self.nodes
        require(0 < len(nodes) == len(self.values), "a tree must have a value for each node")
        require_indices("a tree's columns", nodes["column"], max(len(code_counts), 1))
        require_indices("a tree's parents", nodes["parent"], len(nodes))

        leaves = nodes[self.is_leaf]
        is_terminal = (leaves["route"] < 0) & (leaves["cut"] == CODES - 1) & (leaves["missing"] == 0)
        require(is_terminal.all(), "a leaf must have no split")
        splits = nodes[~self.is_leaf]
        require(len(code_counts) or not len(splits), "a split needs a column")
        branch_counts = np.zeros(len(nodes), np.int64)
        branch_counts[~self.is_leaf] = self._count_branches(splits, code_counts[splits["column"]])

        indices = np.arange(1, len(nodes))
        parents = nodes["parent"][1:]
        offsets = indices - nodes["child"][parents]
        is_child = (parents < indices) & (offsets >= 0) & (offsets < branch_counts[parents])
        require(is_child.all() and (self.branches == branch_counts).all(), "a tree's parents and children disagree")

    def _count_branches(self, splits: Array, code_counts: Array) -> Array:
        """Return the number of branches of each split, and check its cut or its route."""
        is_routed = splits["route"] >= 0
        is_valid_cut = (splits["cut"] == CODES - 1) | (splits["cut"] < code_counts)
        require((is_routed | (is_valid_cut & (splits["missing"] <= 1))).all(), "a tree's cut is out of range")
        branch_counts = np.full(len(splits), 2)
        if is_routed.any():
            starts = splits["route"][is_routed].astype(np.int64)
            stops = starts + code_counts[is_routed]
            require(stops.max() <= len(self.routes), "a tree's route is out of range")
            branch_counts[is_routed] = [
                max(self.routes[start:stop].tolist()) + 1
                for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)
            ]
        return branch_counts


@compiled_part
def branch_of(record: Any, routes: Array, code: int) -> int:
    return branch_by(routes, record.route, record.cut, record.missing, code)


@compiled_part
def branch_by(routes: Array, route: int, cut: int, missing: int, code: int) -> int:
    """A loop that writes to memory passes a node's fields, or they would be read again for each row."""
    if route >= 0:
        return np.int64(routes[np.uint64(route + code)])  # type: ignore[return-value]
    # Taking 1 off wraps the code for missing round to the highest.
    return np.int64((code - np.int64(missing) & 255) > cut - np.int64(missing))  # type: ignore[return-value]


@compiled
def _walk(nodes: Array, routes: Array, codes: Array, leaves: Array) -> None:
    walking = np.empty(ABREAST, np.uint32)
    for start in range(0, len(codes), ABREAST):
        some, at = codes[start : start + ABREAST], leaves[start : start + ABREAST]
        for i in range(len(at)):
            at[i], walking[i] = 0, i
        count = np.uint64(len(at))
        while count:
            before, count = count, np.uint64(0)
            for place in range(before):
                i = walking[place]
                record = nodes[np.uint32(at[i])]
                child = np.uint32(record.child + branch_of(record, routes, some[i, record.column]))
                at[i], walking[count] = child, i
                count += np.uint64(nodes[child].child != child)


@compiled
def _add(nodes: Array, routes: Array, values: Array, codes: Array, weight: float, totals: Array, first: int) -> None:
    leaves = np.empty(len(codes), np.int32)
    _walk(nodes, routes, codes, leaves)
    for k in range(values.shape[1]):
        for i in range(len(codes)):
            totals[i, np.uint64(first + k)] += weight * values[np.uint32(leaves[i]), k]


@compiled
def _homes(nodes: Array, closed: Array) -> Array:
    homes = np.zeros(len(nodes), np.int64)
    for node in range(1, len(nodes)):
        above = homes[nodes[node].parent]
        homes[node] = above if closed[above] else node
    return homes


@compiled
def _collapse(nodes: Array, closed: Array) -> tuple[Array, Array]:
    homes, kept, number, count = (
        _homes(nodes, closed),
        np.empty(len(nodes), np.int64),
        np.empty(len(nodes), np.int64),
        0,
    )
    for node in range(len(nodes)):
        if homes[node] == node:
            kept[count], number[node] = node, count
            count += 1
    left = np.empty(count, nodes.dtype)
    for place in range(count):
        left[place] = nodes[kept[place]]
        record = left[place]
        record.parent = number[record.parent]
        if closed[kept[place]]:
            record.child, record.route, record.column, record.cut, record.missing = place, -1, 0, CODES - 1, 0
        else:
            record.child = number[record.child]
    return left, kept[:count]


@compiled_in_place
def _smooth(nodes: Array, values: Array, pulls: Array) -> None:
    for node in range(1, len(nodes)):
        for k in range(values.shape[1]):
            values[node, k] += pulls[node] * (values[nodes[node].parent, k] - values[node, k])


@compiled_in_place
def _keep_order(nodes: Array, signs: Array, values: Array, bounds: Array) -> None:
    """Under a signed split, one side stays below the middle of the two children and the other above it."""
    for node in range(len(nodes)):
        low, high, child = bounds[node, 0], bounds[node, 1], nodes[node].child
        values[node, 0] = min(max(values[node, 0], low), high)
        if child != node:
            sign = signs[nodes[node].column] * (FIRST_BIN <= nodes[node].cut < CODES - 1)
            middle = min(max((values[child, 0] + values[child + 1, 0]) / 2, low), high)
            bounds[child, 0], bounds[child, 1] = middle if sign < 0 else low, middle if sign > 0 else high
            bounds[child + 1, 0], bounds[child + 1, 1] = middle if sign > 0 else low, middle if sign < 0 else high


@compiled_in_place
def _add_up(nodes: Array, totals: Array) -> None:
    for node in range(len(nodes) - 1, 0, -1):
        totals[nodes[node].parent] += totals[node]

"""Growing a tree by its settings. Splits by hand or by a test go node by node; the compiled grower does the rest."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array
from workbench.models.trees.coded import CodedRows
from workbench.models.trees.hand_split import Path
from workbench.models.trees.settings import TreeSettings
from workbench.preprocessing.training import Training
from workbench.stats.trees.chaid import chaid_split
from workbench.stats.trees.growing import Grower
from workbench.stats.trees.layout import CASES, CODES, WEIGHT
from workbench.stats.trees.tree import Tree


class Place(NamedTuple):
    """A node that may yet be split."""

    rows: Array
    path: Path
    used: Array
    """Counts the splits of each column above it."""


class Candidate(NamedTuple):
    column: int
    route: Array
    log_p_value: float = math.nan


@dataclass(frozen=True, eq=False)
class Grown:
    tree: Tree
    by_hand: Array
    """Marks the nodes that pruning must leave split."""


def coded_rows(training: Training, settings: TreeSettings) -> CodedRows:
    edges: dict[str, list[float]] = {}
    for split in filter(None, (settings.splits or {}).values()):
        edges.setdefault(split.column(training.features.schema).name, []).extend(split.edges)
    return CodedRows.of(training, settings.method(training.classes).bins, edges)


class Growth:
    """One for each thread."""

    def __init__(self, coded: CodedRows, settings: TreeSettings) -> None:
        self.coded, self.settings, classes = coded, settings, coded.training.classes
        self.method = method = settings.method(classes)
        self.rules = coded.rules(
            classes=classes * (classes > 2),
            entropy=method.entropy,
            gain_ratio=method.criterion == "gain_ratio",
            multiway=method.multiway,
            read_once=settings.read_once,
            tried=settings.tried(len(coded.coder.schema)),
            max_depth=settings.max_depth,
            max_leaves=settings.max_leaf_nodes,
            min_cases=settings.least_cases(coded.cases.sum()),
        )
        self.gain_scale = 2 if classes == 2 and not method.entropy else 1  # Gini is twice the variance of 0 and 1.
        self._grower = Grower(coded.table, self.rules)

    def __call__(self, amounts: Array, seed: int = 0) -> Grown:
        root, plan = self.root(amounts), self.settings.splits or {}
        if not (plan or self.method.tests) and self.settings.finish:
            tree = self._grower(root.rows, amounts, self.coded.labels, seed)
            return Grown(tree, np.zeros(len(tree), bool))
        tree, by_hand = self._grower(root.rows, amounts, self.coded.labels, max_depth=0), []
        waiting = deque([(0, root)])
        while waiting:
            # Splits by hand go first, so that a limit on the leaves cannot displace them.
            node, place = next((entry for entry in waiting if entry[1].path in plan), waiting[0])
            waiting = deque(entry for entry in waiting if entry[0] != node)
            room = self.rules.max_leaves - int(tree.is_leaf.sum()) + 1
            if place.path in plan:
                if (split := plan[place.path]) is None:
                    continue
                column = self.coded.coder.schema.positions[split.variable]
                names, route = split.filled_route(
                    self.coded.coder, self.cells(place, amounts, column)[column][:, CASES]
                )
                by_hand += [node] * (len(names) > 1)
            elif not self.settings.finish or (depth := self.rules.max_depth - len(place.path)) <= 0 or room < 2:
                continue
            elif not self.method.tests:
                limits = {
                    "max_depth": depth,
                    "max_leaves": room if self.settings.max_leaf_nodes else self.rules.max_leaves,
                }
                part = self._grower(place.rows, amounts, self.coded.labels, seed, banned=self._banned(place), **limits)
                tree = tree.grafted({node: part})
                continue
            else:
                found = self.candidates(place, amounts, 1, room, seed + node)
                if not found or found[0].log_p_value > math.log(self.settings.significance):
                    continue
                column, route, names = found[0].column, found[0].route, np.unique(found[0].route)
            if len(names) > 1:
                waiting.extend(enumerate(self._children(place, column, route, names), len(tree)))
                tree = tree.grafted({node: self.stump(place, amounts, column, route)})
        return Grown(tree, np.isin(np.arange(len(tree)), by_hand))

    def root(self, amounts: Array) -> Place:
        return Place(np.flatnonzero(amounts[:, WEIGHT] > 0), (), np.zeros_like(self.rules.banned))

    def _banned(self, place: Place) -> Array:
        return place.used * self.rules.read_once

    def _children(self, place: Place, column: int, route: Array, names: Array) -> list[Place]:
        branch, used = route[self.coded.table.by_column[column, place.rows]], place.used.copy()
        used[column] += 1
        return [Place(place.rows[branch == i], (*place.path, name), used) for i, name in enumerate(names.tolist())]

    def cells(self, place: Place, amounts: Array, column: int | None = None) -> list[Array]:
        """For each column, the sums of each code. Given one column, the others stay empty."""
        histogram = self._grower.histogram(place.rows, amounts, self.coded.labels, column)
        return np.split(histogram, self.coded.table.starts[1:-1])

    def stump(self, place: Place, amounts: Array, column: int, route: Array) -> Tree:
        return Tree.stump(column, route, np.eye(route.max() + 1)[route].T @ self.cells(place, amounts, column)[column])

    def candidates(self, place: Place, amounts: Array, count: int, room: int = CODES, seed: int = 0) -> list[Candidate]:
        """The best splits of so many different columns, best first."""
        banned, found = self._banned(place), list[Candidate]()
        if self.method.tests:
            return sorted(self._tested(place, amounts, room, seed), key=lambda one: round(one.log_p_value, 9))[:count]
        while len(found) < count:
            stump = self._grower(place.rows, amounts, self.coded.labels, banned=banned, max_depth=1, tried=len(banned))
            if len(stump) == 1:
                break
            banned[column := int(stump.nodes["column"][0])] = 1
            found.append(Candidate(column, stump.route(0, self.coded.coder.widths[column])))
        return found

    def _tested(self, place: Place, amounts: Array, room: int, seed: int) -> list[Candidate]:
        cases, weight = amounts[place.rows, CASES], amounts[place.rows, WEIGHT]
        if cases.sum() < 2 * self.rules.min_cases or np.ptp(self.coded.training.y[place.rows]) == 0:
            return []
        scale = weight.sum() / (weight**2 / cases).sum()  # Kish's effective cases per unit of weight.
        limits = self.settings.significance, self.rules.min_cases, room if self.method.multiway else 2, scale
        columns, cells = np.flatnonzero(self._banned(place) == 0), self.cells(place, amounts)
        if self.rules.tried < len(columns):
            columns = np.sort(np.random.default_rng(seed).permutation(columns)[: self.rules.tried])
        found = []
        for column in columns.tolist():
            ordered = not self.coded.coder.is_category[column]
            special_count = len(self.coded.coder.special_codes[column])
            log_p_value, route = chaid_split(
                cells[column], self.coded.training.classes, ordered, *limits, special_count
            )
            found += [Candidate(column, route, log_p_value)] * bool(log_p_value < np.inf)
        return found

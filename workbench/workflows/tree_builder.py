"""Growing a tree by hand."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError
from workbench.core.labels import label_text
from workbench.core.task import Task
from workbench.harness.learner import Learner
from workbench.harness.model import Model
from workbench.harness.resolve import resolve_learners
from workbench.models.checks import check_choice
from workbench.models.trees.growth import Candidate, Growth, Place, coded_rows
from workbench.models.trees.hand_split import HandSplit, Path
from workbench.models.trees.reading import branches
from workbench.models.trees.settings import ALGORITHMS
from workbench.preprocessing.training import Training
from workbench.stats.trees.layout import CASES, WEIGHT
from workbench.workflows.checks import check_inputs, checked_task
from workbench.workflows.fit import fit

MAX_BRANCHES = 100


class TreeBuilder:
    """Starts as one leaf. Printing it shows the tree with each node's number, which a change can alter.

    `settings` are those of `TreeSettings`.

    >>> import workbench as wb
    >>> builder = TreeBuilder(wb.datasets.task("german"))
    >>> builder.split(0, "duration", at=24)
    0) all: 1,000 cases, 30.0% bad
       1) duration ≤ 24: 770 cases, 25.7% bad *
       2) duration > 24: 230 cases, 44.3% bad *
    """

    def __init__(self, task: Task, algorithm: str = "cart", *, seed: int = 0, **settings: Any) -> None:
        check_inputs(checked_task(task))
        self.task, self.algorithm, self._seed = task, algorithm, seed
        check_choice(self, "algorithm", ALGORITHMS)
        (self._start,) = resolve_learners(
            algorithm, task.outcome.kind, {f"{algorithm}.{k}": v for k, v in settings.items()}
        )
        self._training = Training.of(task.development, costs=task.costs)
        self._change({}, finish=False)

    def splits(self, node: int = 0, count: int = 5) -> pd.DataFrame:
        """The best splits of a node, one per variable. `gain` is the fall in impurity within the node."""
        place, rows, entropy = self._place(node)[0], [], self._growth.method.entropy
        for found in self._growth.candidates(place, self._amounts, count):
            stump, coder = self._growth.stump(place, self._amounts, found.column, found.route), self._growth.coded.coder
            gain = stump.gains(entropy)[0] / stump.sums[0, WEIGHT] * self._growth.gain_scale
            texts = [condition.text() for _, condition in branches(coder, stump, 0)]
            cases = stump.sums[1:, CASES].round().astype(int).tolist()
            rows.append((coder.schema.names[found.column], " | ".join(texts), cases, gain, math.exp(found.log_p_value)))
        table = pd.DataFrame(
            rows, pd.RangeIndex(1, len(rows) + 1, name="choice"), ["variable", "branches", "cases", "gain", "p_value"]
        )
        return table if self._growth.method.tests else table.drop(columns="p_value")

    def split(
        self,
        node: int,
        choice: int | str = 1,
        *,
        at: Any = None,
        groups: Sequence[Any] | None = None,
        missing: int | None = None,
    ) -> Self:
        """Split by a row of `splits`, or by a variable: at its best, `at` your cuts, or into your `groups` of levels.

        What those leave over has a last branch. `missing` names another branch for missing values, counted from 0.
        """
        place, plan = self._place(node)
        if at is None and groups is None:
            if missing is not None:
                raise OptionError("missing goes with your own cuts or groups.")
            split = self._as_hand_split(place, self._candidate(place, choice))
        else:
            column = HandSplit(str(choice), as_tuple(at), as_tuple(groups)).column(self._training.features.schema)
            cuts = column.encode(pd.Series(as_tuple(at), dtype=object, name=column.name))
            sets = tuple(tuple(map(label_text, as_tuple(group))) for group in as_tuple(groups))
            if (
                np.isnan(cuts).any()
                or len(cuts) + len(sets) > MAX_BRANCHES
                or len({*sum(sets, ())}) < sum(map(len, sets))
            ):
                raise OptionError(
                    f"Give at most {MAX_BRANCHES} cuts or groups, with no level twice and no cut missing."
                )
            split = HandSplit(str(choice), tuple(np.unique(cuts).tolist()), sets, missing)
        before = self._plan, self._finish
        self._change(_without(plan, place.path) | {place.path: split}, self._finish)
        if self._tree.tree.is_leaf[self._node_at(place)]:
            self._change(*before)
            raise OptionError(f"That split leaves all the rows of node {node} in one branch.")
        return self

    def prune(self, node: int) -> Self:
        """Make a node a leaf, which `finish` then leaves alone."""
        place, plan = self._place(node)
        return self._change(_without(plan, place.path) | {place.path: None}, self._finish)

    def finish(self) -> Self:
        """Let the algorithm grow and prune below the open leaves. Your splits stay."""
        return self._change(self._plan, finish=True)

    def learner(self, name: str = "tree_by_hand") -> Learner:
        """For `benchmark`: it repeats your splits on each fold."""
        estimator = self._start.with_settings({"splits": self._plan, "finish": self._finish}).estimator
        return Learner(name, estimator, complexity=self._start.complexity)

    def model(self) -> Model:
        return self._model

    def __repr__(self) -> str:
        return repr(self._tree)

    def _change(self, plan: dict[Path, HandSplit | None], finish: bool) -> Self:
        settings = self._start.with_settings({"splits": plan, "finish": finish}).estimator
        growth = Growth(coded_rows(self._training, settings), settings)
        for split in filter(None, plan.values()):
            split.route(growth.coded.coder)  # A refusal must come before any change.
        self._plan, self._finish, self._growth = plan, finish, growth
        self._amounts = growth.coded.amounts(growth.coded.cases)
        self._model = fit(self.task, self.learner(), seed=self._seed)
        self._tree = self._model.estimator.tree_
        self._leaves = self._tree.leaves(self._training.features)
        return self

    def _ancestors(self, node: int) -> list[int]:
        return [*self._ancestors(parent := int(self._tree.tree.nodes["parent"][node])), parent] if node else []

    def _rows(self, node: int) -> Array:
        return np.flatnonzero(self._tree.tree.homes(np.arange(len(self._tree.tree)) == node)[self._leaves] == node)

    def _node_at(self, place: Place) -> int:
        leaf = int(self._leaves[place.rows[0]])
        return [*self._ancestors(leaf), leaf][min(len(place.path), len(self._ancestors(leaf)))]

    def _place(self, node: int) -> tuple[Place, dict[Path, HandSplit | None]]:
        """A node, and the plan with every split above it fixed."""
        tree, coded = self._tree.tree, self._growth.coded
        if node not in range(len(tree)):
            raise OptionError(f"There is no node {node!r}; the tree has nodes 0 to {len(tree) - 1}.")
        place, plan, own = self._growth.root(self._amounts), dict(self._plan), self._rows(node)
        for above in self._ancestors(node):
            column, place = int(tree.nodes["column"][above]), place._replace(rows=self._rows(above))
            found = Candidate(column, tree.route(above, coded.coder.widths[column]))
            plan[place.path] = split = plan.get(place.path) or self._as_hand_split(place, found)
            place.used[column] += 1
            place = place._replace(
                path=(*place.path, int(split.route(coded.coder)[coded.table.by_row[own[0], column]]))
            )
        return place._replace(rows=own), plan

    def _candidate(self, place: Place, choice: int | str) -> Candidate:
        schema = self._training.features.schema
        found = self._growth.candidates(place, self._amounts, len(schema) if isinstance(choice, str) else choice)
        if isinstance(choice, str):
            name = HandSplit(choice).column(schema).name
            found = [one for one in found if schema.names[one.column] == name]
        if len(found) < (1 if isinstance(choice, str) else choice) or not found:
            raise OptionError(
                f"This node has no split {choice!r} that the settings allow; see splits(), or give your own."
            )
        return found[-1]

    def _as_hand_split(self, place: Place, found: Candidate) -> HandSplit:
        sizes = self._growth.cells(place, self._amounts, found.column)[found.column][:, CASES]
        return HandSplit.of(self._growth.coded.coder, found.column, found.route, sizes)


def _without(plan: dict[Path, HandSplit | None], path: Path) -> dict[Path, HandSplit | None]:
    return {other: split for other, split in plan.items() if other[: len(path)] != path}

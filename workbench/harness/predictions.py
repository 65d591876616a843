"""Out-of-sample values per row, model and split. Every measure, test and plot derives from them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.core.arrays import Array, or_ones
from workbench.core.errors import DataError, listing
from workbench.core.rivals import Rival
from workbench.core.sample import Outcomes
from workbench.core.task import Task
from workbench.harness.measuring import scored
from workbench.harness.model import prediction_columns
from workbench.harness.running.cell import Cell
from workbench.metrics import Scored
from workbench.metrics.scored import joined
from workbench.resampling import Splits


@dataclass(frozen=True, eq=False)
class Predictions:
    task: Task
    parts: list[Outcomes]
    """The tested rows of each split."""
    places: list[tuple[int, int]]
    """Each split's repeat and fold."""
    cells: dict[str, list[Cell]]
    _scored: dict[str, list[Scored]] = field(default_factory=dict)
    _pooled: dict[str, Scored] = field(default_factory=dict)

    @classmethod
    def of(cls, task: Task, known: Outcomes, splits: Splits | None, cells: dict[str, list[Cell]]) -> Predictions:
        """The models' cells, and the rivals' scores for the same rows. With no splits, all rows are one part."""
        parts = [known] if splits is None else [known.select(*split.part("test")) for split in splits]
        places = [(0, 0)] if splits is None else [(split.repeat, split.fold) for split in splits]
        cells = dict(cells)
        for rival in task.rivals:
            cutoff = _rival_cutoff(task, rival)
            cells[rival.name] = [Cell(rival.turned(part.scores[rival.name]), cutoff) for part in parts]
        return cls(task, parts, places, cells)

    def is_probability(self, name: str) -> bool:
        return all(rival.is_probability for rival in self.task.rivals if rival.name == name)

    @cached_property
    def shared(self) -> list[Array]:
        """Per part, marks the rows that every rival scores. Only those are measured, so pairs stay pairs."""
        marks = [part.fully_scored for part in self.parts]
        if not any(mark.any() for mark in marks):
            raise DataError(f"No row has a value in each of {listing(self.task.score)}.")
        return marks

    @cached_property
    def measured(self) -> list[int]:
        """The parts that have any row to measure."""
        return [position for position, mark in enumerate(self.shared) if mark.any()]

    def scored(self, name: str) -> list[Scored]:
        """One for each of the `measured` parts."""
        if name not in self._scored:
            found = []
            for position in self.measured:
                part, mark, cell = self.parts[position], self.shared[position], self.cells[name][position]
                part, values = (part, cell.values) if mark.all() else (part.select(part.rows[mark]), cell.values[mark])
                found.append(scored(part, values, cell.cutoff, self.task.costs, self.is_probability(name)))
            self._scored[name] = found
        return self._scored[name]

    def pooled(self, name: str) -> Scored:
        """All splits as one set of rows, in which a row tested several times still counts once."""
        if name not in self._pooled:
            whole = joined(self.scored(name))
            if self._times_tested is not None:
                counts = None if whole.counts is None else whole.counts / self._times_tested
                whole = replace(whole.reweighted(or_ones(whole.weight, len(whole)) / self._times_tested), counts=counts)
            self._pooled[name] = whole
        return self._pooled[name]

    @cached_property
    def pooled_rows(self) -> Array:
        """The table's row behind each pooled one."""
        return np.concatenate([self.parts[i].rows[self.shared[i]] for i in self.measured])

    @cached_property
    def _times_tested(self) -> Array | None:
        if self.places[-1][0] == 0:
            return None
        known = self.task.development.outcomes
        tested = sum(np.bincount(known.positions(part.rows), part.count, len(known)) for part in self.parts)
        return (tested / or_ones(known.count, len(known)))[known.positions(self.pooled_rows)]

    def frames(self) -> Iterator[pd.DataFrame]:
        """For each model a row per tested row and split, under the same columns."""
        target = self.task.outcome
        sizes = [len(part) for part in self.parts]
        repeat, fold = np.repeat(self.places, sizes, axis=0).T
        y = np.concatenate([part.y for part in self.parts])
        about = {"repeat": repeat, "fold": fold, "truth": y if target.kind == "regression" else target.labels(y)}
        rows = np.concatenate([part.rows for part in self.parts])
        rivals = {rival.name: rival for rival in self.task.rivals}
        for name, cells in self.cells.items():
            values = np.concatenate([cell.values for cell in cells])
            cutoffs = None if cells[0].cutoff is None else np.repeat([cell.cutoff for cell in cells], sizes)
            columns = prediction_columns(target, values, cutoffs)
            if target.kind == "binary" and not self.is_probability(name):
                columns |= {"probability": np.nan, "score": rivals[name].turned(values)}
            elif target.kind == "binary" and not all(map(self.is_probability, rivals)):
                columns["score"] = np.nan
            if self.parts[0].weight is not None:
                columns["weight"] = np.concatenate([np.asarray(part.weight) for part in self.parts])
            yield pd.DataFrame({"row": rows, "model": name, **about, **columns}, copy=False)


def _rival_cutoff(task: Task, rival: Rival) -> float | None:
    """On the scale that rises with risk. A share is always taken of the development rows."""
    decision, known = task.decision, task.development.outcomes
    if task.outcome.kind != "binary":
        return None
    if rival.cutoff is not None:
        return float(rival.turned(np.array(rival.cutoff)))
    if decision.unit == "share":
        known = known.select(known.rows[~np.isnan(known.scores[rival.name])])
        table = scored(known, rival.turned(known.scores[rival.name])).table
        return float(table.cutoffs_for(np.array([decision.value]))[0])
    # Points are on a scorecard's scale, which says nothing about a rival's.
    return decision.value if rival.is_probability and decision.unit == "probability" else None

"""A logit on the variables that AIC or BIC selects."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.core.declaration import as_tuple
from workbench.core.errors import DataError, unknown
from workbench.core.state import require
from workbench.models.linear.logit import Logit
from workbench.preprocessing.training import Training
from workbench.stats.stepwise import MAX_EXACT_TERMS, Stepwise, Subset

DIRECTIONS, CRITERIA = ("backward", "forward", "both"), ("aic", "bic")
# With fewer cases per coefficient the full model all but separates, and tells nothing about what to drop.
MIN_CASES_PER_TERM = 3


class _Step(NamedTuple):
    """What the trace needs of a subset. Keeping each one's information matrix would take gigabytes."""

    variables: frozenset[int]
    coefficients: int
    deviance: float
    criterion: float

    @classmethod
    def of(cls, subset: Subset) -> _Step:
        return cls(subset.variables, len(subset.columns), -2 * subset.optimum.value, subset.criterion)


@dataclass(eq=False, repr=False)
class StepwiseLogit(Logit):
    """Takes the best single move until none lowers the criterion. A categorical variable enters or leaves whole.

    Parameters
    ----------
    direction : "backward" or "both" from the full model, or "forward" from the empty one.
    criterion : "aic" or "bic".
    keep : variables that are always in.
    split_sample : select on half the rows and estimate on the rest, so that selection does not flatter the p-values.

    `selected_` lists the variables, and `trace_` the steps.
    """

    selects_columns = True

    _: KW_ONLY
    direction: str = "backward"
    criterion: str = "aic"
    keep: Sequence[str] = ()
    split_sample: bool = False
    random_state: int | None = 0

    def _fit(self, training: Training) -> None:
        for name, known in {"direction": DIRECTIONS, "criterion": CRITERIA}.items():
            if getattr(self, name) not in known:
                raise unknown(name, getattr(self, name), known)
        if strange := [name for name in as_tuple(self.keep) if name not in self.schema_.positions]:
            raise unknown("input", strange[0], self.schema_.names, "keep")
        parts = training.split(self.random_state, 0.5) if self.split_sample else (training, training)
        if parts is None or not (parts[0].varies and parts[1].varies):
            raise DataError("The rows are too few to select on some and estimate on others.")
        selected = sorted(self._select(parts[0]))
        self.selected_ = [self.schema_.names[position] for position in selected]
        self._estimate(self._create_likelihood(parts[1], selected), parts[1])
        self.notes_ = list(dict.fromkeys(self.notes_))

    def _select(self, training: Training) -> frozenset[int]:
        glm, names = self._create_likelihood(training), self.schema_.names
        glm = replace(glm, design=np.asfortranarray(glm.design))
        penalty = (2 if self.criterion == "aic" else np.log(training.cases)) * _design_effect(training)
        search = Stepwise(glm, np.append(-1, self.design_.column_of_term), penalty)
        usable = frozenset(self.design_.column_of_term.tolist())
        keep = frozenset(position for position in usable if names[position] in as_tuple(self.keep))
        direction, start = self.direction, keep if self.direction == "forward" else usable
        if start != keep and training.cases < MIN_CASES_PER_TERM * len(self.design_):
            direction, start = "both", keep
            self.notes_.append("The rows are too few for the full model, so the search began with the empty one.")
        first = search.fit(start)
        most = np.inf if start == usable else training.cases / MIN_CASES_PER_TERM
        steps = search.walk(first, add=direction != "backward", drop=direction != "forward", keep=keep, most=most)
        path = [_Step.of(subset) for subset in chain([first], steps)]
        if direction != "forward" and len(first.columns) > MAX_EXACT_TERMS:
            self.notes_.append(f"Above {MAX_EXACT_TERMS} terms, variables left by Wald's approximation to the fit.")
        self.trace_ = self._trace(path)
        left = {row.variable: row.Index for row in self.trace_.itertuples() if row.action == "drop"}
        criterion = self.criterion.upper()
        self.dropped_ = {
            name: f"it left at step {left[name]}, by {criterion}"
            if name in left
            else f"it does not lower the {criterion}"
            for position, name in enumerate(names)
            if position not in path[-1].variables
        }
        return path[-1].variables

    def _trace(self, path: list[_Step]) -> pd.DataFrame:
        moves = [("start", "")]
        for before, after in pairwise(path):
            (variable,) = before.variables ^ after.variables
            moves.append(("add" if variable in after.variables else "drop", self.schema_.names[variable]))
        rows = [
            (*move, step.coefficients, step.deviance, step.criterion) for move, step in zip(moves, path, strict=True)
        ]
        columns = ["action", "variable", "coefficients", "deviance", self.criterion]
        return pd.DataFrame(rows, columns=columns).rename_axis("step")

    def _unselected(self) -> Logit:
        return Logit(self.link)

    def get_used_columns(self) -> set[str]:
        return set(self.selected_) | super().get_used_columns()

    def validate_state(self) -> None:
        super().validate_state()
        require(set(self.selected_) <= set(self.schema_.names), "a selected column is not in the schema")


def _design_effect(training: Training) -> float:
    """How far sampling weights inflate what a noise variable gains (Lumley and Scott, 2015)."""
    if training.counts is None:
        return 1.0
    weight = training.weight
    squares = (training.y - np.average(training.y, weights=weight)) ** 2
    return float((weight**2 / training.counts) @ squares / (weight @ squares))

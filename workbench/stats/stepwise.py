"""The search over subsets of variables. A quadratic approximation says which moves are worth an exact fit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.glm import Glm
from workbench.stats.likelihood import MAX_ROW_NORM
from workbench.stats.newton import Optimum, independent_columns, invert, maximize, solve, with_ridge

# A move is fitted unless it would lose even if its Wald or score statistic were this many times off.
SLACK = 2.0
# Above so many terms a variable leaves on the approximation alone, with a fit now and then.
MAX_EXACT_TERMS, DROPS_PER_FIT = 200, 20


@dataclass(frozen=True, eq=False)
class Subset:
    variables: frozenset[int]
    columns: Array
    optimum: Optimum
    criterion: float
    unfitted: int = 0
    """How many variables have left since the last exact fit."""


@dataclass(frozen=True, eq=False)
class Stepwise:
    glm: Glm
    owner: Array
    """The variable of each column of the design, and −1 for the intercept."""
    penalty: float
    """What each coefficient adds to the deviance."""

    @cached_property
    def _gram(self) -> Array:
        return self.glm.gram()

    @cached_property
    def _null_value(self) -> float:
        return self.glm.value(self.glm.null_start())

    @cached_property
    def _has_copies(self) -> bool:
        """Whether some columns determine others. Which of them count then depends on the subset."""
        return not independent_columns(self._gram).all()

    @cached_property
    def _columns_of(self) -> dict[int, Array]:
        return {variable: np.flatnonzero(self.owner == variable) for variable in np.unique(self.owner[1:]).tolist()}

    @cached_property
    def _outlier_variables(self) -> set[int]:
        """The variables whose score statistic an outlier can hide, so that only an exact fit can judge them."""
        if not self.glm.outlier_magnitude:
            return set()
        return set(self.owner[np.abs(self.glm.design).max(axis=0) > MAX_ROW_NORM].tolist())

    def _independent(self, variables: frozenset[int]) -> Array:
        columns = np.sort(np.concatenate([[0], *(self._columns_of[variable] for variable in variables)]))
        return columns[independent_columns(self._gram[columns][:, columns])] if self._has_copies else columns

    def fit(self, variables: frozenset[int], start: Array | None = None) -> Subset:
        """`start` has an entry for every column of the design."""
        columns = self._independent(variables)
        first = None if start is None else self._expressed(self._gram[columns] @ start, columns)
        part, unit = replace(self.glm, design=self.glm.design.T[columns].T), self.glm.weight.mean()
        # The tiny ridge keeps a level with no events from running off, and moves the deviance by next to nothing.
        objective = with_ridge(part, 1e-6 * unit * (columns > 0))
        # With long tails the approximate start can be far worse than none.
        if first is None or part.value(first) < self._null_value:
            first = part.warm_start()
        optimum = maximize(objective, first, tolerance=part.limit_tolerance(1e-4 * unit))
        if part.diverging(optimum).any():  # One extreme row can hold a coefficient back while gaining next to nothing.
            optimum = maximize(objective, optimum.coefficients, tolerance=part.limit_tolerance(1e-9 * unit))
        return Subset(variables, columns, optimum, self.penalty * len(columns) - 2 * optimum.value)

    def _expressed(self, products: Array, columns: Array) -> Array:
        """The coefficients on these columns of whatever has these products with them."""
        return solve(self._gram[columns][:, columns], products)

    def walk(self, here: Subset, *, add: bool, drop: bool, keep: frozenset[int], most: float) -> Iterator[Subset]:
        """The subset after each best move, for as long as one lowers the criterion. Adding ends at `most` columns."""
        while True:
            coefficients = np.zeros(len(self.owner))
            coefficients[here.columns] = here.optimum.coefficients
            if drop and len(here.columns) > MAX_EXACT_TERMS and (quick := self._quick_drop(here, keep, coefficients)):
                yield (here := quick)
                continue
            if here.unfitted:
                here = self.fit(here.variables, coefficients)
                continue
            adding = add and len(here.columns) < most
            moves = [
                *(self._drops(here, keep) if drop else ()),
                *(self._additions(here, coefficients) if adding else ()),
            ]
            best = here
            for hope, variable, step in sorted(moves, key=lambda move: (round(move[0], 8), -move[1])):
                if here.criterion + hope >= best.criterion:
                    break
                tried = self.fit(here.variables ^ {variable}, coefficients + step)
                # A variable that adds no column of its own leaves at no cost.
                idle = best is here and tried.variables < here.variables and len(tried.columns) == len(here.columns)
                if tried.criterion < best.criterion - 1e-7 or idle:
                    best = tried
            if best is here:
                return
            yield (here := best)

    def _quick_drop(self, here: Subset, keep: frozenset[int], coefficients: Array) -> Subset | None:
        """The best drop by Wald's statistic, if it lowers the criterion."""
        moves = self._drops(here, keep, slack=1)
        change, variable, step = min(moves, key=lambda move: move[0], default=(0.0, 0, coefficients))
        if change > -1e-5:
            return None
        stays, rest = self.owner[here.columns] != variable, here.variables - {variable}
        if here.unfitted + 1 == DROPS_PER_FIT or self._has_spares(rest, here.columns[stays]):
            fitted = self.fit(rest, coefficients + step)
            return fitted if here.unfitted or fitted.criterion < here.criterion else None
        columns, criterion = here.columns[stays], here.criterion + change
        optimum = replace(
            here.optimum,
            coefficients=(coefficients + step)[columns],
            value=(self.penalty * len(columns) - criterion) / 2,
            information=here.optimum.information[np.ix_(stays, stays)],
        )
        return Subset(rest, columns, optimum, criterion, here.unfitted + 1)

    def _has_spares(self, variables: frozenset[int], columns: Array) -> bool:
        """Whether these variables have columns that were copies, and no longer are."""
        return self._has_copies and len(self._independent(variables)) > len(columns)

    def _drops(self, here: Subset, keep: frozenset[int], slack: float = SLACK) -> Iterator[tuple[float, int, Array]]:
        """Each variable, with the lowest change in the criterion to hope for and the likely step."""
        covariance, coefficients = invert(here.optimum.information), here.optimum.coefficients
        owner = self.owner[here.columns]
        spare = (
            np.setdiff1d(np.flatnonzero(np.isin(self.owner, list(here.variables))), here.columns)
            if self._has_copies
            else owner[:0]
        )
        stand_ins = (
            self._expressed(self._gram[here.columns][:, spare], here.columns)
            if len(spare)
            else np.empty((len(owner), 0))
        )
        for variable in here.variables - keep:
            own, step, wald = np.flatnonzero(owner == variable), np.zeros(len(self.owner)), 0.0
            lost = _not_covered(stand_ins[own][:, self.owner[spare] != variable])
            if len(lost):
                pull = _divided(lost @ covariance[np.ix_(own, own)] @ lost.T, lost @ coefficients[own]) @ lost
                step[here.columns], wald = -covariance[:, own] @ pull, float(coefficients[own] @ pull)
            yield wald / slack - self.penalty * len(lost) - 1e-6, variable, step

    def _additions(self, here: Subset, coefficients: Array) -> Iterator[tuple[float, int, Array]]:
        _, gradient, information = self.glm(coefficients)
        explained = solve(information[np.ix_(here.columns, here.columns)], information[here.columns])
        for variable, own in self._columns_of.items():
            if variable not in here.variables:
                rest = information[own][:, own] - information[own][:, here.columns] @ explained[:, own]
                if variable in self._outlier_variables:
                    yield -np.inf, variable, np.zeros(len(self.owner))
                    continue
                if not np.any(rest.diagonal() > 1e-9 * information.diagonal()[own]):
                    continue
                step, entangled = np.zeros(len(self.owner)), len(own) > 1 and self._has_copies
                step[own] = np.linalg.pinv(rest, 1e-9) @ gradient[own] if entangled else _divided(rest, gradient[own])
                step[here.columns] = -explained[:, own] @ step[own]
                price = self.penalty * (1 if entangled else len(own))
                yield price - SLACK * float(gradient[own] @ step[own]), variable, step


def _divided(matrix: Array, vector: Array) -> Array:
    return vector / matrix[0] if len(vector) == 1 else solve(matrix, vector)


def _not_covered(stand_ins: Array) -> Array:
    """The combinations of a variable's coefficients that go with it, since no spare column of another replaces them."""
    if not np.any(np.abs(stand_ins) > 1e-6):
        return np.eye(len(stand_ins))
    vectors, values, _ = np.linalg.svd(stand_ins)
    return vectors.T[np.count_nonzero(values > 1e-6) :]

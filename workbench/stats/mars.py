"""Friedman's adaptive splines: add pairs of hinges greedily, then prune by generalised cross-validation.

Each candidate hinge keeps what is left of it after the terms so far. A new term updates that from sums per knot.
"""

from dataclasses import dataclass, field

import numpy as np

from workbench.core.arrays import Array
from workbench.stats.bin_counts import candidate_edges, locate
from workbench.stats.jit import compiled
from workbench.stats.likelihood import weighted_gram
from workbench.stats.newton import invert

type Term = tuple[tuple[int, float, int], ...]
"""Factors of (column, knot, side): max(0, side · (x − knot)), or for side 0 the straight x − knot."""

KNOTS = 100
# The forward pass ends when a pair adds less R² than this.
THRESHOLD = 0.001


def term_values(term: Term, matrix: Array) -> Array:
    values = np.ones(len(matrix))
    for column, knot, side in term:
        values *= np.maximum(side * (matrix[:, column] - knot), 0) if side else matrix[:, column] - knot
    return values


@dataclass(eq=False)
class _Parent:
    """A term times each hinge, as [column, knot]. Knot 0 is the column's least value, and so the straight line."""

    term: Term
    values: Array
    allowed: Array
    length: Array
    squares: Array
    with_line: Array
    with_outcomes: Array


@dataclass(eq=False)
class _Forward:
    matrix: Array
    owner: Array
    outcomes: Array
    weight: Array
    cases: Array
    axes: list[Array] = field(default_factory=list)
    parents: list[_Parent] = field(default_factory=list)

    def __post_init__(self) -> None:
        rows, columns = self.matrix.shape
        self.knots, self.slots = np.zeros((columns, 2 * KNOTS + 1)), np.empty((columns, rows), np.uint8)
        self.real = np.zeros(self.knots.shape, dtype=bool)
        for column, values in enumerate(self.matrix.T):
            edges = np.union1d(values.min(), candidate_edges(values, self.weight, KNOTS))
            self.knots[column, : len(edges)], self.real[column, : len(edges)] = edges, True
            self.slots[column] = locate(values, edges)[0]
        width = int(self.real.sum(axis=1).max())
        self.knots, self.real = self.knots[:, :width], self.real[:, :width]
        self.end_cases = 3 - np.log2(0.05 / columns)  # Friedman's end span.

    def _above(self, amounts: Array) -> Array:
        """The sums of `amounts` times 1, x and x² over the rows above each knot."""
        sums = _slot_sums(self.matrix.T, self.slots, amounts, self.knots.shape[1] + 1)
        return np.moveaxis(np.cumsum(sums[:, :0:-1], axis=1)[:, ::-1], -1, 0)

    def _products(self, values: Array) -> Array:
        ones, firsts, _ = self._above(self.weight * values)
        return firsts - self.knots * ones

    def add_parent(self, term: Term, values: Array) -> None:
        ones, firsts, seconds = self._above(self.weight * values**2)
        knots, least = self.knots, self.knots[:, :1]
        cases = self._above(self.cases * (values != 0))[0]
        total, margin = self.cases @ (values != 0), self.end_cases * (1 + bool(term))
        allowed = self.real & (cases >= margin) & (total - cases >= margin)
        allowed[:, 0] = cases[:, 0] >= (margin if term else 0)
        allowed[np.isin(self.owner, [self.owner[column] for column, _, _ in term])] = False
        squares = seconds - 2 * knots * firsts + knots**2 * ones
        with_line = seconds - (knots + least) * firsts + knots * least * ones
        with_outcomes = np.array([self._products(values * outcome) for outcome in self.outcomes])
        parent = _Parent(term, values, allowed, squares.copy(), squares, with_line, with_outcomes)
        for axis in self.axes:
            self._remove(axis, parent)
        self.parents.append(parent)

    def _remove(self, axis: Array, parent: _Parent) -> None:
        along = self._products(parent.values * axis)
        parent.squares -= along**2
        parent.with_line -= along * along[:, :1]
        parent.with_outcomes -= (self.outcomes @ (self.weight * axis))[:, None, None] * along

    def add_axis(self, values: Array) -> bool:
        """False if the terms so far already hold these values."""
        length = self.weight @ values**2
        for axis in self.axes:
            values = values - axis * (self.weight * axis @ values)
        if not (rest := self.weight @ values**2) > 1e-9 * length:
            return False
        self.axes.append(values / np.sqrt(rest))
        for parent in self.parents:
            self._remove(self.axes[-1], parent)
        return True

    def best_pair(self, parent: _Parent) -> tuple[float, list[Term]]:
        """The fall in the sum of squares from the line and then the hinge, which together span both hinges."""
        line = np.where(parent.squares[:, :1] > 1e-8 * parent.length[:, :1], parent.squares[:, :1], np.inf)
        share = parent.with_line / line
        rest = parent.squares - share * parent.with_line
        rest = np.where(rest > 1e-8 * parent.length[:, :1], rest, np.inf)
        straight = parent.with_outcomes[..., :1]
        gain = (straight**2 / line + (parent.with_outcomes - share * straight) ** 2 / rest).sum(axis=0)
        gain = np.where(parent.allowed, gain, 0)
        column, knot = np.unravel_index(np.argmax(gain >= gain.max() * (1 - 1e-9)), gain.shape)
        sides = (1, -1) if knot else (0,)
        return gain[column, knot], [(*parent.term, (int(column), float(self.knots[column, knot]), s)) for s in sides]


def forward_pass(
    matrix: Array, owner: Array, outcomes: Array, weight: Array, cases: Array, degree: int, most: int
) -> list[Term]:
    """`outcomes` has a centred row per response. No term holds two columns of the same `owner`."""
    state, terms = _Forward(np.asfortranarray(matrix), owner, outcomes, weight, cases), list[Term]()
    state.add_axis(np.ones(len(matrix)))
    state.add_parent((), np.ones(len(matrix)))
    total = (outcomes**2 @ weight).sum()
    while (before := len(terms)) + 2 < most:
        gain, pair = max(map(state.best_pair, state.parents), key=lambda found: round(found[0] / (total or 1), 10))
        for term in pair if gain > THRESHOLD * total else ():
            if state.add_axis(values := term_values(term, matrix)):
                terms.append(term)
                if len(term) < degree:
                    state.add_parent(term, values)
        if len(terms) == before:
            break
    return terms


def prune(basis: Array, outcomes: Array, weight: Array, cases: float, penalty: float) -> Array:
    """The columns of the subset with the lowest GCV, among those that backward elimination passes."""
    basis = basis - weight @ basis / weight.sum()
    basis /= np.sqrt(weight @ basis**2)
    covariance, products = invert(weighted_gram(basis, weight)), (outcomes * weight @ basis).T
    coefficients, kept = covariance @ products, np.arange(basis.shape[1])
    total = (outcomes**2 @ weight).sum()
    squares, best = max(total - np.sum(coefficients * products), 1e-12 * total), (np.inf, kept[:0])
    while True:
        spent = (len(kept) + 1 + penalty * len(kept) / 2) / cases
        if spent < 1 and (gcv := squares / (1 - spent) ** 2) <= best[0]:
            best = gcv, kept
        if not len(kept):
            return best[1]
        losses = (coefficients**2).sum(axis=1) / covariance.diagonal()
        worst = np.argmin(losses)
        pull, others = covariance[worst] / covariance[worst, worst], np.arange(len(kept)) != worst
        coefficients = (coefficients - np.outer(pull, coefficients[worst]))[others]
        covariance = (covariance - np.outer(pull, covariance[worst]))[others][:, others]
        squares, kept = squares + losses[worst], kept[others]


@compiled
def _slot_sums(columns: Array, slots: Array, amounts: Array, width: int) -> Array:
    sums = np.zeros((len(columns), width, 3))
    for j in range(len(columns)):
        for i in range(len(amounts)):
            first, slot = amounts[i] * columns[j, i], slots[j, i]
            sums[j, slot, 0] += amounts[i]
            sums[j, slot, 1] += first
            sums[j, slot, 2] += first * columns[j, i]
    return sums

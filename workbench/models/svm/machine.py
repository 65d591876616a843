"""One fitted support vector machine: exact, or on landmarks."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from sklearn import config_context

from workbench.core.arrays import Array
from workbench.core.state import require, require_shape
from workbench.models.predict_function import count_outputs
from workbench.stats.hinge import solve_hinges
from workbench.stats.kernels import Kernel
from workbench.stats.threads import blocks, map_blocks

KERNELS = ("rbf", "polynomial", "linear")
MAX_DEGREE = 10
BLOCK_ROWS = 2048
# Past this many rows the kernel is computed afresh at each step, which keeps the memory flat.
MAX_KEPT_ROWS = 60_000


@dataclass(frozen=True)
class SvmKernel:
    """x·x′, (1 + x·x′) to the power `degree`, or exp(−‖x−x′‖² / σ²)."""

    name: str
    sigma: float = 1.0
    degree: int = 1

    def __call__(self, rows: Array, others: Array) -> Array:
        if self.name == "rbf":
            return Kernel("rbf", self.sigma**-2.0)(rows, others)
        return rows @ others.T if self.name == "linear" else (1 + rows @ others.T) ** self.degree

    def validate_state(self) -> None:
        """Raise StateError unless the name and the parameters are valid."""
        is_valid = self.name in KERNELS and self.sigma > 0 and self.degree in range(1, MAX_DEGREE + 1)
        require(is_valid, "the SVM's kernel is invalid")


class Problem(NamedTuple):
    rows: Array
    y: Array
    weight: Array
    classes: int


@dataclass(frozen=True, eq=False)
class Machine:
    support: Array
    """Which training rows it keeps."""
    coefficients: Array
    """[kept row, decision]"""
    intercepts: Array
    ballot: Array | None = None
    """[decision, class]: with many classes, whom each decision between a pair speaks for and against."""

    def decisions(self, kernel: Array) -> Array:
        return kernel @ self.coefficients + self.intercepts

    def margins(self, kernel: Array) -> Array:
        """One column, or one per class."""
        if self.ballot is None:
            return self.decisions(kernel)
        # A class that the training rows lacked loses to every other.
        return np.tanh(self.decisions(kernel)) @ self.ballot - self.ballot.shape[1] * ~self.ballot.any(axis=0)

    def streamed(self, kernel: SvmKernel, rows: Array, vectors: Array) -> Array:
        if not len(vectors) or not len(rows):
            return self.margins(np.empty((len(rows), len(vectors))))
        return np.vstack(map_blocks(lambda some: self.margins(kernel(rows[some], vectors)), len(rows), BLOCK_ROWS))

    def validate_state(self, row_count: int, class_count: int) -> None:
        """Raise StateError unless this maps `row_count` support vectors to margins for `class_count` classes."""
        decision_count = len(self.intercepts)
        require_shape("the SVM's coefficients", self.coefficients, row_count, decision_count)
        if self.ballot is None:
            require(decision_count == count_outputs(class_count), "the SVM has the wrong number of outputs")
        else:
            require_shape("the SVM's coding matrix", self.ballot, decision_count, class_count)


class Solved(NamedTuple):
    machine: Machine
    steps: int
    bounded: bool
    """Whether the cost limits any row. If not, a higher one changes nothing."""


def exact(matrix: Array, problem: Problem, cost: float, epsilon: float) -> Solved:
    from sklearn.svm import SVC, SVR  # It would add almost half a second to the start of every command.

    solver = (
        SVC(kernel="precomputed", C=cost) if problem.classes else SVR(kernel="precomputed", C=cost, epsilon=epsilon)
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        solver.fit(matrix, problem.y, problem.weight)
    coefficients, ballot, support = solver.dual_coef_.T, None, solver.support_.astype(np.intp)
    if problem.classes > 2:
        pairs, own = (
            list(combinations(range(len(solver.classes_)), 2)),
            np.searchsorted(solver.classes_, problem.y[support]),
        )
        coefficients = np.column_stack(
            [np.where(own == a, coefficients[:, b - 1], coefficients[:, a] * (own == b)) for a, b in pairs]
        )
        ballot = np.array([np.diff(np.eye(problem.classes)[solver.classes_[[b, a]]], axis=0)[0] for a, b in pairs])
        ballot *= 1 if len(pairs) > 1 else -1  # With two classes alone, scikit-learn turns the sign.
    bounded = bool(np.any(np.abs(coefficients) >= cost * problem.weight[support, None] * (1 - 1e-9)))
    return Solved(Machine(support, coefficients, solver.intercept_, ballot), int(np.max(solver.n_iter_)), bounded)


def on_landmarks(kernel: SvmKernel, problem: Problem, cost: float, epsilon: float, support: Array) -> Machine:
    """Nyström's approximation. With many classes, each stands against all others."""
    rows, y, weight, classes = problem
    landmarks, step = rows[support], -(-len(rows) // MAX_KEPT_ROWS)
    among = kernel(landmarks, landmarks)
    centre, penalty = among.mean(axis=0), np.pad(among + 1e-8 * np.diag(among.diagonal() + 1), (1, 0))

    def design(some: Array) -> Array:
        matrix = np.ones((len(some), len(landmarks) + 1))
        for block in blocks(len(some), BLOCK_ROWS):
            np.subtract(kernel(some[block], landmarks), centre, out=matrix[block, 1:])
        return matrix

    kept, ones, found = design(rows[::step]), np.ones(len(y)), []
    for code in range(classes) if classes > 2 else [1]:
        sides = [(np.where(y == code, 1.0, -1.0), ones)] if classes else [(ones, y - epsilon), (-ones, -y - epsilon)]
        thinned = [(sign[::step], offset[::step]) for sign, offset in sides]
        start = np.append(np.average(sides[0][0], weights=weight) if classes else 0, 0 * centre)
        start = solve_hinges(kept.__getitem__, thinned, cost * step * weight[::step], penalty, start)
        found.append(
            start if step == 1 else solve_hinges(lambda some: design(rows[some]), sides, cost * weight, penalty, start)
        )
    coefficients = np.array(found).T
    return Machine(support, coefficients[1:], coefficients[0] - centre @ coefficients[1:])

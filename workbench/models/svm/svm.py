"""Support vector machines, and the search over their settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.costs import Costs
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError
from workbench.core.schema import Features
from workbench.core.seeds import stream
from workbench.core.state import require_indices, require_shape
from workbench.metrics.registry import get_metric
from workbench.models.base import Classifier, Predictor, Regressor
from workbench.models.calibration import held_out_calibration, probabilities
from workbench.models.checks import check_choice, check_range, within_max_rows
from workbench.models.losses import TOO_FEW_TO_TUNE, flat, scored_rows
from workbench.models.svm.machine import KERNELS, MAX_DEGREE, Machine, Problem, SvmKernel, exact, on_landmarks
from workbench.preprocessing.scores import Scores
from workbench.preprocessing.training import Training
from workbench.stats.threads import thread_map

SIGMAS = (0.5, 5, 10, 15, 25, 50, 100, 250, 500)
COSTS = (0.01, 0.05, 0.1, 0.5, 1, 5, 10, 50, 100, 500)
# Of the book's 40% for training and 30% for validation.
VALIDATION_SHARE = 3 / 7
# Once libsvm needs this many steps per row, a higher cost would take far longer still, and is not tried.
MAX_STEPS_PER_ROW = 100
MOST_ROWS = 20_000
# A row's cost is C times its weight, and libsvm's time grows with that, so larger weights are scaled down to this mean.
MAX_MEAN_WEIGHT = 100


def _limit_weight(weight: Array) -> Array:
    """Return `weight`, scaled so that its mean is at most `MAX_MEAN_WEIGHT`."""
    return weight * min(MAX_MEAN_WEIGHT / weight.mean(), 1.0)


@dataclass(eq=False, repr=False)
class _Svm(Predictor):
    """
    Parameters
    ----------
    kernel : "rbf" is exp(−‖x−x′‖² / `sigma`²), "polynomial" is (1 + x·x′) to the power `degree`, and "linear" x·x′.
    C : the cost of a row on the wrong side of the margin, times its count. Counts that average over 100 are scaled
        down to that mean.
    tune_by : the measure that chooses among several `sigma`, `degree` and `C`; by default AUC or RMSE.
    max_exact_rows : above this many rows, `landmarks` random rows span the solution (Nyström).
    max_rows : above this many rows, an even sample of them is fitted, in which a rare class keeps all of its own.
    tame : whether long tails go through asinh. If not, all inputs are plain z-scores.

    `grid_` has each setting's result on the validation rows.
    """

    self_tuned = ("sigma", "degree", "C", "epsilon")

    kernel: str = "rbf"
    sigma: float | Sequence[float] = SIGMAS
    degree: int | Sequence[int] = 2
    C: float | Sequence[float] = COSTS
    tune_by: str | None = None
    max_exact_rows: int = 5000
    landmarks: int = 500
    max_rows: int = 200_000
    tame: bool = True
    random_state: int | None = 0

    def _epsilons(self) -> tuple[float, ...]:
        return (0.0,)

    def _problem(self, rows: Training) -> Problem:
        raise NotImplementedError

    def _values(self, margins: Array) -> Array:
        """Good enough to rank by, before any calibration."""
        raise NotImplementedError

    def _fit_machine(self, training: Training) -> None:
        check_choice(self, "kernel", KERNELS)
        check_range(self, "sigma", "C", above=True)
        check_range(self, "degree", low=1, high=MAX_DEGREE, whole=True)
        check_range(self, "max_exact_rows", "landmarks", low=10, high=MOST_ROWS, whole=True)
        self.scores_ = Scores.of(training, tame=self.tame)
        self.notes_ += self.scores_.design.notes
        if training.weight.mean() > MAX_MEAN_WEIGHT:
            self.notes_.append(f"The counts were scaled down to a mean of {MAX_MEAN_WEIGHT} before they multiplied C.")
        self.kernel_, self.C_, self.epsilon_ = self._tune(training)
        self.machine_ = self._solve(self._problem(training))
        self.training_rows_, self.support_y_ = (
            training.features.values[self.machine_.support],
            training.y[self.machine_.support],
        )
        if len(training) > self.max_exact_rows:
            self.notes_.append(
                f"Above {self.max_exact_rows:,} rows it is tuned on that many, and its kernel is approximated from "
                f"{len(self.support_y_):,} landmark rows (Nyström)."
            )

    def _solve(self, problem: Problem, *, approximate: bool = False) -> Machine:
        if len(problem.y) <= self.max_exact_rows and not approximate:
            return exact(self.kernel_(problem.rows, problem.rows), problem, self.C_, self.epsilon_).machine
        count, chance = min(int(self.landmarks), len(problem.y)), problem.weight / problem.weight.sum()
        support = stream(self.random_state, "landmarks").choice(len(chance), count, replace=False, p=chance)
        return on_landmarks(self.kernel_, problem, self.C_, self.epsilon_, support)

    def _tune(self, training: Training) -> tuple[SvmKernel, float, float]:
        sigmas = sorted(set(as_tuple(self.sigma))) if self.kernel == "rbf" else [1]
        degrees = sorted(set(as_tuple(self.degree))) if self.kernel == "polynomial" else [1]
        kernels, costs = (
            [SvmKernel(self.kernel, *pair) for pair in product(sigmas, degrees)],
            sorted(set(as_tuple(self.C))),
        )
        if not (count := len(kernels) * len(costs) * len(self._epsilons())):
            raise OptionError("sigma, degree, C and epsilon each need at least one value.")
        parts = (
            None
            if count == 1
            else training.thinned_by_class(int(self.max_exact_rows)).split(self.random_state, VALIDATION_SHARE)
        )
        if parts is None:
            self.notes_ += [TOO_FEW_TO_TUNE] * (count > 1)
            return (
                min(kernels, key=lambda k: abs(k.sigma - 5)),
                min(costs, key=lambda c: abs(c - 1)),
                self._epsilons()[0],
            )
        problem, test = self._problem(parts[0]), parts[1]
        kind, unseen = test.sample.outcomes.target.kind, self.scores_(test.features)
        measure = get_metric(self.tune_by or {0: "rmse", 2: "auc"}.get(test.classes, "accuracy"), kind)

        def along_costs(kernel: SvmKernel) -> list[tuple[SvmKernel, float, float, float]]:
            matrix, across, found = kernel(problem.rows, problem.rows), kernel(unseen, problem.rows), []
            for epsilon in self._epsilons():
                solved, value = None, np.nan
                for cost in costs:
                    if solved is not None and solved.steps > MAX_STEPS_PER_ROW * len(matrix):
                        value = np.nan
                    elif solved is None or solved.bounded:
                        machine = (solved := exact(matrix, problem, cost, epsilon)).machine
                        value = measure(
                            scored_rows(test, self._values(machine.margins(across[:, machine.support])), Costs())
                        )
                    found.append((kernel, cost, epsilon, value))
            return found

        tried = [row for rows in thread_map(along_costs, kernels) for row in rows]
        best = int(np.nanargmin([round(measure.loss(row[-1]), 12) for row in tried]))
        grid = pd.DataFrame(
            [(k.sigma, k.degree, *rest) for k, *rest in tried], columns=[*self.self_tuned, measure.name]
        )
        self.tuned_ = {name: grid[name][best].item() for name in self.self_tuned if grid[name].nunique() > 1}
        self.grid_ = grid[[*self.tuned_, measure.name]].assign(selected=grid.index == best)
        return tried[best][:3]

    @property
    def intercept_(self) -> Array:
        """The constant in each margin."""
        return self.machine_.intercepts

    def _vectors(self) -> Array:
        return self.scores_(Features(self.training_rows_, self.schema_))

    def _margins(self, features: Features) -> Array:
        return self.machine_.streamed(self.kernel_, self.scores_(features), self._vectors())

    def hidden_units(self, X: Any) -> Array:
        """Read as a network, it has a hidden unit per support vector."""
        return self.kernel_(self.scores_(self._features(X)), self._vectors())

    def support_vectors(self) -> pd.DataFrame:
        """The training rows that it keeps, heaviest first, with their outcome and coefficient."""
        coefficients = self.machine_.coefficients
        table = Features(self.training_rows_, self.schema_).to_frame()
        table["(outcome)"] = np.array(self.labels_)[self.support_y_] if self.labels_ else self.support_y_
        table["(coefficient)"] = np.take_along_axis(coefficients, np.abs(coefficients).argmax(axis=1)[:, None], 1)[:, 0]
        return table.sort_values("(coefficient)", key=abs, ascending=False, kind="stable", ignore_index=True)

    @property
    def stored_row_count(self) -> int:
        return len(self.training_rows_)

    def validate_state(self) -> None:
        super().validate_state()
        self.scores_.validate_state(self.schema_)
        self.kernel_.validate_state()
        self.machine_.validate_state(self.stored_row_count, len(self.labels_))
        require_shape("the support vectors", self.training_rows_, self.stored_row_count, len(self.schema_))
        require_shape("the support vectors' outcomes", self.support_y_, self.stored_row_count)


@dataclass(eq=False, repr=False)
class SVMClassifier(_Svm, Classifier):
    """Probabilities are calibrated on held-out rows. `balanced` gives each class the same total cost.

    Many classes are decided pair by pair, or on landmarks each against the rest.
    """

    balanced: bool = False

    def _problem(self, rows: Training) -> Problem:
        weight = rows.balanced_weight() if self.balanced else rows.weight
        return Problem(self.scores_(rows.features), rows.y, _limit_weight(weight), rows.classes)

    def _values(self, margins: Array) -> Array:
        return probabilities(margins)

    def _fit(self, training: Training) -> None:
        self._fit_machine(training := within_max_rows(self, training.canonical()))

        def margins(train: Training, test: Training) -> Array:
            problem = self._problem(train)
            machine = self._solve(problem, approximate=len(training) > self.max_exact_rows)
            return machine.streamed(self.kernel_, self.scores_(test.features), problem.rows[machine.support])

        self.calibration_ = held_out_calibration(training.thinned_by_class(3 * MOST_ROWS), margins, self.random_state)

    def _predict(self, features: Features) -> Array:
        return self.calibration_(self._margins(features))

    def margin(self, X: Any) -> Array:
        """The decision value before calibration; with many classes, a score for each."""
        return flat(self._margins(self._features(X)))

    def validate_state(self) -> None:
        super().validate_state()
        require_indices("the support vectors' classes", self.support_y_, len(self.labels_))
        self.calibration_.validate_state(len(self.labels_))


@dataclass(eq=False, repr=False)
class SVMRegressor(_Svm, Regressor):
    """The target is z-scored, so `epsilon`, the error that costs nothing, is in its standard deviations."""

    epsilon: float | Sequence[float] = (0.1, 0.3, 0.6)

    def _epsilons(self) -> tuple[float, ...]:
        check_range(self, "epsilon")
        return as_tuple(self.epsilon)

    def _fit(self, training: Training) -> None:
        training = within_max_rows(self, training.canonical())
        self.centre_, self.spread_ = training.mean_and_spread()
        self._fit_machine(training)

    def _problem(self, rows: Training) -> Problem:
        return Problem(
            self.scores_(rows.features), (rows.y - self.centre_) / self.spread_, _limit_weight(rows.weight), 0
        )

    def _values(self, margins: Array) -> Array:
        return margins[:, 0] * self.spread_ + self.centre_

    def _predict(self, features: Features) -> Array:
        return self._values(self._margins(features))

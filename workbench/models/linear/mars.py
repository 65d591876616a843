"""Multivariate adaptive regression splines (Friedman, 1991)."""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.errors import OptionError
from workbench.core.schema import Column, Features, Schema
from workbench.core.state import require
from workbench.models.base import Classifier, Predictor, Regressor
from workbench.models.checks import check_range
from workbench.models.linear.plain import plain_regression
from workbench.preprocessing.design import Design
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.mars import Term, forward_pass, prune, term_values

# The terms are chosen on at most this many rows. Their coefficients use every row.
MAX_SEARCH_ROWS = 100_000
MAX_TERMS = 200


@dataclass(eq=False, repr=False)
class _Mars(Predictor):
    """
    Parameters
    ----------
    degree : the most hinges in one term; 2 allows interactions.
    max_terms : for the forward pass. By default twice the inputs, from 21 to 201, as in R's earth.
    penalty : what each knot costs in the pruning. By default 2, or 3 with interactions.

    In `summary()`, h(x) is max(0, x). Its p-values take the terms as given, and so are too small.
    """

    degree: int = 1
    max_terms: int | None = None
    penalty: float | None = None

    def _fit(self, training: Training) -> None:
        # Not check_range, which would let through a list of values to tune among, or no degree at all.
        if self.degree not in range(1, 11):
            raise OptionError(f"degree must be a whole number from 1 to 10, not {self.degree!r}.")
        if self.max_terms is not None and self.max_terms not in range(3, MAX_TERMS + 2):
            raise OptionError(f"max_terms must lie between 3 and {MAX_TERMS + 1}, not {self.max_terms!r}.")
        check_range(self, "penalty")
        training = training.canonical()
        self.design_ = Design.of(training.features, training.weight, drop_first=False)
        self.hinges_ = self._choose(training.thinned(MAX_SEARCH_ROWS)) if len(self.design_) else []
        self.basis_ = Schema(tuple(Column(self._label(term)) for term in self.hinges_))
        self.regression_ = plain_regression(training.classes).fit_rows(
            replace(training, features=self._basis(training.features))
        )
        self.notes_ += self.design_.notes + self.regression_.notes_

    def _choose(self, rows: Training) -> list[Term]:
        matrix, weight, design = self.design_.matrix(rows.features), rows.weight, self.design_
        outcomes = (
            1.0 * (rows.y == np.arange(rows.classes == 2, rows.classes)[:, None]) if rows.classes else rows.y[None]
        )
        outcomes = outcomes - (outcomes @ weight / weight.sum())[:, None]
        most = self.max_terms or min(MAX_TERMS, max(20, 2 * len(design))) + 1
        terms = forward_pass(matrix, design.column_of_term, outcomes, weight, rows.observed, self.degree, most)
        if not terms:
            return []
        basis = np.array([term_values(term, matrix) for term in terms]).T
        penalty = 2 + (self.degree > 1) if self.penalty is None else self.penalty
        return sorted(terms[position] for position in prune(basis, outcomes, weight, rows.cases, penalty))

    def _label(self, term: Term) -> str:
        factors = []
        for column, knot, side in term:
            name, scale = self.design_.names[column], self.design_.scale[column]
            at = round(knot * scale + self.design_.mean[column], 9 - int(np.log10(scale))) + 0.0
            offset = name if at == 0 else f"{name} {'−' if at > 0 else '+'} {abs(at):.10g}"
            straight = offset if at == 0 else f"({offset})"
            factors.append(f"h({offset})" if side > 0 else f"h({at:.10g} − {name})" if side else straight)
        return " × ".join(factors)

    def _basis(self, features: Features) -> Features:
        """In the columns' own units."""
        matrix, values = self.design_.matrix(features), np.empty((len(features), len(self.hinges_)), order="F")
        for position, term in enumerate(self.hinges_):
            values[:, position] = term_values(term, matrix) * self.design_.scale[[factor[0] for factor in term]].prod()
        return Features(values, self.basis_)

    def _predict(self, features: Features) -> Array:
        return self.regression_._predict(self._basis(features))

    @with_event_heading
    def summary(self, level: float = 0.95) -> pd.DataFrame:
        return self.regression_.summary(level)

    def get_used_columns(self) -> set[str]:
        return self.design_.get_columns(self.schema_, self._get_used_terms())

    def _get_used_terms(self) -> list[int]:
        return [term for hinge in self.hinges_ for term, _, _ in hinge]

    def redact_columns(self, names: Set[str]) -> Self:
        redacted = super().redact_columns(names)
        redacted.design_ = self.design_.redact_columns(self.schema_, names)
        return redacted

    def validate_state(self) -> None:
        super().validate_state()
        self.design_.validate_state(self.schema_)
        require(set(self._get_used_terms()) <= set(range(len(self.design_))), "a hinge names no term")
        require(
            [column.type for column in self.basis_] == ["number"] * len(self.hinges_), "each hinge must have a column"
        )
        self.regression_.validate_state()
        require(self.regression_.schema_ == self.basis_, "the regression's schema differs from the hinges")
        require(len(self.regression_.labels_) == len(self.labels_), "the class counts disagree")


class MarsRegressor(_Mars, Regressor):
    """Least squares on hinges that are chosen from the data."""


@dataclass(eq=False, repr=False)
class MarsClassifier(_Mars, Classifier):
    """A logit on hinges that least squares chose, as in R's earth."""

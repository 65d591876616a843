"""The linear-programming classifier (Mangasarian, 1965)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.errors import DataError
from workbench.core.schema import Features
from workbench.core.state import require_shape
from workbench.models.base import BinaryClassifier
from workbench.models.calibration import held_out_calibration
from workbench.models.linear.coefficients import LinearPredictor
from workbench.models.svm.constraints import check_feasible, parse
from workbench.preprocessing.design import Design
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training

# The solver's time grows with the square of the terms, or faster.
MAX_TERMS = 500


@dataclass(eq=False, repr=False)
class LPClassifier(LinearPredictor, BinaryClassifier):
    """Minimises the total by which rows fall short of a margin of 1 on their side of the cut-off.

    Parameters
    ----------
    constraints : on the weights in the columns' own units, where a positive weight makes the event likelier:
        "debt >= 0", "debt >= 2 * age", "home[rent] >= home[own]".
    balanced : whether both classes count the same. If not, a rare event is often best served by no weights at all.
    max_rows : more rows are thinned to this many, the commoner class first.
    """

    constraints: Sequence[str] = ()
    balanced: bool = True
    max_rows: int = 10_000
    random_state: int | None = 0

    def _fit(self, training: Training) -> None:
        training = training.canonical()
        self.design_ = design = Design.of(training.features, training.weight, drop_first=False)
        if len(design) > MAX_TERMS:
            raise DataError(
                f"The linear programme would have {len(design):,} terms, past the limit of {MAX_TERMS}; "
                "exclude some columns, or use svm with kernel=linear."
            )
        self.notes_ += design.notes
        if len(training) > self.max_rows:
            training = training.thinned_by_class(int(self.max_rows))
            self.notes_.append(f"The programme was solved on {len(training):,} of the rows; max_rows sets that.")
        limits = self._limits(design)

        def solve(rows: Training) -> Array:
            return _solve(
                design.matrix(rows.features, intercept=True),
                rows.y,
                rows.balanced_weight() if self.balanced else rows.weight,
                limits,
            )

        self.standardized_ = solve(training)
        self.weights_ = self.standardized_[1:] / design.scale
        self.constant_ = float(self.standardized_[0] - self.weights_ @ design.mean)
        self.calibration_ = held_out_calibration(
            training, lambda train, test: design.matrix(test.features, intercept=True) @ solve(train), self.random_state
        )
        if not np.any(np.abs(self.standardized_[1:]) > 1e-9):
            self.notes_.append("The best weights are all 0, so it gives every row the same probability.")

    def _limits(self, design: Design) -> Array:
        """Rows (0, a, b) for the z-scored terms. A term that these rows lack has the weight 0."""
        possible = [f"{c.name}[{level}]" for c in self.schema_ for level in (*c.levels, "missing")]
        possible += [column.name for column in self.schema_ if not column.is_category]
        names = list(dict.fromkeys(design.names + possible))
        parsed = {str(text): parse(str(text), names) for text in as_tuple(self.constraints)}
        parsed = {
            text: np.column_stack([rows[:, : len(design)] / design.scale, rows[:, -1]]) for text, rows in parsed.items()
        }
        parsed = {text: rows / (np.abs(rows).max() or 1) for text, rows in parsed.items()}
        check_feasible(parsed)
        return np.pad(np.vstack([np.empty((0, len(design) + 1)), *parsed.values()]), ((0, 0), (1, 0)))

    def _get_equations(self) -> Array:
        return np.append(self.constant_, self.weights_[self.design_.order])[None]

    def _margins(self, features: Features) -> Array:
        return self.design_.matrix(features, intercept=True) @ self.standardized_

    def _predict(self, features: Features) -> Array:
        return self.calibration_(self._margins(features))

    def margin(self, X: Any) -> Array:
        """The weighted sum, less the cut-off."""
        return self._margins(self._features(X))

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """Each term's weight, in its own units and per standard deviation."""
        order = self.design_.order
        columns = {
            "weight": [self.constant_, *self.weights_[order]],
            "per_standard_deviation": [np.nan, *self.standardized_[1:][order]],
        }
        return pd.DataFrame(
            columns, pd.Index(["(Intercept)", *(self.design_.names[term] for term in order)], name="term")
        )

    def validate_state(self) -> None:
        super().validate_state()
        self.design_.validate_state(self.schema_)
        require_shape("the standardized coefficients", self.standardized_, len(self.design_) + 1)
        require_shape("the coefficients", self.weights_, len(self.design_))
        self.calibration_.validate_state(len(self.labels_))


def _solve(design: Array, y: Array, weight: Array, limits: Array) -> Array:
    """The dual has an equation per term, not per row, so it is far smaller. Its multipliers are the weights."""
    equations = np.hstack([design.T * (2 * y - 1), -limits[:, :-1].T])
    bounds = np.column_stack(
        [np.zeros(equations.shape[1]), np.append(weight / weight.mean(), np.full(len(limits), np.inf))]
    )
    gains = np.append(np.ones(len(y)), limits[:, -1])
    found = optimize.linprog(
        -gains,
        A_eq=equations,
        b_eq=np.zeros(len(equations)),
        bounds=bounds,
        method="highs-ipm",
        options={"presolve": False},
    )
    if not found.success:
        raise DataError(f"The linear programme failed: {found.message}")
    return -found.eqlin.marginals + 0.0

"""What the regression models share: their terms, and their table under the user's own names."""

from collections.abc import Sequence, Set
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from workbench.core.arrays import Array
from workbench.core.errors import DataError
from workbench.core.schema import Features
from workbench.core.state import require, require_shape
from workbench.models.linear.coefficients import LinearPredictor
from workbench.preprocessing.design import Design
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.outliers import RobustDesign, rescale_outlier_columns
from workbench.preprocessing.training import Training
from workbench.stats.threads import blocks

INTERCEPT = "(Intercept)"
MAX_TERMS = 5000


def fit_design(training: Training, only: Sequence[int] | None = None, *, drop_first: bool = True) -> RobustDesign:
    """Fit the design of the columns in `only`. Least squares keeps plain z-scores, as outliers keep their leverage."""
    design = Design.of(training.features, training.weight, only, drop_first=drop_first)
    if not training.classes:
        return RobustDesign(design, 0.0)
    return rescale_outlier_columns(design, training.features, training.weight)


class Regression(LinearPredictor):
    """Fits on z-scores, so that a column's scale cannot matter, and reports in the columns' own units.

    `terms_` names the entries of `term_coef_`. A term that earlier ones determine has a coefficient of 0
    and no standard error.
    """

    is_stable = True

    log_likelihood_: float
    parameters_: float
    estimated_: Array
    _degrees_of_freedom = np.inf

    def _fit_design(
        self, training: Training, only: Sequence[int] | None = None, *, drop_first: bool = True
    ) -> tuple[Array, float]:
        """Set `design_`, and return the design matrix and its `outlier_magnitude`."""
        self.design_, outlier_magnitude = fit_design(training, only, drop_first=drop_first)
        if len(self.design_) > MAX_TERMS:
            raise DataError(
                f"The regression would have {len(self.design_):,} terms, past the limit of {MAX_TERMS:,}; "
                "exclude some columns."
            )
        self.terms_ = [self.design_.names[term] for term in self.design_.order]
        self.notes_ += self.design_.notes
        return self.design_.matrix(training.features, intercept=True), outlier_magnitude

    def _store(self, coefficients: Array, covariance: Array | None) -> None:
        """Keep one equation, or several end to end, and convert them from z-scores."""
        design, width = self.design_, int(self.estimated_.sum())
        equations = coefficients.reshape(-1, width)
        self.standardized_ = np.zeros((len(equations), len(design) + 1))
        self.standardized_[:, self.estimated_] = equations

        to_units, shown = self._to_units(), np.append(0, design.order + 1)
        self.estimates_ = equations @ to_units.T
        self.std_errors_, self.parameters_ = np.full_like(self.estimates_, np.nan), len(coefficients)
        if covariance is not None:
            variances = [((to_units @ covariance[b, b]) * to_units).sum(axis=1) for b in blocks(len(covariance), width)]
            self.std_errors_ = np.where(self.estimated_[shown], np.sqrt(np.maximum(variances, 0)), np.nan)

    def _to_units(self) -> Array:
        """The matrix from one equation's estimated coefficients to the intercept and `terms_`."""
        design = self.design_
        to_units = np.diag(np.append(1, 1 / design.scale))
        to_units[0, 1:] = -design.mean / design.scale
        return to_units[np.append(0, design.order + 1)][:, self.estimated_]

    def _get_equations(self) -> Array:
        return self.estimates_

    @property
    def aic_(self) -> float:
        return 2 * self.parameters_ - 2 * self.log_likelihood_

    def _predictors(self, features: Features) -> Array:
        """The linear predictors, with a row per equation."""
        return self.standardized_ @ self.design_.matrix(features, intercept=True).T

    @with_event_heading
    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """A row per term, with its Wald test and interval."""
        estimate, error = self.estimates_.ravel(), self.std_errors_.ravel()
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = estimate / error
        margin = special.stdtrit(self._degrees_of_freedom, (1 + level) / 2) * error
        columns = {
            "coefficient": estimate,
            "std_error": error,
            "statistic": statistic,
            "p_value": 2 * special.stdtr(self._degrees_of_freedom, -np.abs(statistic)),
            "low": estimate - margin,
            "high": estimate + margin,
        }
        return pd.DataFrame(columns, index=self._term_index())

    def _term_index(self) -> pd.Index:
        terms = pd.Index([INTERCEPT, *self.terms_], name="term")
        if len(self.estimates_) == 1:
            return terms
        return pd.MultiIndex.from_product([self.labels_[: len(self.estimates_)], terms], names=["class", "term"])

    def effects(self, level: float = 0.95) -> pd.DataFrame:
        """Each slope with its interval on one scale: per standard deviation of a number, and per indicator."""
        design, table = self.design_, self.summary(level)
        unit = pd.Series(np.where(np.arange(len(design)) < len(design.numbers), design.scale, 1), design.names)
        table = table[table.index.get_level_values("term").isin(self.terms_)]
        return table[["coefficient", "low", "high"]].mul(np.resize(unit.iloc[design.order], len(table)), axis=0)

    def get_used_columns(self) -> set[str]:
        return self.design_.get_columns(self.schema_, self.standardized_[:, 1:].any(axis=0))

    def redact_columns(self, names: Set[str]) -> Self:
        redacted = super().redact_columns(names)
        redacted.design_ = self.design_.redact_columns(self.schema_, names)
        redacted.terms_ = [redacted.design_.names[term] for term in self.design_.order]
        return redacted

    def _count_equations(self) -> int:
        return 1

    def _count_intercepts(self) -> int:
        return 1

    def validate_state(self) -> None:
        super().validate_state()
        self.design_.validate_state(self.schema_)
        term_count = len(self.design_)
        equation_count = self._count_equations()
        require(len(self.terms_) == term_count, "each term must have a name")
        require_shape("the mask of estimated terms", self.estimated_, term_count + 1)
        require_shape("the standardized coefficients", self.standardized_, equation_count, term_count + 1)
        require_shape("the estimates", self.estimates_, equation_count, term_count + self._count_intercepts())
        require_shape("the standard errors", self.std_errors_, *self.estimates_.shape)

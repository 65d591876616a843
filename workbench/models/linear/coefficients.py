"""A regression's coefficients under the names, and with the meanings, that scikit-learn gives them."""

import numpy as np

from workbench.core.arrays import Array
from workbench.models.base import Predictor
from workbench.preprocessing.design import Design


class LinearPredictor(Predictor):
    """A model that is linear in the terms of `design_`."""

    design_: Design

    def _get_equations(self) -> Array:
        """Return a row per equation: the intercept, then a slope per term in the order of `design_.order`."""
        raise NotImplementedError

    def _get_class_equations(self) -> Array:
        """Return `_get_equations` with the sign, for two classes, of the log odds of `classes_[1]`."""
        return -self._get_equations() if self.is_event_first_ else self._get_equations()

    @property
    def term_coef_(self) -> Array:
        """A slope per term, in the order and with the signs of `summary()`. With many classes, a row per equation."""
        return _squeeze_equations(self._get_equations()[:, 1:])

    @property
    def coef_(self) -> Array:
        """A slope per input column, as in scikit-learn: for `classes_[1]`, or with a row per equation.

        It exists only if no column has several terms, such as the indicators of its levels or of a missing value.
        """
        design = self.design_
        slopes = self._get_class_equations()[:, 1:]
        is_used = slopes.any(axis=0)
        column_indices = design.column_of_term[design.order][is_used]
        if len(set(column_indices)) < len(column_indices):
            raise AttributeError(
                f"This {type(self).__name__} has several terms for one column, and so no coef_ with a slope per "
                "column; use term_coef_ or summary()."
            )
        by_column = np.zeros((len(slopes), len(self.schema_)))
        by_column[:, column_indices] = slopes[:, is_used]
        return _squeeze_equations(by_column)

    @property
    def intercept_(self) -> float | Array:
        """The constant that goes with `coef_`."""
        intercepts = self._get_class_equations()[:, 0]
        return float(intercepts[0]) if len(intercepts) == 1 else intercepts

    @property
    def feature_importances_(self) -> Array:
        """Per input column, the standard deviation of its part of the linear predictors, scaled to sum to 1."""
        design = self.design_
        slopes = self._get_equations()[:, 1:][:, np.argsort(design.order)]
        start = len(design.numbers)
        variances = np.zeros(len(self.schema_))
        variances[design.numbers] = ((slopes[:, :start] * design.scale[:start]) ** 2).sum(axis=0)
        for entry in design.indicators:
            level_slopes = slopes[:, start : start + len(entry.shares)]
            variances[entry.column] += (level_slopes**2 @ entry.shares - (level_slopes @ entry.shares) ** 2).sum()
            start += len(entry.shares)
        stds = np.sqrt(np.maximum(variances, 0))
        return stds / (stds.sum() or 1)


def _squeeze_equations(slopes: Array) -> Array:
    return slopes[0] if len(slopes) == 1 else slopes

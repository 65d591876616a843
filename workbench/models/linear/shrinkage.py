"""Ridge and lasso, for numbers and for classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import special

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.schema import Features
from workbench.models.base import Classifier, Regressor
from workbench.models.checks import check_range
from workbench.models.linear.least_squares import normal_log_likelihood
from workbench.models.linear.terms import Regression, fit_design
from workbench.models.losses import TOO_FEW_TO_TUNE, validation_loss
from workbench.models.predict_function import count_outputs
from workbench.preprocessing.training import Training
from workbench.stats.likelihood import weighted_gram
from workbench.stats.newton import solve
from workbench.stats.penalties import Penalised

RIDGE_PENALTIES, LASSO_SHARES = np.geomspace(100, 1e-5, 22), np.geomspace(1, 1e-4, 25)
# The path ends once this many weaker penalties in a row have done no better.
PATIENCE = 4


@dataclass(eq=False, repr=False)
class _Shrinkage(Regression):
    """
    Parameters
    ----------
    penalty : λ on the z-scored terms, beside the mean negative log-likelihood or half the mean squared error, as in
        glmnet. By default it is tuned by cross-validation, and `path_` has each value's loss.

    Every level of a category has its own term. Shrunken estimates have no valid standard errors, so those are missing.
    """

    self_tuned = ("penalty",)
    lasso: ClassVar[bool]

    penalty: float | Sequence[float] | None = None
    random_state: int | None = 0

    def _problem(self, matrix: Array, outlier_magnitude: float, rows: Training) -> Penalised:
        return Penalised(matrix, rows.y, rows.weight, rows.classes, self.lasso, outlier_magnitude)

    def _fit(self, training: Training) -> None:
        check_range(self, "penalty")
        training = training.canonical()
        problem = self._problem(*self._fit_design(training, drop_first=False), training)
        penalties = np.sort(as_tuple(self.penalty))[::-1]
        if not len(penalties):
            penalties = problem.largest() * LASSO_SHARES if self.lasso else RIDGE_PENALTIES
        if len(penalties) > 1:
            penalties = penalties[: self._tune(training, penalties) + 1]
            self.tuned_ = {"penalty": float(f"{penalties[-1]:.3g}")}
        self.penalty_ = float(penalties[-1])
        (coefficients,) = problem.path(penalties[-1:], 1e-14)
        self.estimated_ = np.ones(coefficients.shape[1], dtype=bool)
        self._store(coefficients.ravel(), None)
        self._store_fit(problem, training)

    def _tune(self, training: Training, penalties: Array) -> int:
        def losses(train: Training, test: Training) -> Iterator[float]:
            design, outlier_magnitude = fit_design(train, drop_first=False)
            fitted, unseen = (design.matrix(rows.features, intercept=True) for rows in (train, test))
            for coefficients in self._problem(fitted, outlier_magnitude, train).path(penalties, 1e-5):
                yield validation_loss(test, _means(coefficients @ unseen.T, test.classes))

        # Each class is an equation to fit, so many classes get fewer folds.
        if not (trials := training.trials(self.random_state)[: max(25 // max(training.classes, 1), 1)]):
            self.notes_.append(TOO_FEW_TO_TUNE)
            return len(penalties) // 3
        means = []
        for found in zip(*(losses(*parts) for parts in trials), strict=True):
            means.append(np.mean(found))
            if len(means) - 1 - np.argmin(means) >= PATIENCE:
                break
        self.path_ = pd.DataFrame({"penalty": penalties[: len(means)], "loss": means})
        return int(np.argmin(means))

    def _store_fit(self, problem: Penalised, training: Training) -> None:
        """The log-likelihood, and the effective number of coefficients that `aic_` uses."""
        values, weight = _means(self.standardized_ @ problem.design.T, training.classes), training.weight
        loss = validation_loss(training, values)
        self.log_likelihood_ = (
            -loss * weight.sum() if training.classes else normal_log_likelihood(loss**2 * weight.sum(), weight.sum())
        )
        equations = max(training.classes - 1, 1)
        if self.lasso:
            self.parameters_ = equations + int(np.count_nonzero(self.standardized_[:, 1:]))
            used = set(self.design_.column_of_term[self.standardized_[:, 1:].any(axis=0)].tolist())
            self.selected_ = [name for position, name in enumerate(self.schema_.names) if position in used]
            self.dropped_ = {
                name: "its slope was shrunk to 0" for name in self.schema_.names if name not in self.selected_
            }
            return
        spread = (values * (1 - values)).reshape(len(values), -1).mean(axis=1) if training.classes else 1
        information = weighted_gram(problem.design, weight * spread / weight.sum())
        ridge = np.diag(self.penalty_ * (np.arange(len(information)) > 0))
        self.parameters_ = equations * float(np.trace(solve(information + ridge, information)))

    def _predict(self, features: Features) -> Array:
        return _means(self._predictors(features), len(self.labels_))

    def _count_equations(self) -> int:
        return count_outputs(len(self.labels_))


def _means(predictors: Array, classes: int) -> Array:
    if classes > 2:
        return special.softmax(predictors, axis=0).T
    return special.expit(predictors[0]) if classes else predictors[0]


class RidgeRegressor(_Shrinkage, Regressor):
    """Least squares with a penalty on the squared slopes."""

    lasso = False


@dataclass(eq=False, repr=False)
class RidgeClassifier(_Shrinkage, Classifier):
    """A binary or multinomial logit with a penalty on the squared slopes."""

    lasso = False


class LassoRegressor(_Shrinkage, Regressor):
    """Least squares with a penalty on the absolute slopes. `selected_` lists the variables that remain."""

    lasso = True
    selects_columns = True


@dataclass(eq=False, repr=False)
class LassoClassifier(_Shrinkage, Classifier):
    """A binary or multinomial logit with a penalty on the absolute slopes. `selected_` lists those that remain."""

    lasso = True
    selects_columns = True

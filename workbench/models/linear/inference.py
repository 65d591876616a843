"""What regressions by maximum likelihood share: collinearity, separation and likelihood-ratio tests."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import clone

from workbench.core.arrays import Array
from workbench.core.errors import listing
from workbench.models.linear.terms import INTERCEPT, Regression
from workbench.preprocessing.design import Indicators
from workbench.preprocessing.training import Training
from workbench.stats.likelihood import Likelihood
from workbench.stats.newton import Optimum, maximize, restrict_objective, with_ridge
from workbench.stats.threads import thread_map

# Under separation each slope of a model of many classes gets a normal prior with this standard deviation: per step
# of an indicator, and per standard deviation of a number.
PRIOR_SCALE = 2.5


class Inference(Regression):
    """A regression by maximum likelihood."""

    separated_: list[str]

    def _create_likelihood(self, training: Training) -> Likelihood:
        """Fit the design, and return the likelihood of all its columns."""
        raise NotImplementedError

    def _without_collinear[Own: Likelihood](self, likelihood: Own) -> Own:
        self.estimated_ = likelihood.independent_columns()
        if self.estimated_.all():
            return likelihood
        dropped = [self.design_.names[term] for term in np.flatnonzero(~self.estimated_[1:])]
        self.notes_.append(f"Dropped, because other terms determine them: {listing(dropped)}.")
        return replace(likelihood, design=likelihood.design[:, self.estimated_])

    def _levels_lacking_a_class(self, training: Training) -> list[int]:
        """The columns with such a level. This is the usual cause of separation, and cheap to see."""

        def lacks(entry: Indicators, rows: slice) -> bool:
            cells = entry.terms(training.features, rows) * training.classes + training.y[rows]
            return not np.bincount(cells, minlength=(len(entry.shares) + 1) * training.classes).all()

        # The first rows settle most columns.
        return [e.column for e in self.design_.indicators if lacks(e, slice(20_000)) and lacks(e, slice(None))]

    def _columns_of(self, marks: Array) -> list[int]:
        """The input columns behind some marked columns of the fitted matrix."""
        return self.design_.column_of_term[np.flatnonzero(self.estimated_)[1:][marks[1:]] - 1].tolist()

    def _note_separation(self, columns: list[int], remedy: str) -> None:
        self.separated_ = [self.schema_.names[column] for column in sorted(set(columns))]
        if self.separated_:
            self.notes_.append(f"The classes are separated by {listing(self.separated_)}, so {remedy}.")

    def _store_optimum(self, optimum: Optimum, covariance: Array) -> None:
        if not optimum.converged:
            self.notes_.append("The fit stopped before it converged; extreme values are the usual cause.")
        self._store(optimum.coefficients, covariance)
        self.log_likelihood_ = float(optimum.value)

    def _weak_prior(self, likelihood: Likelihood) -> Array:
        """The ridge that stands for a normal prior on each slope."""
        per_unit = np.append(np.inf, self.design_.scale)
        per_unit[1 : len(self.design_.numbers) + 1] = 1
        slopes = likelihood.slopes()
        return slopes * np.resize((PRIOR_SCALE * per_unit[self.estimated_]) ** -2.0, len(slopes))

    def _maximize_posterior(self, likelihood: Likelihood, basis: Array | None, tolerance: float) -> Optimum:
        """Maximize the likelihood with the weak prior, within the span of `basis` if that is given."""
        objective = restrict_objective(with_ridge(likelihood, self._weak_prior(likelihood)), basis)
        start = likelihood.null_start()
        return maximize(objective, start if basis is None else np.linalg.lstsq(basis, start)[0], tolerance=tolerance)

    def _maximize_penalized(self, likelihood: Any, basis: Array | None = None) -> Optimum:
        """Maximize the objective that is used under separation. The value includes its penalty."""
        return self._maximize_posterior(likelihood, basis, likelihood.tolerance)

    def _create_penalized_test(self, training: Training) -> Callable[[Inference, list[int]], float]:
        """Return a function from a nested model and its columns to the penalized likelihood-ratio statistic.

        The nested model keeps this model's penalty (Heinze and Schemper, 2002). Its own would not be comparable.
        """
        likelihood = self._without_collinear(self._create_likelihood(training))
        maximum = self._maximize_penalized(likelihood).value

        def compute_statistic(nested: Inference, columns: list[int]) -> float:
            matrix = nested.design_.matrix(training.features.only(columns), intercept=True)
            basis = likelihood.express_columns(matrix[:, nested.estimated_])
            return 2 * (maximum - self._maximize_penalized(likelihood, basis).value)

        return compute_statistic

    def _unselected(self) -> Inference:
        """An unfitted model of this kind that takes every input that it is given."""
        return clone(self)

    def likelihood_ratio_tests(
        self, X: Any, y: Any, sample_weight: ArrayLike | None = None, counts: ArrayLike | None = None
    ) -> pd.DataFrame:
        """Refit without all variables, and without each. A categorical variable leaves whole.

        Under separation these are penalized likelihood-ratio tests.
        Under sampling weights each statistic is divided by its terms' mean design effect (Rao and Scott).
        """
        features, design = self._features(X), self.design_
        used = np.unique(design.column_of_term).tolist()
        event_params = {"event": self._get_classes_by_code()[1]} if len(self.labels_) == 2 else {}

        def refit(columns: list[int], observed: ArrayLike | None = counts) -> Inference:
            return self._unselected().set_params(**event_params).fit(features.only(columns), y, sample_weight, observed)

        whole, inflation = refit(used), np.ones(len(self.terms_))
        if counts is not None:
            inflation = (whole._slope_errors() / refit(used, None)._slope_errors()) ** 2
        owner = np.array(used)[whole.design_.column_of_term[whole.design_.order]]
        penalized_test = None
        if whole.labels_ and whole.separated_:
            training = whole._training(features.only(used), y, sample_weight, counts)
            penalized_test = whole._create_penalized_test(training)

        def test(leaving: list[int]) -> tuple[float, ...]:
            remaining = [index for index, column in enumerate(used) if column not in leaving]
            smaller = refit([used[index] for index in remaining])
            if penalized_test is None:
                statistic = 2 * (whole.log_likelihood_ - smaller.log_likelihood_)
            else:
                statistic = penalized_test(smaller, remaining)
            effects = inflation[..., np.isin(owner, leaving)]
            effect = np.nanmean(effects) if np.isfinite(effects).any() else 1
            freedom = whole.parameters_ - smaller.parameters_
            statistic = max(statistic / effect, 0.0)
            return statistic, freedom, special.chdtrc(freedom, statistic) if freedom else np.nan, smaller.aic_

        index = pd.Index(["(all)", *(self.schema_.names[column] for column in used)], name="variable")
        rows = thread_map(test, [used, *([column] for column in used)], rows=len(features))
        return pd.DataFrame(rows, index, ["chi_square", "freedom", "p_value", "aic_without"])

    def _slope_errors(self) -> Array:
        return self.std_errors_[:, -len(self.terms_) :]

    def _with_odds(self, table: pd.DataFrame) -> pd.DataFrame:
        """Adds the odds ratio with its interval and, for a number, the change in it that doubles the odds."""
        terms, design = table.index.get_level_values("term"), self.design_
        with np.errstate(over="ignore", divide="ignore"):
            doubling = (np.log(2) / table["coefficient"]).where(terms.isin(design.names[: len(design.numbers)]))
            ratios = np.exp(table[["coefficient", "low", "high"]].to_numpy().T)
        ratio, low, high = np.where(terms.isin([INTERCEPT, *self.terms_]), ratios, np.nan)  # A threshold has none.
        return table.assign(odds_ratio=ratio, odds_ratio_low=low, odds_ratio_high=high, doubling_amount=doubling)

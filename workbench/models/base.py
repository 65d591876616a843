"""The two kinds of built-in model. Each implements `_fit` and `_predict` on checked rows."""

import copy
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.core.state import require, require_shape
from workbench.models.predict_function import Predicts, collect_special_codes
from workbench.preprocessing.bins import Bins
from workbench.preprocessing.estimator import TableEstimator
from workbench.preprocessing.event import validate_event
from workbench.preprocessing.parameter_types import validate_parameter_types
from workbench.preprocessing.training import Training
from workbench.stats.threads import blocks, using_jobs

# A model may expand its inputs several times over, so it predicts this many rows at a time.
PREDICTED_ROWS = 131_072


class Predictor(TableEstimator):
    self_tuned: ClassVar[tuple[str, ...]] = ()
    """The parameters that also take several values, among which the fit chooses with shared work."""
    selects_columns: ClassVar[bool] = False
    """Whether new rows may omit the columns that the fit does not use."""
    is_stable: ClassVar[bool] = False
    """Whether fits to overlapping rows perform so alike that differences between folds come from the test rows."""

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None = None,
        counts: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        validation: ArrayLike | None = None,
    ) -> Self:
        """`validation` marks the rows on which a model that tunes itself should do so. By default it draws some."""
        validate_parameter_types(self)
        with using_jobs(None):
            self._fit(self._training(X, y, sample_weight, counts, groups, validation))
        return self

    def fit_rows(self, rows: Training) -> Self:
        validate_parameter_types(self)
        with using_jobs(None):
            self._fit(self._checked(rows))
        return self

    def _checked(self, rows: Training) -> Training:
        checked = self._training(rows.features, rows.y, rows.sample_weight, rows.counts, is_encoded=True)
        if rows.labels and checked.classes:
            self.labels_ = tuple(rows.labels[code] for code in self.classes_)
        validate_event(self.labels_, getattr(self, "event", None))
        return rows.predicting(checked.y, self.labels_)

    def _fit(self, training: Training) -> None:
        raise NotImplementedError

    def _predict(self, features: Features) -> Array:
        """Values, a column of probabilities per class, or for two classes the second one's alone."""
        raise NotImplementedError

    def _predicted(self, X: Any) -> Array:
        features = self._features(X)
        if len(features) <= PREDICTED_ROWS:
            return self._predict(features)
        source = np.arange(len(features)) if features.source_rows is None else features.source_rows
        parts = blocks(len(features), PREDICTED_ROWS)
        return np.concatenate(
            [self._predict(replace(features, values=features.values[rows], source_rows=source[rows])) for rows in parts]
        )

    def get_members(self) -> Sequence[Predicts]:
        """Return the fitted models that this one calls on its own features."""
        return ()

    def get_used_columns(self) -> set[str]:
        """Return the names of the columns on which the predictions depend. The default is all of them."""
        return set(self.schema_.names)

    def get_bins(self) -> Sequence[Bins]:
        """Return the bins of each variable, if the predictions depend on nothing but a row's bins."""
        return ()

    def get_drop_reasons(self) -> dict[str, str]:
        """Return, by column, why the fit left it out. The default gives no reasons."""
        return {}

    def get_special_codes(self) -> dict[str, set[float]]:
        """Return, by column, the special codes that hyperparameters add to those of the schema."""
        return collect_special_codes(self.get_members()) | {bins.name: set(bins.special) for bins in self.get_bins()}

    @property
    def stored_row_count(self) -> int:
        """The number of training rows that are part of the fitted state."""
        return sum(member.stored_row_count for member in self.get_members())

    def redact_columns(self, names: Set[str]) -> Self:
        """Return a shallow copy for a model file, whose arrays say nothing about the unused columns in `names`.

        An estimator overrides this if it keeps a design matrix. Saving redacts schemas, trees and notes itself.
        """
        return copy.copy(self)

    def validate_state(self) -> None:
        """Check that the fitted attributes agree with each other, as `load` does.

        An override calls this first, and checks every index and shape that prediction relies on.

        Raises
        ------
        StateError
            If the estimator is not fitted, or its state is inconsistent.
        """
        require(hasattr(self, "schema_"), "an estimator is not fitted")
        require(self.n_features_in_ == len(self.schema_), "an estimator's column count differs from its schema")
        if is_classifier(self):
            require(len(self.labels_) >= 2, "a classifier must have at least two classes")
            require_shape("an estimator's classes", self.classes_, len(self.labels_))


def both_classes(probability: Array) -> Array:
    return probability if probability.ndim == 2 else np.column_stack([1 - probability, probability])


@dataclass(eq=False, repr=False)
class Classifier(ClassifierMixin, Predictor):
    """
    Parameters
    ----------
    event : of two classes, the label to model. By default it is "bad" beside "good", and otherwise the second of the
        sorted labels. `classes_`, `predict_proba` and `coef_` keep scikit-learn's order whichever it is.
    """

    event: Any = field(default=None, kw_only=True)

    def predict_proba(self, X: Any) -> Array:
        """A column per class, in the order of `classes_`."""
        probabilities = both_classes(self._predicted(X))
        return probabilities[:, ::-1] if self.is_event_first_ else probabilities

    def predict(self, X: Any) -> Array:
        """The likeliest class. A `Model` forecasts by its cut-off instead."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class BinaryClassifier(Classifier):
    """Models the `event` of two classes."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class Regressor(RegressorMixin, Predictor):
    def predict(self, X: Any) -> Array:
        """A number per row."""
        return self._predicted(X)

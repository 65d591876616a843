"""The base of every estimator here: a scikit-learn estimator that reads tables as they come."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from workbench.core.arrays import Array, checked_weights, has_fractions
from workbench.core.cells import as_frame, type_table
from workbench.core.cells.frames import as_rows
from workbench.core.errors import DataError
from workbench.core.labels import has_case_variants
from workbench.core.schema import Column, Features, Schema
from workbench.preprocessing.event import find_event_index
from workbench.preprocessing.training import Training


class TableEstimator(BaseEstimator):
    """Takes frames with categories and missing values, matched by column name, or numeric arrays.

    In `fit`, `sample_weight` means that a row stands for that many identical rows. For sampling
    weights, also pass `counts`, the cases really observed per row (usually 1): standard errors and
    bins then rest on those cases. Rows that share a value of `groups` stay together in any inner split.
    """

    schema_: Schema
    notes_: list[str]
    """What the fit did that a reader of the results should know."""
    tuned_: dict[str, Any]
    """The settings that the fit chose for itself."""
    labels_: tuple[Any, ...] = ()
    """The classes as tables list them: of two, the event is last. Under a `Task`, `classes_` holds their codes."""
    is_event_first_: bool = False
    """Whether the event is `classes_[0]`, as "bad" is beside "good"."""

    def __init_subclass__(cls, **options: Any) -> None:
        """A classifier and a regressor share their parameters through a private base, whose docstring users need."""
        super().__init_subclass__(**options)
        if cls.__doc__ and not cls.__name__.startswith("_"):
            shared = [base.__doc__ or "" for base in cls.__mro__[1:] if base.__name__.startswith("_")]
            listed = [text for text in shared if "Parameters\n" in text]
            cls.__doc__ = "\n\n".join(map(inspect.cleandoc, [cls.__doc__, *listed]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _learn_features(self, X: Any) -> Features:
        self.notes_, self.tuned_ = [], {}
        if isinstance(X, Features):
            features = X
        elif has_names(X):
            frame = as_frame(X)
            if len(frame) == 0:
                raise DataError("The table has no rows.")
            typed = all(dtype.kind in "iufbM" or dtype == "category" for dtype in frame.dtypes.tolist())
            features = Features.learn(frame if typed else type_table(frame)[0])
        else:
            values = self._checked_array(X, reset=True)
            self.schema_ = Schema(tuple(Column(f"x{i}") for i in range(values.shape[1])))
            return Features(values, self.schema_)
        self.schema_ = features.schema
        self.n_features_in_ = len(self.schema_)
        self.feature_names_in_ = np.array(self.schema_.names, dtype=object)
        return features

    def _checked_array(self, X: Any, *, reset: bool) -> Array:
        return validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")

    def _features(self, X: Any) -> Features:
        if isinstance(X, Features):
            return X if X.schema == self.schema_ else self.schema_.encode(X.to_frame())
        check_is_fitted(self)
        if not hasattr(self, "feature_names_in_"):
            return Features(self._checked_array(X, reset=False), self.schema_)
        if not (has_names(X) or is_named_row(X)):
            values = check_array(X, dtype=None, ensure_all_finite=False)
            if values.shape[1] != len(self.schema_):
                raise DataError(f"X has {values.shape[1]} columns, but the fit had {len(self.schema_)}.")
            X = pd.DataFrame(values, columns=self.schema_.names)
        return self.schema_.encode(as_rows(X))

    def _training(
        self,
        X: Any,
        y: Any,
        sample_weight: ArrayLike | None,
        counts: ArrayLike | None,
        groups: ArrayLike | None = None,
        validation: ArrayLike | None = None,
        *,
        is_encoded: bool = False,
    ) -> Training:
        """Check the arguments of `fit`. With `is_encoded`, `y` holds class codes in which the event is already last."""
        name = type(self).__name__
        if y is None:
            raise DataError(f"{name} requires y to be passed, but the target y is None.")
        features = self._learn_features(X)
        y = _checked_target(y, len(features))
        if features is not X and any(has_case_variants(column.levels) for column in features.schema):
            outcome = pd.factorize(y)[0] if self._target_is_classes(y) else y.astype(float)
            features = self._learn_features(Features.learn(features.source, outcome))
        weight = checked_weights(sample_weight, len(y))
        observed = checked_weights(counts, len(y), "counts")
        group = None if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
        if group is not None and len(group) != len(y):
            raise DataError(f"groups needs one value for each of the {len(y):,} rows.")
        training = Training(features, y, 0, weight, observed, group)
        if (marks := checked_weights(validation, len(y), "validation")) is not None:
            if has_fractions(marks) or marks.max() > 1 or marks.all():
                raise DataError("validation takes True or False for each row, and needs some of each.")
            training = replace(training, validation=marks * training.observed)
        if weight is not None and not weight.all():
            training = training.take(np.flatnonzero(weight))
        event = None if is_encoded else getattr(self, "event", None)
        self.__dict__.pop("is_event_first_", None)
        if not self._target_is_classes(training.y):
            self.__dict__.pop("labels_", None)
            find_event_index((), event)
            return training.predicting(training.y.astype(float))

        self.classes_, codes = _class_codes(training.y)
        if len(self.classes_) < 2:
            raise DataError(f"{name} needs at least two classes, but the rows have only one class.")
        tags = self.__sklearn_tags__().classifier_tags
        if len(self.classes_) > 2 and tags is not None and not tags.multi_class:
            raise DataError(f"Only binary classification is supported. The target has {len(self.classes_)} classes.")
        self.labels_ = tuple(self.classes_.tolist())
        if find_event_index(self.labels_, event) == 0:
            self.is_event_first_ = True
            self.labels_ = self.labels_[::-1]
            codes = 1 - codes
        return training.predicting(codes, self.labels_)

    @property
    def event_(self) -> Any:
        """Of two classes, the label that points, WOE, summaries and constraints treat as the event."""
        if len(self.labels_) != 2:
            raise AttributeError("Only an estimator that was fitted to two classes has an event_.")
        return self.labels_[1]

    def describe_event(self) -> str | None:
        """Return the heading that names the event, or None if the target does not have two classes."""
        return f"event = {self.event_}" if len(self.labels_) == 2 else None

    def _get_classes_by_code(self) -> Array:
        return self.classes_[::-1] if self.is_event_first_ else self.classes_

    def _target_is_classes(self, y: Array) -> bool:
        return is_classifier(self)


def has_names(X: Any) -> bool:
    if isinstance(X, pd.DataFrame):
        return any(isinstance(name, str) for name in X.columns) or any(dtype.kind not in "fiu" for dtype in X.dtypes)
    return hasattr(X, "__arrow_c_stream__")


def is_named_row(X: Any) -> bool:
    """Return whether `X` is a dict or a Series whose keys are column names."""
    return isinstance(X, Mapping | pd.Series) and any(isinstance(name, str) for name in X.keys())  # noqa: SIM118


def _checked_target(y: Any, rows: int) -> Array:
    if not (isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype.kind in "biuf"):
        y = column_or_1d(y, warn=True)
    if len(y) != rows:
        raise DataError(f"Found inconsistent numbers of samples: X has {rows:,} rows and y has {len(y):,}.")
    if (not np.isfinite(y).all()) if y.dtype.kind == "f" else pd.isna(y).any():
        raise DataError("Input y contains NaN, infinity or missing labels; leave those rows out.")
    return y


def _class_codes(y: Array) -> tuple[Array, Array]:
    if y.dtype.kind in "biu" and 0 <= y.min() <= y.max() < 1000:  # Counting is far quicker than sorting.
        occurs = np.bincount(whole := y.astype(np.intp)) > 0
        return np.flatnonzero(occurs).astype(y.dtype), (np.cumsum(occurs) - 1)[whole]
    codes, classes = pd.factorize(y, sort=True)
    check_classification_targets(classes[:20] if y.dtype.kind != "f" else y)
    return classes, codes

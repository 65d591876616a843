"""A model for each segment of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError, counted, unknown
from workbench.core.schema import Features, Schema
from workbench.core.state import require, require_shape
from workbench.models.base import Classifier, Predictor, Regressor
from workbench.models.checks import check_range
from workbench.models.fitted import Fitted
from workbench.models.linear.plain import plain_regression
from workbench.models.losses import validation_loss
from workbench.models.meta.segments import ClusterSegments, ColumnSegments, Segments, TreeSegments
from workbench.models.predict_function import Predicts, collect_used_columns
from workbench.preprocessing.bin_choices import BinChoice
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training

METHODS = ("kmeans", "som", "tree")
MAX_SEGMENTS = 100


@dataclass(frozen=True, eq=False)
class SegmentModels(Predicts):
    segments: Segments
    pooled: Fitted
    own: dict[int, Fitted]

    def __call__(self, features: Features) -> Array:
        segment = self.segments(features)
        values = np.empty((len(features), self.pooled.columns) if self.pooled.columns > 1 else len(features))
        for number in np.unique(segment).tolist():
            rows = np.flatnonzero(segment == number)
            values[rows] = self.own.get(number, self.pooled)(features.take(rows))
        return values

    def get_members(self) -> Sequence[Predicts]:
        return [self.pooled, *self.own.values()]

    def validate_state(self, schema: Schema, class_count: int) -> None:
        super().validate_state(schema, class_count)
        self.segments.validate_state(schema, class_count)
        require(all(model.columns == self.pooled.columns for model in self.own.values()), "the class counts disagree")


@dataclass(eq=False, repr=False)
class _Segmented(Predictor):
    """
    Parameters
    ----------
    estimator : the model in each segment; by default a logit, a multinomial logit or least squares.
    by : the column whose levels, `edges` or quantiles are the segments. Without one, `method` finds them:
        "kmeans", "som" for a self-organising map, or "tree".
    segments : the number of clusters, leaves or quantiles.
    min_rows, min_events : a segment with fewer cases, or fewer of any class, uses the model of all rows.
    """

    estimator: Any = None
    by: str | None = None
    method: str = "kmeans"
    segments: int = 3
    edges: Sequence[float] = ()
    min_rows: int = 200
    min_events: int = 50
    random_state: int | None = 0

    def _fit(self, training: Training) -> None:
        if self.method not in METHODS:
            raise unknown("segmenting method", self.method, METHODS)
        check_range(self, "segments", low=1, high=MAX_SEGMENTS, whole=True)
        check_range(self, "min_rows", "min_events")
        if as_tuple(self.edges) and self.by is None:
            raise OptionError("edges need by, the column that they cut.")
        segments = self._divide(training)
        segment, count = segments(training.features), len(segments.labels())
        self.sizes_ = np.bincount(segment, training.observed, count + 1)[:count]
        self.means_ = training.response.tally(segment, count + 1).mean[:count] + training.response.centre
        parts = {number: training.take(np.flatnonzero(segment == number)) for number in self._large(training, segment)}
        own = {number: self._member(rows) for number, rows in parts.items()} if count > 1 else {}
        self.models_ = SegmentModels(segments, self._member(training), own)
        if small := int(np.count_nonzero(self.sizes_)) - len(own):
            self.notes_.append(f"{counted(small, 'segment')} too small for a model used the pooled one.")
        self._measure_gain(training)

    def _divide(self, training: Training) -> Segments:
        if self.by is None and self.method == "tree":
            return TreeSegments.of(training, int(self.segments), self.min_rows)
        if self.by is None:
            return ClusterSegments.of(training, int(self.segments), as_map=self.method == "som")
        return ColumnSegments.of(training, str(self.by), self.segments, BinChoice(edges=as_tuple(self.edges) or None))

    def _large(self, training: Training, segment: Array) -> list[int]:
        cases = training.response.tally(segment, segment.max() + 1).cases
        enough = cases.sum(axis=1) >= max(self.min_rows, 1)
        return np.flatnonzero(enough & (cases.min(axis=1) >= max(self.min_events, 1) * bool(training.classes))).tolist()

    def _member(self, rows: Training) -> Fitted:
        estimator = plain_regression(rows.classes) if self.estimator is None else clone(self.estimator)
        return Fitted.of(estimator, rows, self.random_state)

    def _measure_gain(self, training: Training) -> None:
        """Fit it all again on some rows, and set it against the pooled model on the rest."""
        self.losses_ = np.full((len(self.sizes_) + 1, 2), np.nan)
        if not self.models_.own or (parts := training.split(self.random_state)) is None:
            return
        train, test = parts
        segments = self.models_.segments
        segment = segments(train.features)
        members = {number: train.take(np.flatnonzero(segment == number)) for number in self.models_.own}
        own = {number: self._member(rows) for number, rows in members.items() if rows.varies}
        trial = replace(self.models_, pooled=self._member(train), own=own)
        segment, values = segments(test.features), [model(test.features) for model in (trial.pooled, trial)]
        for number in [*np.unique(segment[segment < len(self.sizes_)]).tolist(), -1]:
            rows = np.flatnonzero((segment == number) | (number < 0))
            self.losses_[number] = [validation_loss(test.take(rows), found[rows]) for found in values]
        better = self.losses_[-1, 1] < self.losses_[-1, 0]
        self.notes_.append(f"On rows set aside, the segments did {'better' if better else 'no better'} than one model.")

    def _predict(self, features: Features) -> Array:
        return self.models_(features)

    def segment(self, X: Any) -> pd.Categorical:
        """Each row's segment. It is missing where the row fits none."""
        labels = self.models_.segments.labels()
        codes = self.models_.segments(self._features(X))
        return pd.Categorical.from_codes(np.where(codes < len(labels), codes, -1), labels)

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """A row per segment and one for all. `gain` is the fall in log loss or RMSE on 30% of the rows, set aside."""
        models = ["own" if number in self.models_.own else "pooled" for number in range(len(self.sizes_))]
        columns = {
            "rows": [*self.sizes_, self.sizes_.sum()],
            "mean": [*self.means_, self.means_ @ self.sizes_ / self.sizes_.sum()],
            "model": [*models, ""],
            "pooled_loss": self.losses_[:, 0],
            "loss": self.losses_[:, 1],
            "gain": self.losses_[:, 0] - self.losses_[:, 1],
        }
        return pd.DataFrame(columns, index=pd.Index([*self.models_.segments.labels(), "(all)"], name="segment"))

    def get_members(self) -> Sequence[Predicts]:
        return [self.models_]

    def get_used_columns(self) -> set[str]:
        return collect_used_columns(self.get_members()) | self.models_.segments.get_used_columns(self.schema_)

    def validate_state(self) -> None:
        super().validate_state()
        self.models_.validate_state(self.schema_, len(self.labels_))
        segment_count = len(self.models_.segments.labels())
        require_shape("the segments' sizes", self.sizes_, segment_count)
        require_shape("the segments' means", self.means_, segment_count)
        require_shape("the segments' losses", self.losses_, segment_count + 1, 2)


@dataclass(eq=False, repr=False)
class SegmentedClassifier(_Segmented, Classifier):
    """A classifier per segment, with the pooled one for segments that are too small."""


class SegmentedRegressor(_Segmented, Regressor):
    """A regressor per segment, with the pooled one for segments that are too small."""

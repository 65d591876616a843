"""Any scikit-learn estimator or pipeline, given the inputs, weights and inner splits that it needs."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from workbench.core.arrays import Array, or_ones
from workbench.core.declaration import as_tuple
from workbench.core.errors import DataError
from workbench.core.sample import Outcomes, Sample
from workbench.core.schema import Features, Schema
from workbench.models.base import both_classes
from workbench.models.calibration import CALIBRATION_FOLDS, Calibration
from workbench.preprocessing import Binner, DesignEncoder
from workbench.preprocessing.estimator import TableEstimator
from workbench.resampling import by_time, k_fold
from workbench.resampling.at_random import FOLDS

MAX_REPEATED_ROWS = 5_000_000


class OutsideEstimator:
    """A pipeline gets the raw frame. A bare estimator gets imputed, one-hot, z-scored inputs.

    In the frame, a special code is a missing value, unless the pipeline starts with a step that bins it.
    Margins or bare labels become probabilities through a logit on out-of-fold values.
    """

    selects_columns = False
    stored_row_count = 0

    def __init__(self, estimator: Any, sample: Sample, seed: int, *, calibrate: bool = True) -> None:
        known = sample.outcomes
        self.column_names = sample.features.schema.names
        self.estimator, self.notes_, self.calibration = estimator, list[str](), None
        self.encoder = None if _takes_frames(estimator) else DesignEncoder().fit(sample.features, None, known.weight)
        self.bins_special_codes = _pass_special_codes(estimator, sample.features.schema)
        y = known.y
        if known.target.kind != "regression":
            self.classes_, y = np.unique(y, return_inverse=True)
            if calibrate and not hasattr(estimator, "predict_proba"):
                self.calibration = self._calibration(sample, seed)

        features, weights = sample.features, _weight_arguments(estimator, known)
        if weights is None:
            rows = _repeated_rows(estimator, known)
            features, y, weights = features.take(rows), y[rows], {}
            known = Outcomes(known.target, np.arange(len(rows)), known.y[rows], groups=known.groups_or_rows[rows])
        _give_inner_splits(estimator, known, seed)
        with config_context(enable_metadata_routing=False):
            estimator.fit(self._inputs(features), y, **weights)

    def get_used_columns(self) -> set[str]:
        """Return the names of all columns, since any of them may be used."""
        return set(self.column_names)

    def get_special_codes(self) -> dict[str, set[float]]:
        """Return no codes, since the hyperparameters of a third-party estimator are opaque."""
        return {}

    def _inputs(self, features: Features) -> Any:
        if self.encoder is not None:
            return self.encoder.transform(features)
        if not self.bins_special_codes:
            features = replace(features, values=features.schema.mask_special_codes(features.values))
        return features.to_frame()

    def predict(self, features: Features) -> Array:
        return np.asarray(self.estimator.predict(self._inputs(features)), dtype=float).reshape(len(features))

    def predict_proba(self, features: Features) -> Array:
        if self.calibration is None:
            return np.asarray(self.estimator.predict_proba(self._inputs(features)), dtype=float)
        return both_classes(self.calibration(self._margins(features)))

    def _margins(self, features: Features) -> Array:
        """One column for two classes, else a column per class."""
        if hasattr(self.estimator, "decision_function"):
            return np.reshape(self.estimator.decision_function(self._inputs(features)), (len(features), -1))
        predicted = self.predict(features)[:, None]
        return predicted if len(self.classes_) == 2 else 1.0 * (predicted == np.arange(len(self.classes_)))

    def _calibration(self, sample: Sample, seed: int) -> Calibration:
        known, binary = sample.outcomes, len(self.classes_) == 2
        margins, parts = [], []
        for split in k_fold(known, CALIBRATION_FOLDS, 1, seed=seed):
            inner = OutsideEstimator(clone(self.estimator), sample.select(*split.part("train")), seed, calibrate=False)
            test = sample.select(*split.part("test"))
            values = inner._margins(test.features)
            if not binary:  # A class that this fold lacked gets the lowest margin.
                found, values = values, np.full((len(values), len(self.classes_)), values.min())
                values[:, np.searchsorted(self.classes_, inner.classes_)] = found
            margins.append(values)
            parts.append(test.outcomes)
        y = np.concatenate([part.y for part in parts])
        weight = np.concatenate([or_ones(part.weight, len(part)) for part in parts])
        self.notes_.append("It gives no probabilities, so its scores were calibrated on held-out rows.")
        return Calibration.of(np.vstack(margins), np.searchsorted(self.classes_, y), weight)


def takes_weights(estimator: Any, known: Outcomes) -> bool:
    return _weight_arguments(estimator, replace(known, sampling_weight=np.ones(len(known)))) is not None


def _takes_frames(estimator: Any) -> bool:
    parts = [estimator, *estimator.get_params(deep=True).values()]
    return any(hasattr(part, "steps") or isinstance(part, TableEstimator) for part in parts)


def _pass_special_codes(estimator: Any, schema: Schema) -> bool:
    """Add the special codes of `schema` to a pipeline's first step if that is a `Binner`, and return whether it is."""
    first_step = estimator.steps[0][1] if hasattr(estimator, "steps") else None
    if not isinstance(first_step, Binner):
        return False
    codes = [code for index in schema.special_code_indices for code in schema.columns[index].special_codes]
    if codes:
        first_step.set_params(special=tuple(dict.fromkeys([*as_tuple(first_step.special), *codes])))
    return True


def _weight_arguments(estimator: Any, known: Outcomes) -> dict[str, Array] | None:
    """The arguments that bring the weights to every step that takes them, or None if the model does not."""
    if known.weight is None:
        return {}
    if hasattr(estimator, "steps"):
        steps = {name: _weight_arguments(step, known) for name, step in estimator.steps if hasattr(step, "fit")}
        if steps[estimator.steps[-1][0]] is None:
            return None
        return {f"{name}__{key}": value for name, taken in steps.items() for key, value in (taken or {}).items()}
    offered = {"sample_weight": known.weight, "counts": known.counts}
    own = {key: value for key, value in offered.items() if value is not None and has_fit_parameter(estimator, key)}
    # Searches and calibrators hand their other arguments on to the estimator inside.
    if hasattr(estimator, "cv") and getattr(estimator, "estimator", None) is not None:
        inner = _weight_arguments(estimator.estimator, known)
        return None if inner is None else own | inner
    return own or None


def _repeated_rows(estimator: Any, known: Outcomes) -> Array:
    if known.sampling_weight is not None or known.count is None or known.cases > MAX_REPEATED_ROWS:
        name = type(estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator).__name__
        raise DataError(f"{name} takes no sample_weight, and this task has weights.")
    return np.repeat(np.arange(len(known)), np.rint(known.count).astype(np.intp))


def _give_inner_splits(estimator: Any, known: Outcomes, seed: int) -> None:
    """An estimator's own cross-validation knows nothing of groups or time, so it gets splits that do."""
    if known.groups is None and known.time is None:
        return
    for _, step in getattr(estimator, "steps", ()):
        if hasattr(step, "get_params"):
            _give_inner_splits(step, known, seed)
    if "cv" in estimator.get_params(deep=False) and not isinstance(estimator.cv, str):
        whole_rows = replace(known, rows=np.arange(len(known)), count=None)
        folds = estimator.cv if isinstance(estimator.cv, int) else getattr(estimator.cv, "n_splits", FOLDS)
        if known.groups is not None:
            splits = k_fold(whole_rows, folds, 1, seed=seed)
        elif hasattr(estimator, "refit") and len(np.unique(np.asarray(known.time))) > 2:
            splits = by_time(whole_rows, folds)  # Only searches accept folds that leave rows untested.
        else:
            return
        estimator.set_params(cv=[(split.train, split.test) for split in splits])

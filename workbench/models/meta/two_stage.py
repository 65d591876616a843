"""A regression that can be read, and a black box on its errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special
from sklearn.base import clone

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.core.state import require_shape
from workbench.models.base import BinaryClassifier, Predictor, Regressor
from workbench.models.checks import check_choice, check_range
from workbench.models.fitted import Fitted
from workbench.models.linear.plain import plain_regression
from workbench.models.losses import TOO_FEW_TO_TUNE, tuning_measure, validation_loss
from workbench.models.neural.mlp import MLPRegressor
from workbench.models.predict_function import Predicts, collect_used_columns
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training

# On the log-odds scale an error is (y − p) / (p(1 − p)), which this floor under p(1 − p) keeps within bounds.
LEAST_VARIANCE = 0.03
LEAST_PROBABILITY = 1e-6
MAX_STEP = 3.0
# The second stage counts only if it gains this many standard errors on held-out rows.
LEAST_Z = 1.5


@dataclass(eq=False, repr=False)
class _TwoStage(Predictor):
    """
    Parameters
    ----------
    first_estimator : by default a logit or least squares.
    estimator : a regressor for the first stage's errors; by default a network.
    step : multiplies the second stage. By default held-out rows choose it, and it is 0 unless they show a gain.
    """

    first_estimator: Any = None
    estimator: Any = None
    step: float | None = None
    random_state: int | None = 0

    @property
    def _on_log_odds(self) -> bool:
        return False

    def _fit(self, training: Training) -> None:
        check_range(self, "step")
        training = training.canonical()
        self.step_, self.losses_ = 1.0 if self.step is None else float(self.step), np.full(2, np.nan)
        if trials := training.trials(self.random_state)[:3]:
            self._judge(trials)
        elif self.step is None:
            self.step_ = 0.0
            self.notes_.append(TOO_FEW_TO_TUNE)
        self.measure_ = tuning_measure(training).name
        self.first_ = self._first(training)
        self.second_ = self._second(training, self.first_) if self.step_ else None
        self.notes_ += self.first_.notes

    def _first(self, rows: Training) -> Fitted:
        estimator = plain_regression(rows.classes) if self.first_estimator is None else clone(self.first_estimator)
        return Fitted.of(estimator, rows, self.random_state)

    def _second(self, rows: Training, first: Fitted) -> Fitted:
        found = first(rows.features)
        errors = rows.predicting(rows.y - found)
        if self._on_log_odds:  # One step of Newton's method.
            variance = np.maximum(found * (1 - found), LEAST_VARIANCE)
            weight = rows.weight * variance / np.average(variance, weights=rows.weight)
            errors = replace(errors, y=errors.y / variance, sample_weight=weight, counts=rows.whole_cases)
        estimator = MLPRegressor(random_state=None) if self.estimator is None else clone(self.estimator)
        return Fitted.of(estimator, errors, self.random_state)

    def _parts(self, features: Features, first: Fitted, second: Fitted | None) -> tuple[Array, Array]:
        found = first(features)
        base = special.logit(np.clip(found, 1e-15, 1 - 1e-15)) if self._on_log_odds else found
        return base, np.zeros(len(base)) if second is None else second(features)

    def _joined(self, total: Array) -> Array:
        if self._on_log_odds:
            return special.expit(total)
        return np.clip(total, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY) if self.labels_ else total

    def _judge(self, trials: list[tuple[Training, Training]]) -> None:
        parts = []
        for train, test in trials:
            first = self._first(train)
            parts.append(
                (*self._parts(test.features, first, self._second(train, first)), test.y, test.weight, test.whole_cases)
            )
        base, extra, y, weight, cases = map(np.concatenate, zip(*parts, strict=True))

        def losses(step: float) -> Array:
            found = self._joined(base + step * extra)
            return -np.log(np.maximum(np.where(y == 1, found, 1 - found), 1e-15)) if self.labels_ else (y - found) ** 2

        if self.step is None:
            step = optimize.minimize_scalar(lambda s: weight @ losses(s), bounds=(0, MAX_STEP), method="bounded").x
            gains = weight * (losses(0) - losses(step))
            clear = gains.sum() > LEAST_Z * np.sqrt(((gains - weight * gains.sum() / weight.sum()) ** 2 / cases).sum())
            self.step_ = round(float(step), 2) * bool(clear)
            self.tuned_ = {"step": self.step_}
            self.notes_ += ["On held-out rows the second stage added nothing clear, so it was left out."] * (
                not self.step_
            )
        rows = replace(trials[0][1], y=y, sample_weight=weight, counts=None, groups=None, time=None)
        self.losses_ = np.array([validation_loss(rows, self._joined(base + step * extra)) for step in (0, self.step_)])

    def _predict(self, features: Features) -> Array:
        base, extra = self._parts(features, self.first_, self.second_)
        return self._joined(base + self.step_ * extra)

    def stages(self, X: Any) -> pd.DataFrame:
        """Each row's two parts, on the scale on which they are added, and what is predicted from their sum."""
        base, extra = self._parts(self._features(X), self.first_, self.second_)
        total = self._joined(base + self.step_ * extra)
        return pd.DataFrame(
            {"first": base, "second": self.step_ * extra, "probability" if self.labels_ else "predicted": total}
        )

    @property
    def added_(self) -> pd.DataFrame:
        """The loss on held-out training rows, without and with the second stage."""
        return pd.DataFrame({self.measure_: self.losses_}, pd.Index(["first stage", "both stages"], name="model"))

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """The first stage's own table."""
        return self.first_.inner.summary() if hasattr(self.first_.inner, "summary") else self.added_

    def get_members(self) -> Sequence[Predicts]:
        return [self.first_] if self.second_ is None else [self.first_, self.second_]

    def get_used_columns(self) -> set[str]:
        return collect_used_columns(self.get_members())

    def validate_state(self) -> None:
        super().validate_state()
        require_shape("the stages' losses", self.losses_, 2)
        self.first_.validate_state(self.schema_, len(self.labels_))
        if self.second_ is not None:
            self.second_.validate_state(self.schema_, 0)


@dataclass(eq=False, repr=False)
class TwoStageClassifier(_TwoStage, BinaryClassifier):
    """The stages are added on the `scale` "log_odds", or as in the book "probability", where the sum is clipped."""

    scale: str = "log_odds"

    @property
    def _on_log_odds(self) -> bool:
        check_choice(self, "scale", ("log_odds", "probability"))
        return self.scale == "log_odds"


class TwoStageRegressor(_TwoStage, Regressor):
    """Least squares, plus a model of its residuals."""

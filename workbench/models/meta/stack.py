"""Stacking (Wolpert, 1992): a blend of other models, weighted by how they do on rows that they have not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from workbench.core.arrays import Array
from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError
from workbench.core.schema import Features
from workbench.core.state import require_shape
from workbench.models.base import Classifier, Predictor, Regressor
from workbench.models.calibration import log_odds, probabilities
from workbench.models.checks import check_range
from workbench.models.ensembles.forest import RandomForestClassifier, RandomForestRegressor
from workbench.models.fitted import Fitted
from workbench.models.linear.plain import plain_regression
from workbench.models.losses import TOO_FEW_TO_TUNE, flat, tuning_measure, validation_loss
from workbench.models.predict_function import Predicts, collect_used_columns, count_outputs
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.blend import blend_weights
from workbench.stats.threads import thread_map


@dataclass(eq=False, repr=False)
class _Stack(Predictor):
    """
    Parameters
    ----------
    estimators : a list of estimators, or a dict of them by name. By default a regression and a random forest.
    pull : how firmly the weights are held to equal shares.

    Each member predicts five folds of the training rows, or 30% of them above 10,000 cases, and tunes itself
    without those rows. The weights come from these predictions, and the members are then fitted to all rows.
    """

    estimators: Sequence[Any] | Mapping[str, Any] | None = None
    pull: float = 50.0
    random_state: int | None = 0

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Members that were given by name have theirs listed too, as in `mlp__hidden`."""
        found = super().get_params(deep)
        for name, member in self.estimators.items() if deep and isinstance(self.estimators, Mapping) else ():
            found |= {name: member} | {f"{name}__{key}": value for key, value in member.get_params().items()}
        return found

    def _named(self, classes: int) -> dict[str, Any]:
        given = self.estimators
        if given is None:
            forest = RandomForestClassifier if classes else RandomForestRegressor
            given = {"regression": plain_regression(classes), "random_forest": forest(30, random_state=None)}
        if not isinstance(given, Mapping):
            given = {f"{n}. {type(one).__name__}": one for n, one in enumerate(as_tuple(given), 1)}
        if not given or not all(hasattr(one, "get_params") for one in given.values()):
            raise OptionError(f"estimators takes one or more estimators, not {self.estimators!r}.")
        return dict(given)

    def _fit(self, training: Training) -> None:
        check_range(self, "pull")
        training, named = training.canonical(), self._named(training.classes)
        self.centre_, self.spread_ = (0.0, 1.0) if training.classes else training.mean_and_spread()
        self.weights_ = np.full(len(named), 1 / len(named))
        self.intercepts_ = np.zeros(training.classes if training.classes > 2 else 1)
        self.table_ = pd.DataFrame(index=pd.Index(list(named), name="member"))
        if trials := training.trials(self.random_state):
            self._weigh(list(named.values()), trials)
        else:
            self.notes_.append(TOO_FEW_TO_TUNE)
        self.table_.insert(0, "weight", self.weights_)
        used = [name for name, weight in zip(named, self.weights_, strict=True) if weight > 0]
        members = thread_map(lambda name: self._member(named[name], training), used, rows=len(training))
        self.members_, self.weights_ = dict(zip(used, members, strict=True)), self.weights_[self.weights_ > 0]
        self.notes_ += [f"{name}: {note}" for name, member in self.members_.items() for note in member.notes]

    def _member(self, estimator: Any, rows: Training) -> Fitted:
        return Fitted.of(clone(estimator), rows, self.random_state)

    def _weigh(self, estimators: list[Any], trials: list[tuple[Training, Training]]) -> None:
        jobs = [(estimator, *parts) for estimator in estimators for parts in trials]
        found = thread_map(lambda job: self._member(*job[:2])(job[2].features), jobs, rows=len(trials[0][0]))
        values = np.split(np.concatenate(found), len(estimators))
        tests = [test for _, test in trials]
        y, weight = (np.concatenate([getattr(test, name) for test in tests]) for name in ("y", "weight"))
        classes = tests[0].classes
        targets = y[:, None] == np.arange(classes) if classes > 2 else (y[:, None] - self.centre_) / self.spread_
        scores = np.array([self._scores(one) for one in values])
        self.weights_, self.intercepts_ = blend_weights(scores, 1.0 * targets, weight, self.pull, linear=not classes)
        held_out = Training(tests[0].features, y, classes, weight)
        self.table_[tuning_measure(tests[0]).name] = [validation_loss(held_out, one) for one in values]

    def _scores(self, values: Array) -> Array:
        """The scale on which members are added: log-odds, or the target's z-scores."""
        values = values[:, None] if values.ndim == 1 else values
        return log_odds(values) if self.labels_ else (values - self.centre_) / self.spread_

    def _predict(self, features: Features) -> Array:
        total = np.tile(self.intercepts_, (len(features), 1))
        for weight, member in zip(self.weights_, self.members_.values(), strict=True):
            total += weight * self._scores(member(features))
        return probabilities(total) if self.labels_ else flat(total) * self.spread_ + self.centre_

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """Each member's weight, and its own loss on the held-out training rows."""
        return self.table_.copy()

    def get_members(self) -> Sequence[Predicts]:
        return list(self.members_.values())

    def get_used_columns(self) -> set[str]:
        return collect_used_columns(self.get_members())

    def validate_state(self) -> None:
        super().validate_state()
        require_shape("the members' weights", self.weights_, len(self.members_))
        require_shape("the intercepts", self.intercepts_, count_outputs(len(self.labels_)))
        for member in self.get_members():
            member.validate_state(self.schema_, len(self.labels_))


@dataclass(eq=False, repr=False)
class StackClassifier(_Stack, Classifier):
    """A blend of the members' log-odds."""


class StackRegressor(_Stack, Regressor):
    """A blend of the members' predictions."""

"""A learner: an estimator and its search space, refitted whole wherever it is fitted."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sklearn.base import clone

from workbench.core.declaration import as_tuple
from workbench.core.errors import OptionError, unknown
from workbench.core.redaction import redact_notes
from workbench.core.sample import Sample
from workbench.core.task import Task
from workbench.harness.model import Model
from workbench.harness.tuning import best_settings
from workbench.models.base import Predictor
from workbench.models.fitted import Fitted
from workbench.models.losses import TOO_FEW_TO_TUNE
from workbench.preprocessing.estimator import TableEstimator
from workbench.preprocessing.parameter_types import validate_parameter_types
from workbench.preprocessing.training import Training
from workbench.resampling import Split


@dataclass(frozen=True, eq=False)
class Learner:
    """
    Parameters
    ----------
    estimator : any scikit-learn estimator or pipeline. It is cloned, never fitted itself.
    search : values to try per parameter, chosen by validation log loss (RMSE for numbers).
    complexity : lower is simpler. A simpler model is recommended when it is about as good as the leader.
    """

    name: str
    estimator: Any
    search: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    complexity: float = math.inf

    def with_settings(self, settings: Mapping[str, Any]) -> Learner:
        """Fix some parameters. A list of values for a parameter that takes one is searched instead."""
        current, search, fixed = self.estimator.get_params(), dict(self.search), {}
        for name, value in settings.items():
            if name not in current:
                raise unknown(f"{self.name} parameter", name, current or ["(none)"], "--set")
            wants_number = type(current[name]) in (int, float) and isinstance(self.estimator, Predictor)
            if wants_number and any(isinstance(one, str) for one in as_tuple(value)):
                raise OptionError(f"{self.name}.{name} takes a number, not {value!r}.")
            search.pop(name, None)
            if isinstance(current[name], list | tuple):
                fixed[name] = value if isinstance(value, list | tuple) else [value]
            elif isinstance(value, list):
                search[name] = value
            else:
                fixed[name] = value
        estimator = clone(self.estimator).set_params(**fixed)
        if isinstance(estimator, TableEstimator):
            validate_parameter_types(estimator)
        return replace(self, estimator=estimator, search=search)

    @property
    def is_stable(self) -> bool:
        """Whether its fits to overlapping rows perform alike. An outside estimator is not assumed to."""
        return isinstance(self.estimator, Predictor) and self.estimator.is_stable

    @property
    def outer_search(self) -> dict[str, Sequence[Any]]:
        """The part of the search that the estimator does not do itself."""
        return {
            key: values for key, values in self.search.items() if key not in getattr(self.estimator, "self_tuned", ())
        }

    def prepared(self) -> Any:
        """A copy of the estimator, holding the part of the search that it does itself."""
        own = getattr(self.estimator, "self_tuned", ())
        return clone(self.estimator).set_params(**{k: tuple(v) for k, v in self.search.items() if k in own})

    def fit(self, task: Task, sample: Sample, seed: int, split: Split | None = None) -> Model:
        """Tune and fit on `sample` alone. If `split` has a validation part, the tuning uses it."""
        estimator, training = self.prepared(), Training.of(sample, split, task.costs)
        given = estimator.get_params()
        estimator.set_params(
            **{key: task.keep for key in own_parameters(estimator, "keep") if not as_tuple(given[key])}
        )
        settings, notes = {}, []
        if search := self.outer_search:
            if parts := training.tuning_split(seed):
                settings = best_settings(estimator, search, *parts, seed)
            else:
                notes.append(TOO_FEW_TO_TUNE)
        fitted = Fitted.of(estimator.set_params(**settings), training, seed, per_class=task.outcome.kind != "binary")
        settings |= getattr(fitted.estimator, "tuned_", {})
        notes += redact_notes(fitted.notes, task.inputs, task.identifiers)
        return Model(self.name, fitted, task, sample, settings, notes)


def own_parameters(estimator: Any, name: str) -> list[str]:
    """The keys of that parameter in every built-in estimator that this one is or holds."""
    parameters = estimator.get_params()
    owners = {key: parameters.get(key.rpartition("__")[0], estimator) for key in parameters}
    return [k for k, owner in owners.items() if k.rpartition("__")[2] == name and isinstance(owner, TableEstimator)]

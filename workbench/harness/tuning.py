"""Choosing a learner's settings on its own training rows."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from sklearn.base import clone

from workbench.models.fitted import Fitted
from workbench.models.losses import validation_loss
from workbench.preprocessing.training import Training


def best_settings(
    estimator: Any, search: Mapping[str, Sequence[Any]], train: Training, validation: Training, seed: int
) -> dict[str, Any]:
    """The candidate with the lowest validation loss; of equals, the first."""

    def loss(settings: dict[str, Any]) -> float:
        fitted = Fitted.of(clone(estimator).set_params(**settings), train, seed)
        return validation_loss(validation, fitted(validation.features))

    return min((dict(zip(search, values, strict=True)) for values in product(*search.values())), key=loss)

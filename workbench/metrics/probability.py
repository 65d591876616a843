"""Measures of how good the probabilities are."""

import numpy as np

from workbench.core.arrays import Array
from workbench.core.target import CLASS_KINDS
from workbench.metrics.registry import NOT_NEGATIVE, register
from workbench.metrics.scored import Scored

# As in scikit-learn, a probability of 0 for what happened counts as this, so that log loss stays finite.
LEAST_PROBABILITY = float(np.finfo(float).eps)


def _chance_of_outcome(scored: Scored) -> Array:
    probability = scored.probabilities()
    if scored.is_binary:
        return np.abs(probability - ~scored.y)
    return probability[np.arange(len(scored)), scored.y]


def _squared_errors(scored: Scored) -> Array:
    probability = scored.probabilities()
    if scored.is_binary:
        errors = probability - scored.y
        return np.square(errors, out=errors)
    return np.einsum("ij,ij->i", probability, probability) - 2 * _chance_of_outcome(scored) + 1


def _log_chances(scored: Scored) -> Array:
    chance = _chance_of_outcome(scored)
    return np.log(np.maximum(chance, LEAST_PROBABILITY, out=chance), out=chance)


def _compute_brier_influence(scored: Scored) -> Array:
    return scored.compute_mean_influence(scored.per_row(_squared_errors))


def _compute_log_loss_influence(scored: Scored) -> Array:
    return -scored.compute_mean_influence(scored.per_row(_log_chances))


@register("Brier score", "lower", CLASS_KINDS, bounds=(0, 2), headline=True, influence=_compute_brier_influence)
def brier(scored: Scored) -> float:
    """The mean squared error of the probabilities."""
    return scored.mean(scored.per_row(_squared_errors))


@register("Log loss", "lower", CLASS_KINDS, bounds=NOT_NEGATIVE, headline=True, influence=_compute_log_loss_influence)
def log_loss(scored: Scored) -> float:
    """The mean of minus the log of the probability given to what happened."""
    return -scored.mean(scored.per_row(_log_chances))

"""Measures for a numeric target."""

import math

import numpy as np

from workbench.core.arrays import Array
from workbench.core.errors import UndefinedMeasureError
from workbench.core.target import NUMERIC
from workbench.metrics.registry import NOT_NEGATIVE, register
from workbench.metrics.scored import Scored


def _compute_mse_influence(scored: Scored) -> Array:
    return scored.compute_mean_influence(np.square(scored.y - scored.prediction))


def _compute_rmse_influence(scored: Scored) -> Array:
    value = rmse(scored)
    return _compute_mse_influence(scored) / (2 * value) if value else np.zeros(len(scored))


def _compute_mad_influence(scored: Scored) -> Array:
    return scored.compute_mean_influence(np.abs(scored.y - scored.prediction))


def _compute_r2_influence(scored: Scored) -> Array:
    variance_influence = scored.compute_mean_influence(np.square(scored.y - scored.mean(scored.y)))
    return ((1 - r2(scored)) * variance_influence - _compute_mse_influence(scored)) / scored.moments.variance


def _compute_correlation_influence(scored: Scored) -> Array:
    moments = scored.moments
    z_outcome = (scored.y - scored.mean(scored.y)) / math.sqrt(moments.variance)
    z_prediction = (scored.prediction - scored.mean(scored.prediction)) / math.sqrt(moments.predicted_variance)
    return (z_outcome * z_prediction - correlation(scored) * (z_outcome**2 + z_prediction**2) / 2) / scored.total


@register("RMSE", "lower", NUMERIC, bounds=NOT_NEGATIVE, headline=True, influence=_compute_rmse_influence)
def rmse(scored: Scored) -> float:
    """The root of the mean squared error, in the target's units."""
    return math.sqrt(mse(scored))


@register("MSE", "lower", NUMERIC, bounds=NOT_NEGATIVE, influence=_compute_mse_influence)
def mse(scored: Scored) -> float:
    """The mean squared error."""
    return scored.moments.squared_error


@register(
    "Mean absolute deviation", "lower", NUMERIC, bounds=NOT_NEGATIVE, headline=True, influence=_compute_mad_influence
)
def mad(scored: Scored) -> float:
    """The mean distance between prediction and outcome."""
    return scored.moments.absolute_error


@register("R²", "higher", NUMERIC, bounds=(-math.inf, 1), headline=True, influence=_compute_r2_influence)
def r2(scored: Scored) -> float:
    """The share of the outcome's variance that the predictions explain."""
    moments = scored.moments
    if moments.variance <= 0:
        raise UndefinedMeasureError("The outcome does not vary.")
    return 1 - moments.squared_error / moments.variance


@register("Correlation", "higher", NUMERIC, bounds=(-1, 1), across_rows=True, influence=_compute_correlation_influence)
def correlation(scored: Scored) -> float:
    """Pearson's correlation of prediction and outcome."""
    moments = scored.moments
    if min(moments.variance, moments.predicted_variance) <= 0:
        raise UndefinedMeasureError("The outcome or the prediction does not vary.")
    return moments.covariance / math.sqrt(moments.variance * moments.predicted_variance)

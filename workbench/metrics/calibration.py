"""Whether probabilities can be taken at face value: a logit of the outcome on the predicted log odds."""

from functools import partial

import numpy as np
from scipy import special

from workbench.core.arrays import Array, or_ones
from workbench.core.errors import UndefinedMeasureError
from workbench.core.target import BINARY
from workbench.metrics.probability import LEAST_PROBABILITY
from workbench.metrics.registry import register
from workbench.metrics.scored import Scored
from workbench.stats.glm import Glm
from workbench.stats.links import LOGIT
from workbench.stats.newton import Optimum, invert, maximize


def _log_odds(scored: Scored) -> Array:
    return LOGIT.predictor(np.clip(scored.probabilities(), LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def _recalibrate(scored: Scored, with_slope: bool) -> Optimum:
    """The fit of corrections to the intercept and, if asked, to the slope."""
    log_odds, weight = scored.per_row(_log_odds), or_ones(scored.weight, len(scored))
    events, others = log_odds[scored.y & (weight > 0)], log_odds[~scored.y & (weight > 0)]
    if not (len(events) and len(others)):
        raise UndefinedMeasureError("There is only one class.")
    if with_slope and not (events.min() < others.max() and others.min() < events.max()):
        raise UndefinedMeasureError("The probabilities are all equal, or they separate the classes.")
    design = np.ones((len(scored), 1 + with_slope), order="F")
    design[:, 1:] = (log_odds - log_odds.mean())[:, None]
    glm = Glm(design, scored.y.astype(float), weight, offset=log_odds)
    return maximize(glm, np.zeros(1 + with_slope), tolerance=1e-8 * weight.mean())


_fit_slope = partial(_recalibrate, with_slope=True)
_fit_intercept = partial(_recalibrate, with_slope=False)


def _compute_slope_influence(scored: Scored) -> Array:
    optimum = scored.compute_once(_fit_slope)
    log_odds = scored.per_row(_log_odds)
    centered = log_odds - log_odds.mean()
    intercept, slope = optimum.coefficients
    residuals = scored.y - special.expit(log_odds + intercept + slope * centered)
    covariance, slope_variance = invert(optimum.information)[1]
    return residuals * (covariance + slope_variance * centered)


def _compute_intercept_influence(scored: Scored) -> Array:
    optimum = scored.compute_once(_fit_intercept)
    residuals = scored.y - special.expit(scored.per_row(_log_odds) + optimum.coefficients[0])
    return residuals * invert(optimum.information)[0, 0]


@register("Calibration slope", None, BINARY, across_rows=True, influence=_compute_slope_influence)
def calibration_slope(scored: Scored) -> float:
    """Ideally 1. Below 1, the probabilities are too extreme."""
    return 1 + scored.compute_once(_fit_slope).coefficients[1]


@register("Calibration intercept", None, BINARY, influence=_compute_intercept_influence)
def calibration_intercept(scored: Scored) -> float:
    """Ideally 0. Above 0, events are commoner than predicted."""
    return scored.compute_once(_fit_intercept).coefficients[0]

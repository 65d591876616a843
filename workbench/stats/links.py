"""How a linear predictor becomes an expected outcome, with the likelihood terms that follow."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from workbench.core.arrays import Array

Terms = tuple[Array, Array, Array]


class Link(NamedTuple):
    mean: Callable[[Array], Array]
    predictor: Callable[[Array], Array]
    terms: Callable[[Array, Array], Terms]
    """Per row: the log-likelihood, its slope in the predictor, and the expected information."""
    density_slope: Callable[[Array], Array] | None = None
    """The derivative of the log of the mean's slope, where the observed information is not the expected one."""


def _logit_terms(eta: Array, y: Array) -> Terms:
    # Working from the likelier class keeps full precision in both tails.
    signed = eta * (2 * y - 1)
    small = np.exp(-np.abs(eta))
    likelier = 1 / (1 + small)
    miss = np.where(signed > 0, small, 1.0) * likelier
    return np.minimum(signed, 0) + np.log(likelier), miss * (2 * y - 1), small * likelier * likelier


def _from_logs(y: Array, log_event: Array, log_other: Array, log_density: Array) -> Terms:
    per_event, per_other = np.exp(log_density - log_event), np.exp(log_density - log_other)
    return (np.where(y > 0, log_event, log_other), np.where(y > 0, per_event, -per_other), per_event * per_other)


def _probit_terms(eta: Array, y: Array) -> Terms:
    eta = np.clip(eta, -1e4, 1e4)
    return _from_logs(y, special.log_ndtr(eta), special.log_ndtr(-eta), -(eta**2 + np.log(2 * np.pi)) / 2)


def _cloglog_terms(eta: Array, y: Array) -> Terms:
    clipped = np.clip(eta, -700, 25)
    hazard = np.exp(clipped)
    value, slope, information = _from_logs(y, np.log(-np.expm1(-hazard)), -hazard, clipped - hazard)
    # Past the limits the value follows its tangent, so that a misfitted outlier's cost stays unbounded.
    return value + slope * (eta - clipped), slope, information


def _identity_terms(eta: Array, y: Array) -> Terms:
    residual = y - eta
    return -(residual**2) / 2, residual, np.ones(len(y))


LOGIT = Link(special.expit, special.logit, _logit_terms)
IDENTITY = Link(np.asarray, np.asarray, _identity_terms)
BINARY_LINKS = {
    "logit": LOGIT,
    "probit": Link(special.ndtr, special.ndtri, _probit_terms, lambda eta: -np.clip(eta, -1e4, 1e4)),
    "cloglog": Link(
        lambda eta: -np.expm1(-np.exp(np.minimum(eta, 25))),
        lambda p: np.log(-np.log1p(-p)),
        _cloglog_terms,
        lambda eta: 1 - np.exp(np.minimum(eta, 25)),
    ),
}

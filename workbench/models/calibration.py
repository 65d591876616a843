"""From margins on held-out rows to probabilities."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.core.arrays import Array
from workbench.core.state import require, require_shape
from workbench.models.predict_function import count_outputs
from workbench.preprocessing.training import Training
from workbench.stats.newton import Derivatives, maximize
from workbench.stats.threads import thread_map

CALIBRATION_FOLDS = 3
# Nothing flips a score: margins that did badly keep their order, near the base rate. This is per standard deviation.
LEAST_SLOPE = 1e-3
# A model can give a probability of 0 or 1, which have no log-odds.
LEAST_SHARE = 1e-4


@dataclass(frozen=True, eq=False)
class Calibration:
    """A softmax of one slope times the margins, plus an intercept per class. Two classes need one margin."""

    slope: float
    intercepts: Array

    @classmethod
    def of(cls, margins: Array, y: Array, weight: Array) -> Calibration:
        """`weight` adds up to the cases. As in Platt's method, each class gives up about one case to the others."""
        margins = margins.reshape(len(y), -1)
        binary = margins.shape[1] == 1
        margins = np.vstack([np.zeros(len(y)), margins.T]) if binary else np.ascontiguousarray(margins.T)
        margins, share = margins - margins.mean(axis=0), weight / weight.sum()
        means = margins @ share
        scale = float(np.sqrt(((margins - means[:, None]) ** 2 @ share).sum() * 2))
        scale = scale if scale > 1e-12 * np.abs(means).max() else np.inf
        scores, sizes = (margins - means[:, None]) / scale, np.bincount(y, weight, len(margins))
        prior, doubt = (sizes + 0.5) / (sizes + 0.5).sum(), 1 / (sizes[y] + 2)
        targets = doubt * prior[:, None]
        targets[y, np.arange(len(y))] += 1 - doubt
        targets *= weight

        def objective(point: Array) -> Derivatives:
            logits = point[0] * scores + point[1:, None]
            logits -= logits.max(axis=0)
            chances = np.exp(logits)
            totals = chances.sum(axis=0)
            chances /= totals
            weighted, gaps = chances * weight, scores - (chances * scores).sum(axis=0)
            information = np.empty((len(point), len(point)))
            information[0, 0], information[1:, 1:] = (
                np.vdot(weighted * gaps, gaps),
                np.diag(weighted.sum(axis=1)) - weighted @ chances.T,
            )
            information[0, 1:] = information[1:, 0] = (weighted * gaps).sum(axis=1)
            gradient = np.append(np.vdot(targets - weighted, scores), (targets - weighted).sum(axis=1))
            value = np.vdot(targets, logits) - weight @ np.log(totals)
            return Derivatives(float(value), gradient, information + 1e-6 * np.eye(len(point)))

        point = maximize(objective, np.append(0, np.log(prior)), tolerance=1e-10).coefficients
        point = point if point[0] >= LEAST_SLOPE else np.append(LEAST_SLOPE, np.log(prior))
        slope = float(point[0] / scale)
        intercepts = point[1:] - slope * means
        return cls(slope, np.diff(intercepts) if binary else intercepts)

    def __call__(self, margins: Array) -> Array:
        return probabilities(self.slope * margins.reshape(len(margins), -1) + self.intercepts)

    def validate_state(self, class_count: int) -> None:
        """Raise StateError unless this gives probabilities for `class_count` classes."""
        require(class_count, "only classes have a calibration")
        require_shape("the calibration's intercepts", self.intercepts, count_outputs(class_count))


def held_out_calibration(
    training: Training, margins: Callable[[Training, Training], Array], seed: int | None
) -> Calibration:
    """`margins` fits on some rows and scores others. With too few rows to split, they are the same."""
    splits = training.splits(seed, several=True)[:CALIBRATION_FOLDS]
    trials = [training.parts(split) for split in splits] or [(training, training)]
    found = np.concatenate(thread_map(lambda parts: margins(*parts), trials, rows=10 * len(training)))
    tests = [test for _, test in trials]
    return Calibration.of(found, np.concatenate([t.y for t in tests]), np.concatenate([t.weight for t in tests]))


def log_odds(shares: Array) -> Array:
    """From one column of probabilities its log-odds, and from more their logarithms."""
    shares = np.clip(shares, LEAST_SHARE, 1 - LEAST_SHARE)
    return special.logit(shares) if shares.shape[1] == 1 else np.log(shares)


def probabilities(logits: Array) -> Array:
    """From one column of log-odds the event's probability, and from more a column per class."""
    return special.expit(logits[:, 0]) if logits.shape[1] == 1 else special.softmax(logits, axis=1)

"""AdaBoost: binary, M1 and M2 (Freund and Schapire, 1997), and R2 for numbers (Drucker, 1997)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.models.base import Classifier, Regressor
from workbench.models.calibration import CALIBRATION_FOLDS, Calibration, probabilities
from workbench.models.checks import check_choice, check_range
from workbench.models.ensembles.bagging import MAX_MEMBERS
from workbench.models.ensembles.base import EnsembleEstimator
from workbench.models.ensembles.members import Members, members_of
from workbench.models.ensembles.rounds import Round, boost, weighted_median
from workbench.models.ensembles.stopping import best_round
from workbench.models.losses import TOO_FEW_TO_TUNE, CaseLoss, flat
from workbench.models.trees.estimators import TreeClassifier, TreeRegressor
from workbench.preprocessing.event import with_event_heading
from workbench.preprocessing.training import Training
from workbench.stats.draws import replicate_seeds
from workbench.stats.threads import blocks, map_blocks, thread_map

CHECKS, PATIENCE = 20, 50
MEDIAN_BLOCK_ROWS = 20_000


@dataclass(eq=False, repr=False)
class _AdaBoost(EnsembleEstimator):
    """
    Parameters
    ----------
    estimator : any estimator. By default a stump for two classes, and a tree of depth 3 otherwise.
    n_estimators : the rounds. With `early_stopping`, the most; held-out rows then choose.
    learning_rate : multiplies each round's α.

    `rounds_` has each round's weighted error and α.
    """

    estimator: Any = None
    n_estimators: int = 100
    learning_rate: float = 1.0
    early_stopping: bool = False
    random_state: int | None = 0

    def _variant(self, classes: int) -> str:
        return "r2"

    def _base(self, classes: int) -> Any:
        if self.estimator is not None:
            return self.estimator
        tree = TreeClassifier if classes else TreeRegressor
        return tree(pruning="none", max_depth=1 if classes == 2 else 3, min_samples_leaf=1, smoothing=0)

    def _fit(self, training: Training) -> None:
        check_range(self, "n_estimators", low=1, high=MAX_MEMBERS, whole=True)
        check_range(self, "learning_rate", high=2, above=True)
        training = training.canonical()
        members, variant = members_of(self._base(training.classes), training), self._variant(training.classes)
        seeds = replicate_seeds(self.random_state, int(self.n_estimators)) % 2**32
        wants_trials = self.early_stopping or getattr(self, "calibrate", False)
        splits = training.splits(self.random_state, several=True) if wants_trials else []
        trials = [training.case_parts(split) for split in splits[: None if self.early_stopping else CALIBRATION_FOLDS]]

        def run(cases: Array) -> list[Round]:
            return list(boost(members, cases, variant, self.learning_rate, seeds))

        rounds, *tried = thread_map(run, [training.whole_cases, *(train for train, _ in trials)], rows=len(training))
        judges = [CaseLoss.of(training, test) for _, test in trials]
        if self.early_stopping and trials:
            stages = [self._losses(members, *pair) for pair in zip(tried, judges, strict=True)]
            stop = best_round(stages, judges[0].measure, PATIENCE)
            self.curve_, self.tuned_ = stop.curve, {"n_estimators": stop.rounds}
            rounds, *tried = (some[: stop.rounds] for some in (rounds, *tried))
        elif self.early_stopping:
            self.notes_.append(TOO_FEW_TO_TUNE)
        self._keep(members, rounds)
        self._calibrate(members, tried, judges)

    def _keep(self, members: Members, rounds: list[Round]) -> None:
        errors, alphas = np.array([(one.error, one.alpha) for one in rounds]).T
        self.committee_ = members.committee([members.lean(one.member) for one in rounds], alphas.copy())
        self.rounds_ = pd.DataFrame({"error": errors, "alpha": alphas}, pd.RangeIndex(1, len(rounds) + 1, name="round"))
        if gains := [one.alpha * gain for one in rounds if (gain := members.gains(one.member)) is not None]:
            self.gains_ = np.sum(gains, axis=0)
        if len(rounds) < self.tuned_.get("n_estimators", self.n_estimators):
            reason = "made no error" if errors[-1] < 1e-9 else "could no longer get half of the weight right"
            self.notes_.append(f"Boosting stopped early, since its learner {reason}.")

    def _losses(self, members: Members, rounds: list[Round], judge: CaseLoss) -> Iterator[tuple[int, float]]:
        read, step = members.reader(judge.rows), max(int(self.n_estimators) // CHECKS, 1)
        values, alphas = [read(one.member) for one in rounds], np.array([one.alpha for one in rounds])
        for size in (batch.stop for batch in blocks(len(rounds), step)):
            yield size, judge(self._judged(values[:size], alphas[:size], judge))

    def _judged(self, values: list[Array], alphas: Array, judge: CaseLoss) -> Array:
        return weighted_median(np.hstack(values), alphas)

    def _calibrate(self, members: Members, tried: list[list[Round]], judges: list[CaseLoss]) -> None:
        pass

    @with_event_heading
    def summary(self) -> pd.DataFrame:
        """The importances, or where the members have none the rounds."""
        return self.importances().to_frame() if hasattr(self, "gains_") else self.rounds_


def margins(totals: Array, alphas: Array) -> Array:
    """From the α-weighted total of 0/1 votes to F, which for two classes counts each as ±1."""
    return 2 * totals - alphas.sum() if totals.shape[1] == 1 else totals


@dataclass(eq=False, repr=False)
class AdaBoostClassifier(_AdaBoost, Classifier):
    """`variant` is "m1", which for two classes is the book's, or "m2", the default for more.

    The probability is logistic(2F) or, with `calibrate`, a logit on F fitted to held-out rows.
    """

    variant: str | None = None
    calibrate: bool = True

    def _variant(self, classes: int) -> str:
        check_choice(self, "variant", ("m1", "m2"))
        return self.variant or ("m1" if classes == 2 else "m2")

    def _judged(self, values: list[Array], alphas: Array, judge: CaseLoss) -> Array:
        found = margins(np.tensordot(alphas, values, 1), alphas)
        return Calibration.of(found, judge.y, judge.weight)(found) if self.calibrate else probabilities(2 * found)

    def _calibrate(self, members: Members, tried: list[list[Round]], judges: list[CaseLoss]) -> None:
        self.calibration_ = Calibration(2.0, np.zeros(members.width))
        if not (self.calibrate and tried):
            return
        found = []
        for rounds, judge in zip(tried, judges, strict=True):
            read = members.reader(judge.rows)
            totals = sum((one.alpha * read(one.member) for one in rounds), np.zeros((len(judge.rows), members.width)))
            found.append(margins(totals, np.array([one.alpha for one in rounds])))
        y, weight = (np.concatenate([getattr(judge, name) for judge in judges]) for name in ("y", "weight"))
        self.calibration_ = Calibration.of(np.vstack(found), y, weight)

    def _margins(self, features: Features) -> Array:
        return margins(self.committee_.total(features), self.committee_.weights)

    def _predict(self, features: Features) -> Array:
        return self.calibration_(self._margins(features))

    def margin(self, X: Any) -> Array:
        """F = Σ α C(x), before calibration."""
        return flat(self._margins(self._features(X)))

    def validate_state(self) -> None:
        super().validate_state()
        self.calibration_.validate_state(len(self.labels_))


class AdaBoostRegressor(_AdaBoost, Regressor):
    """AdaBoost.R2 with linear loss: the weighted median of the members' predictions."""

    def _predict(self, features: Features) -> Array:
        def median(rows: slice) -> Array:
            values = self.committee_.each(features.take(np.arange(rows.start, rows.stop)))
            return weighted_median(np.hstack(list(values)), self.committee_.weights)

        return np.concatenate([np.empty(0), *map_blocks(median, len(features), MEDIAN_BLOCK_ROWS)])

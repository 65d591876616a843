"""Random forests (Breiman, 2001)."""

from dataclasses import dataclass

from workbench.core.arrays import Array
from workbench.core.schema import Features
from workbench.models.base import Classifier, Regressor
from workbench.models.calibration import Calibration, log_odds
from workbench.models.ensembles.bagging import MAX_SAMPLES, Bagged
from workbench.models.ensembles.members import Members, TreeMembers
from workbench.models.trees.estimators import TreeClassifier, TreeRegressor
from workbench.preprocessing.training import Training
from workbench.stats.threads import using_jobs

MIN_CASES_TO_CALIBRATE = 50


class Forest(Bagged):
    """Bagged trees, whose probabilities are calibrated on the out-of-bag rows."""

    n_jobs: int | None

    def _fit(self, training: Training) -> None:
        with using_jobs(self.n_jobs):
            out_of_bag = self._bag(training.canonical())
        self.calibration_ = None
        if training.classes and out_of_bag and out_of_bag[1].weight.sum() >= MIN_CASES_TO_CALIBRATE:
            values, rows = out_of_bag
            self.calibration_ = Calibration.of(log_odds(values), rows.y, rows.weight)

    def _predict(self, features: Features) -> Array:
        with using_jobs(self.n_jobs):
            values = super()._predict(features)
        return values if self.calibration_ is None else self.calibration_(log_odds(values.reshape(len(values), -1)))

    def validate_state(self) -> None:
        super().validate_state()
        if self.calibration_ is not None:
            self.calibration_.validate_state(len(self.labels_))


@dataclass(eq=False, repr=False)
class _RandomForest(Forest):
    """
    Parameters
    ----------
    n_estimators : the trees. With `early_stopping`, the most; the out-of-bag loss then chooses.
    max_features : the inputs tried at each node: a number, a share, "sqrt", or "log2" for ⌊log₂ N + 1⌋.
    min_samples_leaf, max_depth, smoothing : as for one tree.
    max_samples : above this many distinct rows, each tree's sample is only about so large.
    n_jobs : threads; by default all that are free.

    `oob_score_` is the out-of-bag AUC, log loss or RMSE, and `curve_` the loss by size.
    """

    n_estimators: int = 100
    max_features: float | str | None = "log2"
    min_samples_leaf: float | None = 3
    max_depth: int | None = None
    smoothing: float | None = 10.0
    early_stopping: bool = False
    max_samples: int = MAX_SAMPLES
    n_jobs: int | None = None
    random_state: int | None = 0

    def _members(self, training: Training) -> Members:
        shared = {name: getattr(self, name) for name in ("max_features", "min_samples_leaf", "max_depth", "smoothing")}
        tree = TreeClassifier if training.classes else TreeRegressor
        return TreeMembers(tree(pruning="none", **shared), training)


@dataclass(eq=False, repr=False)
class RandomForestClassifier(_RandomForest, Classifier):
    """Unpruned trees on bootstrap samples, with a few inputs tried at each node."""


class RandomForestRegressor(_RandomForest, Regressor):
    """Unpruned trees on bootstrap samples, with a few inputs tried at each node."""

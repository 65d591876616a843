"""The network and the SVM beside scikit-learn."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from timing import Case
from tree_cases import TEST_ROWS, bent

from workbench import metrics, models
from workbench.models.svm.svm import COSTS, SIGMAS


def mlp_cases() -> Iterator[Case]:
    for rows in (1000, 20_000, 200_000):
        x, y = bent(rows, 30)

        def agree(*pair: MLPClassifier, x: np.ndarray = x[:TEST_ROWS], y: np.ndarray = y[:TEST_ROWS]) -> bool:
            ours, theirs = (metrics.log_loss(y, model.predict_proba(x)[:, 1]) for model in pair)
            return ours <= theirs + 0.001

        peer = MLPClassifier(10, "tanh", early_stopping=True, learning_rate_init=0.01, random_state=0)
        ours, theirs = (partial(model.fit, x[TEST_ROWS:], y[TEST_ROWS:]) for model in (models.MLPClassifier(10), peer))
        yield Case(
            f"Network of 10 units, {rows:,} × 30, to at most the same loss", 2, ours, {"scikit-learn": theirs}, agree
        )


def svm_cases() -> Iterator[Case]:
    x, y = (part[TEST_ROWS:] for part in bent(1600, 30))
    x, held = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1), np.arange(1600) % 7 < 3
    grid = {"gamma": [sigma**-2.0 for sigma in SIGMAS], "C": COSTS}
    peer = GridSearchCV(SVC(), grid, scoring="roc_auc", cv=PredefinedSplit(held - 1), n_jobs=-1)
    yield Case(
        "The 90-point SVM grid, 1,600 × 30, ours with calibration",
        2,
        lambda: models.SVMClassifier(tame=False).fit(x, y, validation=held).grid_["auc"].max(),
        {"scikit-learn": lambda: peer.fit(x, y).best_score_},
        lambda ours, theirs: abs(ours - theirs) < 0.001,
    )


GROUPS = {"mlp": mlp_cases, "svm": svm_cases}

"""Trees and ensembles beside scikit-learn and LightGBM. Answers agree when held-out AUC is within 0.003, or better."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
from model_cases import inputs, mixed_frame
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier
from timing import Case

from workbench import metrics, models

TEST_ROWS = 50_000


def bent(rows: int, columns: int, *, discrete: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """With a step and an interaction. Discrete columns have about eight values."""
    x, _ = inputs(rows + TEST_ROWS, columns)
    log_odds = x[:, :10].sum(axis=1) / 4 + (x[:, 0] > 1) + x[:, 1] * x[:, 2] / 2 - 1.5
    return x.round() if discrete else x, 1 * (np.random.default_rng(1).logistic(size=len(x)) < log_odds)


def fitting(name: str, goal: float, data: tuple[Any, np.ndarray], ours: Any, **peers: Any) -> Case:
    x, y = data

    def auc(model: Any) -> float:
        return metrics.auc(y[:TEST_ROWS], model.predict_proba(x[:TEST_ROWS])[:, 1])

    def fit(model: Any) -> Callable[[], Any]:
        return partial(model.fit, x[TEST_ROWS:], y[TEST_ROWS:])

    timed = {key.replace("_", "-"): fit(peer) for key, peer in peers.items()}
    return Case(name, goal, fit(ours), timed, lambda own, other: auc(own) >= auc(other) - 0.003)


def predicting(name: str, data: tuple[Any, np.ndarray], ours: Any, peer: Any) -> Case:
    x, y = data
    own, other = (
        partial(model.fit(x[:TEST_ROWS], y[:TEST_ROWS]).predict_proba, x[TEST_ROWS:]) for model in (ours, peer)
    )

    def agree(first: np.ndarray, second: np.ndarray) -> bool:
        return metrics.auc(y[TEST_ROWS:], first[:, 1]) >= metrics.auc(y[TEST_ROWS:], second[:, 1]) - 0.003

    return Case(f"Predicting {len(x) - TEST_ROWS:,} rows, {name}", 2, own, {"scikit-learn": other}, agree)


def _tree() -> tuple[Any, Any]:
    return models.TreeClassifier(pruning="none", min_samples_leaf=20), DecisionTreeClassifier(min_samples_leaf=20)


def _forest() -> tuple[Any, Any]:
    return models.RandomForestClassifier(), ensemble.RandomForestClassifier(n_jobs=-1)


def _adaboost() -> tuple[Any, Any]:
    return models.AdaBoostClassifier(), ensemble.AdaBoostClassifier(n_estimators=100)


def _boosting() -> tuple[Any, Any, Any]:
    size = {"min_samples_leaf": 20, "max_leaf_nodes": 31, "l2_regularization": 5, "early_stopping": False}
    return (
        models.GradientBoostingClassifier(100, max_features=1.0, **size),
        ensemble.HistGradientBoostingClassifier(**size),
        LGBMClassifier(subsample=0.5, subsample_freq=1, reg_lambda=5, verbose=-1),
    )


def tree_cases() -> Iterator[Case]:
    for rows, goal in [(1000, 2), (500_000, 10)]:
        ours, peer = _tree()
        yield fitting(f"One tree, {rows:,} × 42", goal, bent(rows, 42), ours, scikit_learn=peer)


def forest_cases() -> Iterator[Case]:
    for rows, discrete, goal in [(1000, False, 2), (100_000, False, 10), (100_000, True, 4)]:
        ours, peer = _forest()
        name = f"Random forest, {rows:,} × 42{', discrete' * discrete}"
        yield fitting(name, goal, bent(rows, 42, discrete=discrete), ours, scikit_learn=peer)


def adaboost_cases() -> Iterator[Case]:
    for rows, discrete, goal in [(1000, False, 2), (24_000, False, 5), (24_000, True, 5)]:
        ours, peer = _adaboost()
        name = f"AdaBoost, {rows:,} × 23{', discrete' * discrete}, ours with calibration"
        yield fitting(name, goal, bent(rows, 23, discrete=discrete), ours, scikit_learn=peer)


def boosting_cases() -> Iterator[Case]:
    for rows, mixed in [(1000, False), (100_000, False), (100_000, True), (1_000_000, False)]:
        (x, y), (ours, hist, light) = bent(rows, 42), _boosting()
        name = f"Gradient boosting, 100 trees, {rows:,} × 42{' with categories and gaps' * mixed}"
        yield fitting(name, 1, (mixed_frame(x) if mixed else x, y), ours, scikit_learn=hist, lightgbm=light)


def prediction_cases() -> Iterator[Case]:
    for name, pair in {"tree": _tree, "forest": _forest, "AdaBoost": _adaboost, "boosting": _boosting}.items():
        yield predicting(name, bent(200_000, 42), *pair()[:2])


GROUPS = {
    "tree": tree_cases,
    "forest": forest_cases,
    "adaboost": adaboost_cases,
    "boosting": boosting_cases,
    "prediction": prediction_cases,
}

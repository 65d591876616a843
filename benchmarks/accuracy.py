"""Mean AUC beside peers on the same folds: `python benchmarks/accuracy.py FOLDER [LEARNER ...] [--seeds N]`.

FOLDER holds the six public tables that docs/performance.md lists.
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import workbench as wb

# The peer's exact SVM is quadratic in the rows.
MAX_SVM_ROWS = 10_000
TABLES: dict[str, dict[str, Any]] = {
    "german": {"target": "status", "event": "bad"},
    "australian": {"target": "class"},
    "dane_fta": {"target": "FTA", "exclude": "FTAScore"},
    "polish": {"target": "bankrupt"},
    "taiwan": {"target": "default.payment.next.month", "exclude": "ID"},
    "bank": {"target": "y", "exclude": "duration"},
}


def _scorecard(inputs: pd.DataFrame) -> Any:
    from optbinning import BinningProcess

    # By default it would score missing values as average.
    missing = {name: {"metric_missing": "empirical"} for name in inputs}
    return make_pipeline(
        BinningProcess(list(inputs), binning_transform_params=missing), LogisticRegression(max_iter=1000)
    )


def _prepared(model: Any) -> Callable[[pd.DataFrame], Any]:
    """After medians with indicators, z-scores and one-hot coding."""
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    inputs = make_column_transformer((numbers, make_column_selector(dtype_include="number")), remainder=levels)
    return lambda _: make_pipeline(inputs, model)


PEERS: dict[str, Callable[[pd.DataFrame], Any]] = {
    "logit": _prepared(LogisticRegression(max_iter=1000)),
    "scorecard": _scorecard,
    "cart": _prepared(DecisionTreeClassifier(min_samples_leaf=0.02, random_state=0)),
    "random_forest": _prepared(RandomForestClassifier(n_jobs=-1, random_state=0)),
    "adaboost": _prepared(AdaBoostClassifier(n_estimators=100, random_state=0)),
    "gradient_boosting": _prepared(LGBMClassifier(verbose=-1)),
    "mlp": _prepared(MLPClassifier(10, learning_rate_init=0.01, early_stopping=True, random_state=0)),
    "svm": _prepared(SVC()),
}


def load(folder: Path, name: str) -> wb.Task:
    return wb.Task(wb.read_table(folder / f"{name}.csv"), **TABLES[name])


def folds(task: wb.Task, seeds: int) -> list[tuple[np.ndarray, np.ndarray]]:
    y = task.development.outcomes.y
    return [pair for seed in range(seeds) for pair in StratifiedKFold(5, shuffle=True, random_state=seed).split(y, y)]


def peer_auc(name: str, task: wb.Task, seeds: int) -> float:
    inputs, y = task.table[list(task.inputs)], task.development.outcomes.y
    inputs = inputs.astype(dict.fromkeys(inputs.select_dtypes("category"), object))
    if name == "svm" and len(y) > MAX_SVM_ROWS:
        return np.nan
    with warnings.catch_warnings(action="ignore"):
        return cross_val_score(PEERS[name](inputs), inputs, y, scoring="roc_auc", cv=folds(task, seeds)).mean()


def our_auc(learner: Any, task: wb.Task, seeds: int) -> float:
    return wb.benchmark(task, [learner], split=folds(task, seeds)).summary("auc")["auc"].item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("learners", nargs="*", default=[*PEERS, "kpclr", "stack"])
    parser.add_argument("--seeds", type=int, default=1)
    given = parser.parse_args()
    tasks = [load(given.folder, name) for name in TABLES]
    print(f"| Model | {' | '.join(TABLES)} | Mean |\n" + "| --- " * (len(TABLES) + 2) + "|")
    for name in given.learners:
        for label, measure in {f"`{name}`": our_auc, "its peer": peer_auc}.items():
            if measure is our_auc or name in PEERS:
                aucs = [measure(name, task, given.seeds) for task in tasks]
                cells = " | ".join([*(f"{auc:.4f}" for auc in aucs), f"{np.mean(aucs):.4f}"]).replace("nan", "–")
                print(f"| {label} | {cells} |", flush=True)


if __name__ == "__main__":
    main()

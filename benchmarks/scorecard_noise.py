"""The scorecard's mean AUC with and without random categories: `python benchmarks/scorecard_noise.py DIRECTORY`.

DIRECTORY holds the ten public tables that docs/scorecards.md lists.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

import workbench as wb

TASK_OPTIONS: dict[str, dict[str, Any]] = {
    "australian": {"target": "class"},
    "bank": {"target": "y", "exclude": "duration"},
    "compas": {"target": "two_year_recid", "exclude": ["decile_score", "score_text"]},
    "dane_fta": {"target": "FTA", "exclude": "FTAScore"},
    "german": {"target": "status", "event": "bad"},
    "heloc": {"target": "RiskPerformance", "event": "Bad"},
    "hmeq": {"target": "BAD"},
    "lending_club_2007": {"target": "bad", "exclude": ["profit", "issue_d"]},
    "polish": {"target": "bankrupt"},
    "taiwan": {"target": "default.payment.next.month", "exclude": "ID"},
}
LEVEL_COUNTS = (20, 50, 100, 200, 500)
# Below this many rows, the folds are repeated three times.
SMALL_ROW_COUNT = 5000


def add_random_categories(predictors: pd.DataFrame, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    columns = {f"noise_{count}": pd.Categorical(rng.integers(count, size=len(predictors))) for count in LEVEL_COUNTS}
    return predictors.assign(**columns)


def compute_mean_auc(predictors: pd.DataFrame, y: np.ndarray) -> float:
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3 if len(y) < SMALL_ROW_COUNT else 1, random_state=0)
    return cross_val_score(wb.models.Scorecard(), predictors, y, scoring="roc_auc", cv=folds).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="The number of draws of the random columns.")
    arguments = parser.parse_args()
    rows = {}
    for name, options in TASK_OPTIONS.items():
        sample = wb.Task(wb.read_table(arguments.directory / f"{name}.csv"), **options).development
        predictors = sample.features.to_frame()
        y = sample.outcomes.y
        auc = compute_mean_auc(predictors, y)
        noisy_aucs = [compute_mean_auc(add_random_categories(predictors, seed), y) for seed in range(arguments.seeds)]
        rows[name] = {"auc": auc, "loss_from_noise": auc - np.mean(noisy_aucs)}
    table = pd.DataFrame.from_dict(rows, "index")
    table.loc["mean"] = table.mean()
    print(table.round(4).to_string())


if __name__ == "__main__":
    main()

"""The coverage of 95% confidence intervals, and the false positive rate of paired tests between equal models.

`python benchmarks/intervals.py [RUNS [DESIGN ...]]`. All data are simulated, so the true values are known.
"""

import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.tree import DecisionTreeRegressor

import workbench as wb
from workbench.core.errors import UndefinedMeasureError
from workbench.models.base import Classifier, Regressor

ROW_COUNT = 1000
PERIOD_COUNT = 6
TRUTH_FIT_COUNT = 200
TRUTH_ROW_COUNT = 10_000
COSTS = wb.Costs(false_negative=3, false_positive=1)
COLUMNS = list("abcdef")
COEFFICIENTS = np.array([0.8, 0.5, 0.2])
SIDES = {"left": slice(0, 3), "right": slice(3, 6)}
METRICS = {
    "binary": [
        *("auc", "ks", "lift", "average_precision", "brier"),
        *("log_loss", "cost", "accuracy", "sensitivity", "precision"),
    ],
    "ordinal": ["log_loss", "brier", "accuracy", "auc_one_vs_all", "auc_pairwise", "mean_notch_difference"],
    "regression": ["rmse", "mad", "r2"],
}


@dataclass(frozen=True)
class Design:
    """A population, a learner and the options of the benchmark. Without options, given scores are evaluated."""

    options: dict[str, Any] | None = None
    kind: str = "binary"
    learner: str = "linear"
    group_size: int = 1
    is_weighted: bool = False
    signal: float = 1.0
    intercept: float = -1.3
    drift: float = 0.0
    """The standard deviation, between periods, of each side's signal and of the intercept."""
    roles: dict[str, str] = field(default_factory=dict)


ONE_REPEAT = {"repeats": 1}
BY_GROUP = {"group": "group"}
BY_TIME = {"time": "period"}
BY_WEIGHT = {"weight": "weight"}
DESIGNS = {
    "given scores": Design(),
    "given scores, groups of 4": Design(group_size=4, roles=BY_GROUP),
    "given scores, sampling weights": Design(is_weighted=True, roles=BY_WEIGHT),
    "hold-out": Design({"split": "holdout"}),
    "5-fold": Design(ONE_REPEAT),
    "5-fold, declared stable": Design(ONE_REPEAT, learner="stable"),
    "5-fold × 3": Design({}),
    "5-fold × 3, weak signal, declared stable": Design({}, learner="stable", signal=0.35, intercept=-1.1),
    "5-fold × 3, weak signal": Design({}, signal=0.35, intercept=-1.1),
    "5-fold × 3, about 30 events": Design({}, intercept=-4.35),
    "5-fold × 3, groups of 4": Design({}, group_size=4, roles=BY_GROUP),
    "5-fold, 20 groups": Design(ONE_REPEAT, group_size=50, roles=BY_GROUP),
    "5-fold, sampling weights": Design(ONE_REPEAT, is_weighted=True, roles=BY_WEIGHT),
    "5-fold × 3, four classes": Design({}, kind="ordinal"),
    "5-fold × 3, numbers": Design({}, kind="regression"),
    "5-fold × 3, deep trees": Design({}, learner="tree"),
    "5-fold, random coefficients": Design(ONE_REPEAT, learner="noisy"),
    "5-fold × 3, random coefficients": Design({}, learner="noisy"),
    "time": Design({}, roles=BY_TIME),
    "time, with drift": Design({}, drift=0.4, roles=BY_TIME),
    ".632+": Design({"split": "632+", "repeats": 20}),
}


def simulate_table(design: Design, row_count: int, seed: int, period_count: int = PERIOD_COUNT) -> pd.DataFrame:
    """Simulate a table whose left and right columns are equally informative, so that their models are equally good."""
    rng = np.random.default_rng(seed)
    group = np.arange(row_count) // design.group_size
    period = np.arange(row_count) * period_count // row_count

    def draw_correlated(column_count: int) -> np.ndarray:
        """Draw standard normal values with a correlation of 0.5 within each group."""
        shared = rng.normal(size=(group[-1] + 1, column_count))[group]
        return (shared + rng.normal(size=(row_count, column_count))) / np.sqrt(2)

    x = draw_correlated(len(COLUMNS))
    noise = special.logit(special.ndtr(draw_correlated(1)[:, 0]))
    left_drift, right_drift, intercept_drift = design.drift * rng.normal(size=(3, period_count))[:, period]
    left, right = (design.signal * x[:, columns] @ COEFFICIENTS for columns in SIDES.values())
    latent = (1 + left_drift) * left + (1 + right_drift) * right + design.intercept + intercept_drift + noise
    outcomes = {"binary": 1 * (latent > 0), "ordinal": np.digitize(latent, [-2.5, -1, 1]), "regression": latent}
    weight = np.where(x[:, 0] + x[:, 3] > 0, 1, 3) if design.is_weighted else np.ones(row_count)
    table = pd.DataFrame(
        {
            **dict(zip(COLUMNS, x.T, strict=True)),
            "y": outcomes[design.kind],
            "group": group,
            "period": period,
            "weight": weight,
            "left": special.expit(0.85 * left - 1.1),
            "right": special.expit(0.85 * right - 1.1),
        }
    )
    return table[rng.random(row_count) < 1 / weight]


def build_design_matrix(features: Any, side: str) -> np.ndarray:
    return np.column_stack([np.ones(len(features)), features.values[:, SIDES[side]]])


class OneSideClassifier(Classifier):
    """Linear discriminant analysis on one side's columns, or one of two unstable learners.

    A "tree" has leaves of ten rows. A "noisy" learner adds random errors to the slopes, as a random start would.
    """

    def __init__(self, side: str = "left", learner: str = "linear") -> None:
        self.side = side
        self.learner = learner

    def _fit(self, training: Any) -> None:
        x = training.features.values[:, SIDES[self.side]]
        if self.learner == "tree":
            self.tree_ = DecisionTreeRegressor(min_samples_leaf=10).fit(x, training.y, training.weight)
            return
        class_weights = np.eye(training.classes)[training.y].T * training.weight
        totals = class_weights.sum(axis=1)
        means = class_weights @ x / totals[:, None]
        residuals = x - means[training.y]
        slopes = np.linalg.solve(residuals.T * training.weight @ residuals / totals.sum(), means.T)
        self.coefficients_ = np.vstack([np.log(totals) - np.sum(means.T * slopes, axis=0) / 2, slopes])
        if self.learner == "noisy":
            rng = np.random.default_rng(np.abs(slopes).view(np.uint64).ravel())
            self.coefficients_[1:] += rng.normal(scale=0.25, size=slopes.shape)

    def _predict(self, features: Any) -> np.ndarray:
        if self.learner == "tree":
            return 0.02 + 0.96 * self.tree_.predict(features.values[:, SIDES[self.side]])
        probabilities = special.softmax(build_design_matrix(features, self.side) @ self.coefficients_, axis=1)
        return probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities


class StableClassifier(OneSideClassifier):
    """The linear discriminant, declared stable as the regressions and the scorecard are."""

    is_stable = True


class OneSideRegressor(Regressor):
    """Least squares on one side's columns."""

    def __init__(self, side: str = "left") -> None:
        self.side = side

    def _fit(self, training: Any) -> None:
        self.coefficients_ = np.linalg.lstsq(build_design_matrix(training.features, self.side), training.y)[0]

    def _predict(self, features: Any) -> np.ndarray:
        return build_design_matrix(features, self.side) @ self.coefficients_


def create_learner(design: Design, side: str) -> Any:
    if design.learner == "stable":
        return StableClassifier(side)
    return OneSideRegressor(side) if design.kind == "regression" else OneSideClassifier(side, design.learner)


def measure_population(design: Design, training: pd.DataFrame | None, seed: int, row_count: int) -> dict[str, float]:
    """Measure on new rows of one period either a fit to `training` or, without it, the given score."""
    population = simulate_table(replace(design, group_size=1), row_count, seed, period_count=1)
    prediction = population["left"]
    if training is not None:
        model = create_learner(design, "left").fit(training[COLUMNS], training["y"], training["weight"])
        prediction = (model.predict if design.kind == "regression" else model.predict_proba)(population[COLUMNS])
        prediction = prediction[:, 1] if design.kind == "binary" else prediction
    options = {"costs": COSTS, "sample_weight": population["weight"]}
    values = dict.fromkeys(METRICS[design.kind], np.nan)
    for name in values:
        with suppress(UndefinedMeasureError):
            values[name] = wb.metrics.measure(name)(population["y"], prediction, **options)
    return values


def compute_true_values(design: Design) -> dict[str, float]:
    """Compute the metrics of the given score, or their mean over fits to tables of the training size."""
    if design.options is None:
        return measure_population(design, None, 10**6, TRUTH_FIT_COUNT * TRUTH_ROW_COUNT)
    values = []
    for index in range(TRUTH_FIT_COUNT):
        table = simulate_table(design, ROW_COUNT, 10**6 + index)
        if design.roles == BY_TIME:
            table = table[table["period"] <= index % (PERIOD_COUNT - 1)]
        elif design.options.get("split") != "632+":
            table = table[table.index < ROW_COUNT * 4 // 5]
        values.append(measure_population(design, table, 2 * 10**6 + index, TRUTH_ROW_COUNT))
    return pd.DataFrame(values).mean().to_dict()


def run_comparison(design: Design, table: pd.DataFrame, seed: int) -> wb.Evaluation:
    options = {"costs": COSTS} if design.kind == "binary" else {"kind": design.kind}
    if design.options is None:
        return wb.evaluate(wb.Task(table, "y", only=COLUMNS, score=list(SIDES), **design.roles, **options), jobs=1)
    task = wb.Task(table, "y", only=COLUMNS, **design.roles, **options)
    learners = {side: create_learner(design, side) for side in SIDES}
    return wb.benchmark(task, learners, **design.options, seed=seed, jobs=1, progress=False)


def simulate_run(design: Design, true_values: dict[str, float], seed: int) -> dict[tuple[str, str], float]:
    """Return per metric whether the interval, if any, covers the true value, and whether the paired test rejects."""
    table = simulate_table(design, ROW_COUNT, seed)
    result = run_comparison(design, table, seed)
    if result.splits and len(result.splits) == 1:  # One split's interval is for the very model that it fitted.
        training = table.iloc[result.splits[0].train]
        true_values = measure_population(design, training, 3 * 10**6 + seed, 5 * TRUTH_ROW_COUNT)
    outcomes = {}
    for name, true_value in true_values.items():
        metric = wb.metrics.METRICS[name]
        estimate = result.development.estimate("left", metric)
        if not np.isnan(estimate.low):
            outcomes["coverage", name] = float(estimate.low <= true_value <= estimate.high)
        p_value = result.development.difference("left", "right", metric).p_value
        outcomes["false positives", name] = float(p_value < 0.05)
    return outcomes


def main(run_count: int, design_names: list[str]) -> None:
    tables: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for design_name in design_names:
        design = DESIGNS[design_name]
        true_values = compute_true_values(design)
        runs = Parallel(-1)(delayed(simulate_run)(design, true_values, seed) for seed in range(run_count))
        for (table_name, metric_name), rate in pd.DataFrame(runs).mean().items():
            tables[table_name].setdefault(design_name, {})[metric_name] = round(100 * rate, 1)
    for table_name, table in tables.items():
        print(f"\n{table_name}, in % of {run_count} runs\n{pd.DataFrame(table).T.to_string(na_rep='')}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000, sys.argv[2:] or list(DESIGNS))
